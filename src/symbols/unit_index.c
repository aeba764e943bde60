#include "symbols/unit_index.h"

#include "base/search.h"
#include "symbols/die_walk.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct reading {
    struct ls_unit_index *index;
    Dwarf *dwarf;
    const char *unit;   /* its entry's bytes */
    unsigned declaring; /* how many of the outer scopes may hold declarations */
    bool lacks_memory;
};

static uint32_t entry_of(const struct reading *reading, const Dwarf_Die *die)
{
    return (uint32_t)((const char *)die->addr - reading->unit);
}

static Dwarf_Die die_at(const Dwarf_Die *unit, uint32_t entry)
{
    return (Dwarf_Die){.addr = (char *)unit->addr + entry, .cu = unit->cu};
}

static bool is_named_scope(int tag)
{
    return tag == DW_TAG_namespace || ls_tag_is_record(tag);
}

uint64_t ls_hash_die_name(uint64_t hash, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    return XXH3_64bits_withSeed(name ? name : "", name ? strlen(name) : 0, hash);
}

static void note_definition(struct reading *reading, Dwarf_Die *die, Dwarf_Die *scopes,
                            unsigned depth)
{
    if (dwarf_hasattr(die, DW_AT_declaration))
        return;
    uint64_t size = ls_die_number(die, DW_AT_byte_size, 0);
    if (!size || !dwarf_diename(die))
        return;
    uint64_t hash = ls_hash_die_name(0, die);
    while (depth--) {
        /* No other unit can name a type of a function or of an unnamed namespace. */
        if (!is_named_scope(dwarf_tag(&scopes[depth])) || !dwarf_diename(&scopes[depth]))
            return;
        hash = ls_hash_die_name(hash, &scopes[depth]);
    }
    struct ls_definition definition = {dwarf_hasattr(die, DW_AT_specification) ? 0 : hash,
                                       ls_die_id(reading->dwarf, die), size,
                                       ls_die_number(die, DW_AT_decl_line, 0)};
    reading->lacks_memory |= !LS_PUSH(&reading->index->definitions, definition);
}

/* The address that the operations give, if they are a constant one; else 0. */
static uint64_t static_address(Dwarf_Attribute *location, const Dwarf_Op *ops, size_t count)
{
    if (count != 1 && (count != 2 || ops[1].atom != DW_OP_plus_uconst))
        return 0;
    Dwarf_Addr address = ops->atom == DW_OP_addr ? ops->number : 0;
    Dwarf_Attribute indexed;
    if (ops->atom == DW_OP_addrx && (dwarf_getlocation_attr(location, ops, &indexed) != 0 ||
                                     dwarf_formaddr(&indexed, &address) != 0))
        return 0;
    return address && count == 2 ? address + ops[1].number : address;
}

static void place(struct reading *reading, struct ls_placed_variable variable)
{
    reading->lacks_memory |= variable.address && !LS_PUSH(&reading->index->variables, variable);
}

static void note_variable(struct reading *reading, Dwarf_Die *die)
{
    /* libdw keeps every expression that it decodes, so look at the first byte first. */
    Dwarf_Attribute location;
    Dwarf_Block block;
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_formblock(dwarf_attr(die, DW_AT_location, &location), &block) != 0 || !block.length ||
        (*block.data != DW_OP_addr && *block.data != DW_OP_addrx && *block.data != DW_OP_piece) ||
        dwarf_getlocation(&location, &ops, &count) != 0)
        return;
    struct ls_placed_variable variable = {static_address(&location, ops, count),
                                          ls_die_id(reading->dwarf, die)};
    place(reading, variable);
    for (size_t first = 0, i = 0; i < count && ops[i].atom != DW_OP_bit_piece; i++) {
        if (ops[i].atom != DW_OP_piece)
            continue;
        variable.address = static_address(&location, &ops[first], i - first);
        variable.piece_offset += variable.piece_size;
        variable.piece_size = ops[i].number;
        place(reading, variable);
        first = i + 1;
    }
}

