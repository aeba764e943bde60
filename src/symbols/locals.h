/* Where one function keeps its parameters and variables, and those of the functions inlined in it.
 */
#pragma once

#include "base/code_range.h"
#include "symbols/types.h"

enum ls_local_place {
    LS_LOCAL_VALUE,       /* its value is the register plus the displacement */
    LS_LOCAL_ENTRY_VALUE, /* the same, with the register as it was when the function was entered */
    LS_LOCAL_MEMORY,      /* it lies at the register plus the displacement */
};

/* Registers go by their DWARF numbers, below this. */
enum {
    LS_CALL_FRAME = 32, /* as a register: the stack pointer before the function's call */
};

/* One variable, or a piece of one, over one range of code. */
struct ls_local {
    struct ls_code_range range; /* an empty one holds just before the instruction at its start */
    const char *name;           /* may be nullptr */
    const struct ls_type *type;
    uint64_t offset; /* of the piece in the variable */
    uint64_t size;   /* of the piece */
    int64_t displacement;
    enum ls_local_place place;
    uint8_t base; /* a register */
    bool is_inlined;
};

/* Outer scopes come before the scopes within them. */
struct ls_locals {
    LS_VECTOR(struct ls_local) places;
};

/* Leaves out what has any other kind of location. False when memory runs out, or past a limit. */
[[nodiscard]] bool ls_locals_read(struct ls_module *module, unsigned worker, Dwarf_Die *function,
                                  struct ls_locals *locals);
/* The type of a variable, or the one that a function returns; or nullptr. */
const struct ls_type *ls_declared_type(struct ls_module *module, unsigned worker, Dwarf_Die *entry);
