#include "symbols/type_index.h"

struct unit_language {
    uint64_t unit;
    enum ls_language language;
};

struct reading {
    struct ls_type_index *index;
    Dwarf *dwarf;
};

struct ls_type_index ls_type_index_of(struct ls_debug_info *info)
{
    return (struct ls_type_index){
        .info = info,
        .variables = ls_hash_of(sizeof(uint64_t), sizeof(struct ls_placed_variable)),
        .definitions = ls_hash_of(sizeof(uint64_t), sizeof(struct ls_definition)),
        .languages = ls_hash_of(sizeof(uint64_t), sizeof(struct unit_language)),
    };
}

void ls_type_index_free(struct ls_type_index *index)
{
    ls_hash_free(&index->variables);
    ls_hash_free(&index->definitions);
    ls_hash_free(&index->languages);
}

static uint64_t hash_full_name(const struct ls_type_index *index, Dwarf *dwarf, Dwarf_Die *die)
{
    uint64_t hash = ls_hash_die_name(0, die);
    Dwarf_Die scope = *die;
    for (unsigned depth = 0;
         depth < LS_MAX_TYPE_DEPTH && ls_type_index_scope(index, dwarf, &scope, &scope); depth++)
        hash = ls_hash_die_name(hash, &scope);
    return hash;
}

static void add_variables(struct ls_type_index *index, const struct ls_unit_index *unit)
{
    LS_FOR_EACH(variable, &unit->variables) {
        struct ls_placed_variable *known = ls_hash_put(&index->variables, &variable->address);
        if (known && !known->die)
            *known = *variable;
    }
}

struct ls_placed_variable ls_type_index_variable(struct ls_type_index *index, uint64_t address)
{
    size_t count = ls_debug_info_unit_count(index->info);
    const struct ls_placed_variable *found;
    while (!(found = ls_hash_find(&index->variables, &address)) && index->units_read < count) {
        /* Each round doubles what was read, which bounds the waste and gives all threads work. */
        size_t end = LS_MIN(2 * index->units_read + 1, count);
        ls_debug_info_index_units(index->info, end);
        for (; index->units_read < end; index->units_read++)
            add_variables(index, ls_debug_info_index_at(index->info, index->units_read));
    }
    return found ? *found : (struct ls_placed_variable){};
}

static void add_definition(struct ls_type_index *index, Dwarf *dwarf, struct ls_definition added)
{
    Dwarf_Die die;
    if (!added.name_hash && ls_die_of_id(dwarf, added.die, &die))
        added.name_hash = hash_full_name(index, dwarf, &die);
    struct ls_definition *known = ls_hash_put(&index->definitions, &added.name_hash);
    if (known && !known->size)
        *known = added;
    else if (known && (known->size != added.size || known->line != added.line))
        known->die = 0;
}

static void read_definitions(struct ls_type_index *index, Dwarf *dwarf)
{
    size_t count = ls_debug_info_unit_count(index->info);
    ls_debug_info_index_units(index->info, count);
    for (size_t unit = 0; unit < count; unit++)
        LS_FOR_EACH(definition, &ls_debug_info_index_at(index->info, unit)->definitions)
            add_definition(index, dwarf, *definition);
    index->has_definitions = true;
}

bool ls_type_index_definition(struct ls_type_index *index, Dwarf *dwarf, Dwarf_Die *declaration,
                              Dwarf_Die *definition)
{
    if (!index->has_definitions)
        read_definitions(index, dwarf);
    uint64_t hash = hash_full_name(index, dwarf, declaration);
    const struct ls_definition *found = ls_hash_find(&index->definitions, &hash);
    return found && ls_die_of_id(dwarf, found->die, definition);
}

bool ls_type_index_scope(const struct ls_type_index *index, Dwarf *dwarf, Dwarf_Die *die,
                         Dwarf_Die *scope)
{
    /* A definition may stand outside the scope of its declaration, and LTO's copy outside both. */
    Dwarf_Die declaration = *die;
    ls_die_follow(&declaration, DW_AT_signature, &declaration);
    ls_die_follow(&declaration, DW_AT_abstract_origin, &declaration);
    ls_die_follow(&declaration, DW_AT_specification, &declaration);
    Dwarf_Die unit;
    const struct ls_unit_index *own = dwarf_diecu(&declaration, &unit, nullptr, nullptr)
                                          ? ls_debug_info_index(index->info, dwarf, &unit)
                                          : nullptr;
    return own && ls_unit_index_scope(own, &unit, &declaration, scope);
}

static enum ls_language language_of(int code)
{
    switch (code) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case 0x2c: /* C17 */
    case 0x3e: /* C23 */
        return LS_LANGUAGE_C;
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case 0x2a: /* C++17 */
    case 0x2b: /* C++20 */
    case 0x3a: /* C++23 */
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
    struct unit_language *entry =
        ls_hash_find(languages, &id) ? nullptr : ls_hash_put(languages, &id);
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
    if (!dwarf_diecu(die, &unit, nullptr, nullptr))
        return LS_LANGUAGE_OTHER;
    if (dwarf_tag(&unit) != DW_TAG_partial_unit)
        return language_of(dwarf_srclang(&unit));
    uint64_t id = ls_die_id(dwarf, &unit);
    size_t unread = index->languages.count ? 0 : ls_debug_info_unit_count(index->info);
    for (size_t i = 0; i < unread && ls_debug_info_unit_at(index->info, dwarf, i, &unit); i++)
        if (dwarf_tag(&unit) == DW_TAG_compile_unit)
            pass_on_language(&(struct reading){index, dwarf}, &unit,
                             language_of(dwarf_srclang(&unit)), 0);
    const struct unit_language *found = ls_hash_find(&index->languages, &id);
    return found ? found->language : LS_LANGUAGE_OTHER;
}
