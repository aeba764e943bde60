/*
 * Prints a line for each memory instruction of a binary: its address, function, source line, the
 * type and member that it touches, and the variable, with tabs between. "-" stands for no name.
 */
#include "analysis/data/operand_types.h"
#include "analysis/module_code.h"

#include <inttypes.h>
#include <stdio.h>

static void print_access(struct ls_operand_types *types, struct ls_module *module,
                         const struct ls_symbol *function, uint64_t address)
{
    struct ls_typed_operand operand = ls_operand_type(types, 0, module, address, true);
    struct ls_source_line line = ls_debug_info_line(ls_module_debug_info(module), 0, address);
    LS_AUTO(ls_text_free) struct ls_text name = {};
    ls_text_put(&name, operand.type ? operand.type->name : "-");
    if (operand.type) {
        struct ls_path path;
        ls_type_path(operand.type, operand.offset, operand.width, &path);
        ls_path_put(&path, 0, false, &name);
    }
    printf("%" PRIx64 "\t%s\t%s:%u\t%s\t%s%s\n", address, function->name,
           line.path ? basename(line.path) : "-", line.line, ls_text_string(&name),
           operand.through_pointer ? "*" : "", operand.variable ? operand.variable : "-");
}

static void print_function(struct ls_operand_types *types, struct ls_module *module,
                           const struct ls_machine_code *code, const struct ls_symbol *function)
{
    struct ls_instruction instruction;
    for (uint64_t at = function->start; at < function->end; at += instruction.length) {
        struct ls_cursor bytes = code->bytes_at(code->binary, at);
        if (!ls_instruction_decode(code->isa, bytes.at, ls_cursor_left(&bytes), at, &instruction))
            return;
        if (instruction.operand_count && !instruction.operands[0].implicit)
            print_access(types, module, function, at);
    }
}

int main(int argc, char **argv)
{
    struct ls_symbol_options options = {};
    LS_AUTO(ls_finder_cleanup) struct ls_finder *finder = nullptr;
    LS_AUTO(ls_error_cleanup) struct ls_error *error = ls_finder_create(&options, &finder);
    if (error || argc != 2)
        return 2;
    struct ls_module_request request = {.wanted.path = argv[1], .threads = 1};
    enum ls_verdict verdict;
    LS_AUTO(ls_module_cleanup)
    struct ls_module *module = ls_module_open(finder, &request, &verdict);
    struct ls_machine_code code;
    if (!module || !ls_module_code(module, &code) || !ls_module_debug_info(module))
        return 1;
    struct ls_operand_types *types = ls_operand_types_create();
    if (!types)
        return 1;
    LS_FOR_EACH(symbol, &module->symtab.symbols)
        if (symbol->type == STT_FUNC && !symbol->is_plt)
            print_function(types, module, &code, symbol);
    ls_operand_types_destroy(types);
    return 0;
}
