/*
 * What DWARF does not link to: the variable at an address, the definition of a declared type, the
 * scope around a DIE, and the language of a unit that dwz made. Each is indexed on first need.
 * One thread at a time may ask, with its own handle. What memory does not allow is not found.
 */
#pragma once

#include "base/hash.h"
#include "symbols/debug_info.h"
#include "symbols/unit_index.h"

struct ls_type_index {
    struct ls_debug_info *info;
    struct ls_hash variables;
    size_t units_read;          /* into `variables` */
    struct ls_hash definitions; /* `die` is 0 where two differ */
    bool has_definitions;
    struct ls_hash languages;
};

struct ls_type_index ls_type_index_of(struct ls_debug_info *info);
void ls_type_index_free(struct ls_type_index *index);

/* Reads on through the file only until it finds the variable. `die` is 0 if none starts there. */
struct ls_placed_variable ls_type_index_variable(struct ls_type_index *index, uint64_t address);
/* False unless the records of that name in the file are all alike. */
bool ls_type_index_definition(struct ls_type_index *index, Dwarf *dwarf, Dwarf_Die *declaration,
                              Dwarf_Die *definition);
/* The namespace or record that a type or a variable is declared in. `scope` may be `die`. */
bool ls_type_index_scope(const struct ls_type_index *index, Dwarf *dwarf, Dwarf_Die *die,
                         Dwarf_Die *scope);
enum ls_language ls_type_index_language(struct ls_type_index *index, Dwarf *dwarf, Dwarf_Die *die);
