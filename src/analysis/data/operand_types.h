/*
 * The type of the object that an instruction's memory operand lies in: from the DWARF variables of
 * its function, followed through the registers. When unsure, there is none.
 */
#pragma once

#include "symbols/types.h"

struct ls_typed_operand {
    const struct ls_type *type; /* nullptr when unknown */
    /* The local that is the object, or the pointer or member through which it was reached; or
     * nullptr.
     */
    const char *variable;
    bool through_pointer;
    /* Within the object. With a stride, the true offset is this plus some multiple of it. */
    uint64_t offset;
    uint64_t stride;
    /* What the instruction itself says, which holds even with no type; all 0 if it is unreadable.
     */
    uint16_t width;
    bool reads;
    bool writes;
    bool atomic;
    bool implicit; /* the stack slot of a push, a pop, a call or a return */
};

/* A cache of the functions that were followed. Any thread may ask, passing its worker number. */
struct ls_operand_types;

/* nullptr when memory runs out. */
struct ls_operand_types *ls_operand_types_create(void);
void ls_operand_types_destroy(struct ls_operand_types *types);

/* `address` is the instruction's, at link time. `is_store` picks between two operands. */
struct ls_typed_operand ls_operand_type(struct ls_operand_types *types, unsigned worker,
                                        struct ls_module *module, uint64_t address, bool is_store);
