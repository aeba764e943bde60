#include "symbols/inlines.h"

#include "symbols/die_walk.h"
#include "symbols/dies.h"

void ls_inlines_free(struct ls_inlines *inlines)
{
    ls_vector_free(&inlines->calls);
}

/* The outermost inlined call within `scope` that holds the address. */
static bool find_call(Dwarf_Die *scope, uint64_t address, unsigned depth, const void **last,
                      Dwarf_Die *call)
{
    Dwarf_Die child;
    if (depth == LS_MAX_DIE_DEPTH || dwarf_child(scope, &child) != 0)
        return false;
    do {
        if (!ls_die_advance(last, &child))
            return false;
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) == 1) {
            *call = child;
            return true;
        }
        if (tag == DW_TAG_lexical_block && find_call(&child, address, depth + 1, last, call))
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static const char *name_of(Dwarf_Die *call)
{
    static const unsigned kinds[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    for (size_t i = 0; i < LS_COUNT(kinds); i++) {
        Dwarf_Attribute attribute;
        const char *name = dwarf_formstring(dwarf_attr_integrate(call, kinds[i], &attribute));
        if (name)
            return name;
    }
    return "??";
}

static struct ls_source_line site_of(struct ls_debug_info *info, Dwarf_Die *call)
{
    Dwarf_Attribute file;
    const char *path = ls_debug_info_file(info, dwarf_attr(call, DW_AT_call_file, &file));
    return (struct ls_source_line){path,
                                   path ? (unsigned)ls_die_number(call, DW_AT_call_line, 0) : 0};
}

bool ls_inlines_find(struct ls_inlines *inlines, struct ls_debug_info *info, unsigned worker,
                     uint64_t address)
{
    inlines->calls.count = 0;
    Dwarf_Die scope;
    if (!ls_debug_info_function(info, worker, address, &scope))
        return true;
    const void *last = nullptr;
    while (inlines->calls.count < LS_MAX_DIE_DEPTH && find_call(&scope, address, 0, &last, &scope))
        if (!LS_PUSH(&inlines->calls,
                     (struct ls_inlined_call){name_of(&scope), site_of(info, &scope)}))
            return false;
    return true;
}
