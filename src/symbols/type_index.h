/*
 * What DWARF does not link to: the variable at an address, the definition of a declared type, the
 * scope around a DIE, and the language of a unit that dwz made. Each is indexed on first need.
 * One thread at a time may ask, with its own handle. What memory does not allow is not found.
 */
#pragma once

#include "base/hash.h"
#include "symbols/dies.h"

/* A variable in static storage, or one of the pieces that a compiler split it into. */
struct ls_placed_variable {
    uint64_t address;
    uint64_t die;
    uint64_t piece_offset;
    uint64_t piece_size; /* 0 for a whole variable */
};

struct ls_type_index {
    struct ls_hash variables;
    struct ls_hash definitions;
    struct ls_hash scopes;
    struct ls_hash languages;
    uint64_t *units; /* their ids, then 0; NULL until first needed */
    size_t units_read;
};

struct ls_type_index ls_type_index_empty(void);
void ls_type_index_free(struct ls_type_index *index);

/* Reads on through the file only until it finds the variable. `die` is 0 if none starts there. */
struct ls_placed_variable ls_type_index_variable(struct ls_type_index *index, Dwarf *dwarf,
                                                 uint64_t address);
/* False unless the records of that name in the file are all alike. */
bool ls_type_index_definition(struct ls_type_index *index, Dwarf *dwarf, Dwarf_Die *declaration,
                              Dwarf_Die *definition);
/* The namespace or record that a type or a variable is declared in. `scope` may be `die`. */
bool ls_type_index_scope(struct ls_type_index *index, Dwarf *dwarf, Dwarf_Die *die,
                         Dwarf_Die *scope);
enum ls_language ls_type_index_language(struct ls_type_index *index, Dwarf *dwarf, Dwarf_Die *die);
