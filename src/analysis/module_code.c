#include "analysis/module_code.h"

#include "symbols/code.h"

static struct ls_cursor bytes_at(const void *module, uint64_t address)
{
    return ls_module_bytes(module, address);
}

static bool function_at(const void *module, uint64_t address, struct ls_code_range *range)
{
    return ls_module_function(module, address, range);
}

bool ls_module_code(const struct ls_module *module, struct ls_machine_code *code)
{
    if (!module->code)
        return false;
    const GElf_Ehdr *header = &module->code->header;
    bool is_x86 = header->e_machine == EM_X86_64;
    *code = (struct ls_machine_code){is_x86 ? LS_ISA_X86_64 : LS_ISA_AARCH64, module, bytes_at,
                                     function_at};
    return (is_x86 || header->e_machine == EM_AARCH64) && header->e_ident[EI_CLASS] == ELFCLASS64 &&
           header->e_ident[EI_DATA] == ELFDATA2LSB;
}