static void note_function(struct reading *reading, Dwarf_Die *die)
{
    struct ls_function_range range = {.entry = entry_of(reading, die)};
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;)
        if (ls_code_was_kept(range.start, range.end))
            reading->lacks_memory |= !LS_PUSH(&reading->index->functions, range);
}

/* Whether its name is written with those of its scopes. */
static bool takes_scope(Dwarf_Die *die, int tag)
{
    switch (tag) {
    case DW_TAG_imported_declaration:
    case DW_TAG_inheritance:
    case DW_TAG_subprogram:
    case DW_TAG_template_type_parameter:
    case DW_TAG_template_value_parameter:
        return false;
    case DW_TAG_member:
        return dwarf_hasattr(die, DW_AT_declaration);
    default:
        return true;
    }
}

static void note_declaration(struct reading *reading, Dwarf_Die *die, int tag, Dwarf_Die *scopes,
                             unsigned depth)
{
    if (tag == DW_TAG_variable)
        note_variable(reading, die);
    else if (ls_tag_is_record(tag))
        note_definition(reading, die, scopes, depth);
    if (depth && takes_scope(die, tag) && is_named_scope(dwarf_tag(&scopes[depth - 1]))) {
        struct ls_scope_link link = {entry_of(reading, die), entry_of(reading, &scopes[depth - 1])};
        reading->lacks_memory |= !LS_PUSH(&reading->index->scopes, link);
    }
}

static bool may_hold_declarations(int tag)
{
    return is_named_scope(tag) || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
           tag == DW_TAG_module;
}

static bool note_entry(void *context, Dwarf_Die *die, Dwarf_Die *scopes, unsigned depth)
{
    struct reading *reading = context;
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_subprogram && !dwarf_hasattr(die, DW_AT_declaration))
        note_function(reading, die);
    if (depth <= reading->declaring) {
        note_declaration(reading, die, tag, scopes, depth);
        reading->declaring = depth + (depth < LS_MAX_TYPE_DEPTH && may_hold_declarations(tag));
    }
    return tag != DW_TAG_inlined_subroutine && !reading->lacks_memory;
}

/* Among functions that the linker folded into one, the first sorts last, where a search ends. */
static int compare_functions(const void *left, const void *right)
{
    const struct ls_function_range *a = left, *b = right;
    return a->start != b->start ? LS_COMPARE(a->start, b->start) : LS_COMPARE(b->entry, a->entry);
}

void ls_unit_index_read(struct ls_unit_index *index, Dwarf *dwarf, Dwarf_Die *unit)
{
    struct reading reading = {index, dwarf, unit->addr};
    ls_die_walk(unit, note_entry, &reading);
    LS_SORT(&index->functions, compare_functions);
}

void ls_unit_index_free(struct ls_unit_index *index)
{
    ls_vector_free(&index->variables);
    ls_vector_free(&index->definitions);
    ls_vector_free(&index->functions);
    ls_vector_free(&index->scopes);
}

bool ls_unit_index_function(const struct ls_unit_index *index, const Dwarf_Die *unit,
                            uint64_t address, Dwarf_Die *function)
{
    const struct ls_function_range *ranges = index->functions.items;
    size_t after = LS_COUNT_WHILE(i, index->functions.count, ranges[i].start <= address);
    if (!after || address >= ranges[after - 1].end)
        return false;
    *function = die_at(unit, ranges[after - 1].entry);
    return true;
}

bool ls_unit_index_scope(const struct ls_unit_index *index, const Dwarf_Die *unit,
                         const Dwarf_Die *die, Dwarf_Die *scope)
{
    const struct ls_scope_link *links = index->scopes.items;
    size_t entry = (const char *)die->addr - (const char *)unit->addr;
    size_t after = LS_COUNT_WHILE(i, index->scopes.count, links[i].entry <= entry);
    if (!after || links[after - 1].entry != entry)
        return false;
    *scope = die_at(unit, links[after - 1].outer);
    return true;
}
