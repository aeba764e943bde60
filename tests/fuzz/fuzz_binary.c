/* An ELF file, asked for all that the analyses ask of one: at the addresses of each symbol. */
#include "harness.h"

#include "symbols/code.h"
#include "symbols/demangle.h"
#include "symbols/inlines.h"
#include "symbols/locals.h"

enum {
    WORKERS = 1,
    PLACES = 8, /* that are tried within each symbol and type */
    MAX_WINDOW = 16,
};

static LS_VECTOR(void *) section_copies;

/* ASan sees no bounds within a mapped file, so each section moves to a heap block of its own. */
static void isolate_sections(Elf *elf)
{
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section));) {
        Elf_Data *views[] = {elf_getdata(section, nullptr), elf_rawdata(section, nullptr)};
        for (size_t i = 0; i < LS_COUNT(views); i++) {
            if (!views[i] || !views[i]->d_buf)
                continue;
            void *copy = malloc(views[i]->d_size);
            bool kept = copy && LS_PUSH(&section_copies, copy);
            assert(kept);
            views[i]->d_buf = memcpy(copy, views[i]->d_buf, views[i]->d_size);
        }
    }
}

/* The linker sends our calls of elf_begin here. */
/* NOLINTNEXTLINE(misc-use-internal-linkage) */
Elf *begin_isolated(int fd, Elf_Cmd command, Elf *parent) __asm__("__wrap_elf_begin");
Elf *begin_mapped(int fd, Elf_Cmd command, Elf *parent) __asm__("__real_elf_begin");

Elf *begin_isolated(int fd, Elf_Cmd command, Elf *parent)
{
    Elf *elf = begin_mapped(fd, command, parent);
    if (elf_kind(elf) == ELF_K_ELF)
        isolate_sections(elf);
    return elf;
}

/* Changes a few bytes in place: to insert or erase one would spoil every offset in the file. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t, unsigned seed)
{
    if (!size)
        return 0;
    size_t start = rand_r(&seed) % size;
    size_t length = 1 + rand_r(&seed) % MAX_WINDOW;
    length = LS_MIN(length, size - start);
    if (rand_r(&seed) % 8)
        LLVMFuzzerMutate(bytes + start, length, length);
    else
        memset(bytes + start, rand_r(&seed) % 2 ? UINT8_MAX : 0, length);
    return size;
}

struct asker {
    struct ls_module *module;
    struct ls_debug_info *info; /* may be nullptr */
    struct ls_text text;        /* every name is copied here, so that ASan sees it read */
};

static void read_name(struct asker *asker, const char *name)
{
    asker->text.length = 0;
    if (name)
        ls_text_put(&asker->text, name);
}

static void ask_type(struct asker *asker, const struct ls_type *type)
{
    read_name(asker, type->name);
    read_name(asker, type->declared.path);
    for (size_t i = 0; i < type->member_count; i++)
        read_name(asker, type->members[i].name);
    for (unsigned i = 0; i <= PLACES; i++) {
        struct ls_path path;
        ls_type_path(type, type->size / PLACES * i, i, &path);
        ls_path_put(&path, 0, true, &asker->text);
    }
}

static void ask_type_and_pointee(struct asker *asker, const struct ls_type *type)
{
    if (!type)
        return;
    ask_type(asker, type);
    const struct ls_type *pointee = ls_types_pointee(asker->module, 0, type);
    if (pointee)
        ask_type(asker, pointee);
}

static void ask_locals(struct asker *asker, uint64_t address)
{
    Dwarf_Die function;
    if (!ls_debug_info_function(asker->info, 0, address, &function))
        return;
    ask_type_and_pointee(asker, ls_declared_type(asker->module, 0, &function));
    struct ls_locals locals = {};
    if (ls_locals_read(asker->module, 0, &function, &locals)) {
        LS_FOR_EACH(local, &locals.places) {
            read_name(asker, local->name);
            ask_type_and_pointee(asker, local->type);
        }
    }
    ls_vector_free(&locals.places);
}

static void ask_code(struct asker *asker, uint64_t address)
{
    struct ls_code_range range;
    if (asker->module->code && ls_module_function(asker->module, address, &range)) {
        struct ls_cursor bytes = ls_module_bytes(asker->module, range.start);
        ls_cursor_text_length(&bytes);
    }
    if (asker->info)
        read_name(asker, ls_debug_info_line(asker->info, 0, address).path);
    LS_AUTO(ls_inlines_free) struct ls_inlines inlines = {};
    if (!ls_inlines_find(&inlines, asker->info, 0, address))
        return;
    LS_FOR_EACH(call, &inlines.calls) {
        read_name(asker, call->function);
        read_name(asker, call->site.path);
    }
}

static void ask_symbol(struct asker *asker, const struct ls_symbol *symbol)
{
    ls_symbol_text(symbol, &asker->text);
    struct ls_variable variable = ls_types_variable(asker->module, 0, symbol->start);
    read_name(asker, variable.name);
    read_name(asker, variable.declared.path);
    ask_type_and_pointee(asker, variable.type);
    ask_locals(asker, symbol->start);
    for (unsigned i = 0; i <= PLACES; i++)
        ask_code(asker, symbol->start + (symbol->end - symbol->start) / PLACES * i);
}

static void ask_file(struct ls_finder *finder, const char *path)
{
    struct ls_module_request request = {
        .wanted = {.path = path, .path_is_local = true, .offline = true},
        .demangle = true,
        .threads = WORKERS,
    };
    enum ls_verdict verdict;
    LS_AUTO(ls_module_cleanup)
    struct ls_module *module = ls_module_open(finder, &request, &verdict);
    if (!module)
        return;
    struct asker asker = {module, ls_module_debug_info(module)};
    LS_FOR_EACH(segment, &module->segments) {
        struct ls_window window = {segment->p_offset, 4096, segment->p_flags & PF_X};
        uint64_t address;
        if (ls_module_address(module, &window, 0, &address) ||
            ls_module_bss_address(module, &window, window.size, &address))
            ask_code(&asker, address);
    }
    LS_FOR_EACH(symbol, &module->symtab.symbols)
        ask_symbol(&asker, symbol);
    ls_text_free(&asker.text);
}

struct ls_error *fuzz(struct ls_cursor input)
{
    LS_AUTO(ls_finder_cleanup) struct ls_finder *finder = nullptr;
    LS_TRY(ls_finder_create(&(struct ls_symbol_options){.symfs = EMPTY_FOLDER}, &finder));
    ask_file(finder, fuzz_file(input));
    LS_FOR_EACH(copy, &section_copies)
        free(*copy);
    ls_vector_free(&section_copies);
    return nullptr;
}
