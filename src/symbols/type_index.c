#include "symbols/type_index.h"

#include "base/vector.h"

struct definition {
    uint64_t name_hash; /* of the name and those of its scopes */
    uint64_t die;       /* 0 once two definitions differ */
    uint64_t size;
    uint64_t line;
};

/* A unit's own id is a key too, once it has been read. */
struct scope {
    uint64_t die;
    uint64_t outer;
};

struct unit_language {
    uint64_t unit;
    enum ls_language language;
};

struct reading {
    struct ls_type_index *index;
    Dwarf *dwarf;
};

struct ls_type_index ls_type_index_empty(void)
{
    return (struct ls_type_index){
        .variables = ls_hash_of(sizeof(uint64_t), sizeof(struct ls_placed_variable)),
        .definitions = ls_hash_of(sizeof(uint64_t), sizeof(struct definition)),
        .scopes = ls_hash_of(sizeof(uint64_t), sizeof(struct scope)),
        .languages = ls_hash_of(sizeof(uint64_t), sizeof(struct unit_language)),
    };
}

void ls_type_index_free(struct ls_type_index *index)
{
    ls_hash_free(&index->variables);
    ls_hash_free(&index->definitions);
    ls_hash_free(&index->scopes);
    ls_hash_free(&index->languages);
    free(index->units);
}

static bool list_units(struct ls_type_index *index, Dwarf *dwarf)
{
    if (index->units)
        return true;
    LS_AUTO(ls_vector_free) LS_VECTOR(uint64_t) ids = {0};
    Dwarf *files[] = {dwarf, dwarf_getalt(dwarf)};
    for (size_t i = 0; i < LS_COUNT(files) && files[i]; i++) {
        Dwarf_Die unit;
        for (Dwarf_CU *at = NULL; dwarf_get_units(files[i], at, &at, NULL, NULL, &unit, NULL) == 0;)
            if (unit.cu && !LS_PUSH(&ids, ls_die_id(dwarf, &unit)))
                return false;
    }
    if (LS_PUSH(&ids, 0))
        index->units = LS_STEAL(ids.items);
    return index->units;
}

static bool is_named_scope(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_namespace || ls_tag_is_record(dwarf_tag(die));
}

static uint64_t hash_name(uint64_t hash, Dwarf_Die *die)
{
    for (const char *at = dwarf_diename(die); at && *at; at++)
        hash = ls_hash_mix(hash, (uint8_t)*at);
    return ls_hash_mix(hash, 0);
}

static uint64_t hash_full_name(const struct reading *reading, Dwarf_Die *die)
{
    uint64_t hash = hash_name(0, die);
    Dwarf_Die scope = *die;
    for (unsigned depth = 0; depth < LS_MAX_TYPE_DEPTH &&
                             ls_type_index_scope(reading->index, reading->dwarf, &scope, &scope);
         depth++)
        hash = hash_name(hash, &scope);
    return hash;
}

static void note_definition(const struct reading *reading, Dwarf_Die *die, Dwarf_Die *scopes,
                            unsigned depth)
{
    uint64_t size = ls_die_number(die, DW_AT_byte_size, 0);
    if (!size || dwarf_hasattr(die, DW_AT_declaration) || !dwarf_diename(die))
        return;
    uint64_t hash = hash_name(0, die);
    while (depth--) {
        /* No other unit can name a type of a function or of an unnamed namespace. */
        if (!is_named_scope(&scopes[depth]) || !dwarf_diename(&scopes[depth]))
            return;
        hash = hash_name(hash, &scopes[depth]);
    }
    if (dwarf_hasattr(die, DW_AT_specification))
        hash = hash_full_name(reading, die);
    struct definition *known = ls_hash_put(&reading->index->definitions, &hash);
    uint64_t line = ls_die_number(die, DW_AT_decl_line, 0);
    if (known && !known->size)
        *known = (struct definition){hash, ls_die_id(reading->dwarf, die), size, line};
    else if (known && (known->size != size || known->line != line))
        known->die = 0;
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

static void place(struct ls_type_index *index, struct ls_placed_variable variable)
{
    struct ls_placed_variable *known =
        variable.address ? ls_hash_put(&index->variables, &variable.address) : NULL;
    if (known && !known->die)
        *known = variable;
}

static void note_variable(const struct reading *reading, Dwarf_Die *die)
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
    place(reading->index, variable);
    for (size_t first = 0, i = 0; i < count && ops[i].atom != DW_OP_bit_piece; i++) {
        if (ops[i].atom != DW_OP_piece)
            continue;
        variable.address = static_address(&location, &ops[first], i - first);
        variable.piece_offset += variable.piece_size;
        variable.piece_size = ops[i].number;
        place(reading->index, variable);
        first = i + 1;
    }
}

static void note_declaration(void *reading, Dwarf_Die *die, Dwarf_Die *scopes, unsigned depth)
{
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_variable)
        note_variable(reading, die);
    else if (ls_tag_is_record(tag))
        note_definition(reading, die, scopes, depth);
}

