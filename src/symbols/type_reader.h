/* The parts of symbols/types: reading a type, its name and its members, under the module's lock. */
#pragma once

#include "base/arena.h"
#include "symbols/type_index.h"

struct ls_type_reader {
    Dwarf *dwarf; /* of the worker that holds the lock */
    struct ls_type_index index;
    struct ls_hash types; /* by DIE */
    struct ls_arena arena;
    unsigned depth;
    bool was_too_deep;
};

struct ls_read_type {
    uint64_t die;
    const struct ls_type *type; /* nullptr while it is being read, which ends cycles */
};

/* nullptr for void, and for what is unreadable or nested too deeply. */
const struct ls_type *ls_type_read(struct ls_type_reader *reader, Dwarf_Die *die);
/* The same for the type that a member, a variable or another type refers to. */
const struct ls_type *ls_type_read_of(struct ls_type_reader *reader, Dwarf_Die *die);
/* A lasting copy, or nullptr if it lacks a name or nests too deeply. */
const struct ls_type *ls_type_keep(struct ls_type_reader *reader, const struct ls_type *type);
/* Gives a struct or union of known size its members and their alignment. False if unreadable. */
bool ls_type_read_members(struct ls_type_reader *reader, Dwarf_Die *die, struct ls_type *record);

/* The name of a type or a variable, with its scopes. nullptr when memory runs out. */
const char *ls_type_read_name(struct ls_type_reader *reader, Dwarf_Die *die);
/* "struct {head, tail}", for a record with no name. */
const char *ls_type_name_by_members(struct ls_type_reader *reader, const struct ls_type *record);
/* "long[2][3]" */
const char *ls_type_name_array(struct ls_type_reader *reader, const struct ls_type *array);
/* Marks the atomics and locks among types of this name. */
void ls_type_recognise(struct ls_type *type, const char *name);
/* Lets paths pass silently through std::array and Rust's cells. */
void ls_type_unwrap(struct ls_type *record, struct ls_member *only_member);

/* The largest power of two that divides a number, up to `limit`, which is one too. */
static inline uint64_t ls_alignment_of(uint64_t number, uint64_t limit)
{
    return (number | limit) & -(number | limit);
}
