/*
 * What DWARF does not link to within one unit, found in one walk. It holds nothing of the handle
 * that it was read with, so all workers can use it. An `entry` is an offset from the unit's own.
 */
#pragma once

#include "base/vector.h"
#include "symbols/dies.h"

/* A variable in static storage, or one of the pieces that a compiler split it into. */
struct ls_placed_variable {
    uint64_t address;
    uint64_t die; /* see ls_die_id */
    uint64_t piece_offset;
    uint64_t piece_size; /* 0 for a whole variable */
};

/* A record that other units can name. */
struct ls_definition {
    /* Of its name, then those of its scopes. 0 if it stands apart from its declaration. */
    uint64_t name_hash;
    uint64_t die;
    uint64_t size;
    uint64_t line;
};

struct ls_function_range {
    uint64_t start;
    uint64_t end;
    uint32_t entry;
};

struct ls_scope_link {
    uint32_t entry;
    uint32_t outer;
};

struct ls_unit_index {
    LS_VECTOR(struct ls_placed_variable) variables;
    LS_VECTOR(struct ls_definition) definitions;
    LS_VECTOR(struct ls_function_range) functions; /* by address */
    LS_VECTOR(struct ls_scope_link) scopes;        /* by entry */
};

/* Fills in a zeroed index. What memory does not allow is left out. */
void ls_unit_index_read(struct ls_unit_index *index, Dwarf *dwarf, Dwarf_Die *unit);
void ls_unit_index_free(struct ls_unit_index *index);

/* The function, not an inlined one, that holds an address. */
bool ls_unit_index_function(const struct ls_unit_index *index, const Dwarf_Die *unit,
                            uint64_t address, Dwarf_Die *function);
/* The namespace or record directly around a type or a variable. */
bool ls_unit_index_scope(const struct ls_unit_index *index, const Dwarf_Die *unit,
                         const Dwarf_Die *die, Dwarf_Die *scope);
/* Folds an entry's name into a `name_hash`, which starts at 0. */
uint64_t ls_hash_die_name(uint64_t hash, Dwarf_Die *die);