static bool read_next_unit(struct reading *reading)
{
    struct ls_type_index *index = reading->index;
    if (!list_units(index, reading->dwarf) || !index->units[index->units_read])
        return false;
    Dwarf_Die unit;
    if (ls_die_of_id(reading->dwarf, index->units[index->units_read++], &unit))
        ls_die_walk(&unit, note_declaration, reading);
    return true;
}

struct ls_placed_variable ls_type_index_variable(struct ls_type_index *index, Dwarf *dwarf,
                                                 uint64_t address)
{
    struct reading reading = {index, dwarf};
    do {
        const struct ls_placed_variable *found = ls_hash_find(&index->variables, &address);
        if (found)
            return *found;
    } while (read_next_unit(&reading));
    return (struct ls_placed_variable){0};
}

bool ls_type_index_definition(struct ls_type_index *index, Dwarf *dwarf, Dwarf_Die *declaration,
                              Dwarf_Die *definition)
{
    struct reading reading = {index, dwarf};
    while (read_next_unit(&reading))
        continue;
    uint64_t hash = hash_full_name(&reading, declaration);
    const struct definition *found = ls_hash_find(&index->definitions, &hash);
    return found && ls_die_of_id(dwarf, found->die, definition);
}

static void note_scope(void *context, Dwarf_Die *die, Dwarf_Die *scopes, unsigned depth)
{
    const struct reading *reading = context;
    int tag = dwarf_tag(die);
    if (!depth || tag == DW_TAG_subprogram || !is_named_scope(&scopes[depth - 1]) ||
        (tag == DW_TAG_member && !dwarf_hasattr(die, DW_AT_declaration)))
        return;
    uint64_t id = ls_die_id(reading->dwarf, die);
    struct scope *scope = ls_hash_put(&reading->index->scopes, &id);
    if (scope)
        scope->outer = ls_die_id(reading->dwarf, &scopes[depth - 1]);
}

bool ls_type_index_scope(struct ls_type_index *index, Dwarf *dwarf, Dwarf_Die *die,
                         Dwarf_Die *scope)
{
    /* A definition may stand outside the scope of its declaration, and LTO's copy outside both. */
    Dwarf_Die declaration = *die;
    ls_die_follow(&declaration, DW_AT_signature, &declaration);
    ls_die_follow(&declaration, DW_AT_abstract_origin, &declaration);
    ls_die_follow(&declaration, DW_AT_specification, &declaration);
    Dwarf_Die unit;
    if (!dwarf_diecu(&declaration, &unit, NULL, NULL))
        return false;
    uint64_t id = ls_die_id(dwarf, &unit);
    if (!ls_hash_find(&index->scopes, &id) && ls_hash_put(&index->scopes, &id))
        ls_die_walk(&unit, note_scope, &(struct reading){index, dwarf});
    id = ls_die_id(dwarf, &declaration);
    const struct scope *found = ls_hash_find(&index->scopes, &id);
    return found && ls_die_of_id(dwarf, found->outer, scope);
}

static enum ls_language language_of(int code)
{
    switch (code) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case 0x2c: /* C17 */
        return LS_LANGUAGE_C;
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case 0x2a: /* C++17 */
    case 0x2b: /* C++20 */
        return LS_LANGUAGE_CPP;
    case DW_LANG_Rust:
        return LS_LANGUAGE_RUST;
    default:
        return LS_LANGUAGE_OTHER;
    }
}

/* dwz puts a unit's imports before all else. */
static void pass_on_language(const struct reading *reading, Dwarf_Die *unit,
                             enum ls_language language, unsigned depth)
{
    uint64_t id = ls_die_id(reading->dwarf, unit);
    struct ls_hash *languages = &reading->index->languages;
    struct unit_language *entry = ls_hash_find(languages, &id) ? NULL : ls_hash_put(languages, &id);
    if (!entry || depth == LS_MAX_TYPE_DEPTH)
        return;
    entry->language = language;
    Dwarf_Die child;
    Dwarf_Die imported;
    for (int status = dwarf_child(unit, &child);
         status == 0 && dwarf_tag(&child) == DW_TAG_imported_unit;
         status = dwarf_siblingof(&child, &child))
        if (ls_die_follow(&child, DW_AT_import, &imported))
            pass_on_language(reading, &imported, language, depth + 1);
}

enum ls_language ls_type_index_language(struct ls_type_index *index, Dwarf *dwarf, Dwarf_Die *die)
{
    Dwarf_Die unit;
    if (!dwarf_diecu(die, &unit, NULL, NULL))
        return LS_LANGUAGE_OTHER;
    if (dwarf_tag(&unit) != DW_TAG_partial_unit)
        return language_of(dwarf_srclang(&unit));
    uint64_t id = ls_die_id(dwarf, &unit);
    if (!index->languages.count && list_units(index, dwarf))
        for (const uint64_t *at = index->units; ls_die_of_id(dwarf, *at, &unit); at++)
            if (dwarf_tag(&unit) == DW_TAG_compile_unit)
                pass_on_language(&(struct reading){index, dwarf}, &unit,
                                 language_of(dwarf_srclang(&unit)), 0);
    const struct unit_language *found = ls_hash_find(&index->languages, &id);
    return found ? found->language : LS_LANGUAGE_OTHER;
}
