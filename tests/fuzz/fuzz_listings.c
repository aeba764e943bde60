/* Text that is read both as a JIT map and as kallsyms. */
#include "harness.h"

#include "symbols/listing.h"

static void check_table(const struct ls_symtab *table)
{
    LS_FOR_EACH(symbol, &table->symbols) {
        const struct ls_symbol *found = ls_symtab_find(table, symbol->start);
        assert(found || symbol->end <= symbol->start);
        assert(!found || (found->start <= symbol->start && symbol->start <= found->end));
        assert(!strchr(symbol->name, '\n'));
    }
}

struct ls_error *fuzz(struct ls_cursor input)
{
    const char *path = fuzz_file(input);
    LS_AUTO(ls_listing_free) struct ls_listing jit = {};
    ls_listing_read_jit_map(&jit, path);
    check_table(&jit.symtab);

    LS_AUTO(ls_listing_free) struct ls_listing kernel = {};
    uint64_t reference;
    ls_listing_read_kallsyms(&kernel, path, "_text", &reference);
    check_table(&kernel.symtab);
    LS_FOR_EACH(module, &kernel.modules) {
        assert(ls_listing_module(&kernel, module->name) == module);
        check_table(&module->symtab);
    }
    return nullptr;
}
