/* Lays out a struct's members anew, by the ABI's rules, so that no line holds two groups. */
#pragma once

#include "base/vector.h"
#include "symbols/type.h"

/* Members of one group may share a line. Other groups are numbered from LS_GROUP_FIRST_OWNED. */
enum {
    LS_GROUP_COLD, /* not seen in use, so it may lie beside anything */
    LS_GROUP_READ_MOSTLY,
    LS_GROUP_FIRST_OWNED,
};

struct ls_slot {
    const struct ls_member *member;
    unsigned group;
    bool fills_lines; /* its type is itself being aligned, and `size` is the new one */
    uint64_t size;
    /* The results. */
    uint64_t offset;
    bool starts_line;
};

struct ls_layout {
    const struct ls_type *type;
    unsigned line;
    LS_VECTOR(struct ls_slot) slots;
    /* The results. */
    uint64_t size;
    bool is_reordered;
    bool is_exact; /* the same rules give the type's present layout */
};

static inline uint64_t ls_round_up(uint64_t value, uint64_t unit)
{
    return unit > 1 ? (value + unit - 1) / unit * unit : value;
}

/* Gives each member a cold slot. This and ls_layout_solve are false when memory runs out. */
bool ls_layout_init(struct ls_layout *layout, const struct ls_type *type, unsigned line);
/* Keeps the order, unless grouping saves both alignments and bytes. The struct starts a line. */
bool ls_layout_solve(struct ls_layout *layout);
void ls_layout_free(struct ls_layout *layout);
/* The number of members that are to be aligned. */
size_t ls_layout_aligned(const struct ls_layout *layout);

/* A base class or the pointer to a virtual table: the compiler decides where it goes. */
bool ls_member_is_pinned(const struct ls_member *member);
