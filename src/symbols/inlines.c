#include "symbols/inlines.h"

#include <dwarf.h>

enum {
    MAX_NESTING = 256, /* of DWARF entries; deeper ones are not looked at */
};

struct function_range {
    uint64_t start;
    uint64_t end;
    Dwarf_Die function;
};

/* libdw's own search walks the whole unit for every address. */
struct unit_index {
    uint64_t unit; /* the address of its entry's bytes */
    LS_VECTOR(struct function_range) ranges;
    bool ready;
};

void ls_inlines_free(struct ls_inlines *inlines)
{
    for (size_t i = 0; i < inlines->units.count; i++)
        ls_vector_free(&((struct unit_index *)ls_hash_at(&inlines->units, i))->ranges);
    ls_hash_free(&inlines->units);
    ls_vector_free(&inlines->calls);
}

static bool index_function(struct unit_index *index, Dwarf_Die *function)
{
    struct function_range range = {.function = *function};
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &range.start, &range.end)) > 0;)
        /* Linkers move the code that they discard to address 0 or 1. */
        if (range.start > 1 && range.start < range.end && !LS_PUSH(&index->ranges, range))
            return false;
    return true;
}

static bool index_scope(struct unit_index *index, Dwarf_Die *scope, unsigned depth)
{
    Dwarf_Die child;
    if (depth == MAX_NESTING || dwarf_child(scope, &child) != 0)
        return true;
    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram && !index_function(index, &child))
            return false;
        if (tag != DW_TAG_inlined_subroutine && !index_scope(index, &child, depth + 1))
            return false;
    } while (dwarf_siblingof(&child, &child) == 0);
    return true;
}

/* Among functions that the linker folded into one, the first sorts last, where a search ends. */
static int compare_ranges(const void *left, const void *right)
{
    const struct function_range *a = left, *b = right;
    return a->start != b->start
               ? LS_COMPARE(a->start, b->start)
               : LS_COMPARE((uintptr_t)b->function.addr, (uintptr_t)a->function.addr);
}

static struct unit_index *index_of(struct ls_inlines *inlines, Dwarf_Die *unit)
{
    if (!inlines->units.entry_size)
        inlines->units = ls_hash_of(sizeof(uint64_t), sizeof(struct unit_index));
    struct unit_index *index = ls_hash_put(&inlines->units, &(uint64_t){(uintptr_t)unit->addr});
    if (!index || index->ready)
        return index;
    if (!index_scope(index, unit, 0))
        return NULL;
    LS_SORT(&index->ranges, compare_ranges);
    index->ready = true;
    return index;
}

static Dwarf_Die *function_at(struct unit_index *index, uint64_t address)
{
    struct function_range *ranges = index->ranges.items;
    size_t after = 0;
    for (size_t high = index->ranges.count; after < high;) {
        size_t middle = (after + high) / 2;
        if (ranges[middle].start <= address)
            after = middle + 1;
        else
            high = middle;
    }
    return after && address < ranges[after - 1].end ? &ranges[after - 1].function : NULL;
}

/* The outermost inlined call within `scope` that holds the address. */
static bool find_call(Dwarf_Die *scope, uint64_t address, unsigned depth, Dwarf_Die *call)
{
    Dwarf_Die child;
    if (depth == MAX_NESTING || dwarf_child(scope, &child) != 0)
        return false;
    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) == 1) {
            *call = child;
            return true;
        }
        if (tag == DW_TAG_lexical_block && find_call(&child, address, depth + 1, call))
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

static struct ls_source_line site_of(Dwarf_Die *unit, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line = 0;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (struct ls_source_line){0};
    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line);
    return (struct ls_source_line){dwarf_filesrc(files, file, NULL, NULL), (unsigned)line};
}

bool ls_inlines_function(struct ls_inlines *inlines, struct ls_debug_info *info, unsigned worker,
                         uint64_t address, const Dwarf_Die **function)
{
    *function = NULL;
    Dwarf_Die unit;
    if (!info || !ls_debug_info_unit(info, worker, address, &unit))
        return true;
    struct unit_index *index = index_of(inlines, &unit);
    if (index)
        *function = function_at(index, address);
    return index;
}

bool ls_inlines_find(struct ls_inlines *inlines, struct ls_debug_info *info, unsigned worker,
                     uint64_t address)
{
    inlines->calls.count = 0;
    const Dwarf_Die *function;
    if (!ls_inlines_function(inlines, info, worker, address, &function))
        return false;
    if (!function)
        return true;

    Dwarf_Die scope = *function, unit;
    dwarf_diecu(&scope, &unit, NULL, NULL);
    while (inlines->calls.count < MAX_NESTING && find_call(&scope, address, 0, &scope))
        if (!LS_PUSH(&inlines->calls,
                     (struct ls_inlined_call){name_of(&scope), site_of(&unit, &scope)}))
            return false;
    return true;
}
