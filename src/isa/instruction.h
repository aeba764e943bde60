/*
 * What an x86-64 or aarch64 instruction does with memory and with the general registers, in a form
 * that is the same for both. Registers go by their DWARF numbers: 0 to 15 on x86-64, and 0 to 30
 * and 31 for sp on aarch64.
 */
#pragma once

#include "base/util.h"

enum ls_isa {
    LS_ISA_X86_64,
    LS_ISA_AARCH64,
};

enum {
    LS_REGISTERS = 32,
    LS_NO_REGISTER = 0xff, /* also aarch64's zero register */
};

enum ls_index_extension {
    LS_INDEX_WHOLE,
    LS_INDEX_UNSIGNED_32,
    LS_INDEX_SIGNED_32,
};

/* base + extended index * scale + displacement, from the registers before the instruction. */
struct ls_sum_form {
    int64_t displacement;
    int32_t scale;
    uint8_t base;
    uint8_t index;
    uint8_t extension; /* enum ls_index_extension */
    bool from_pc;      /* the displacement has the instruction's own address added in already */
    bool narrow;       /* the sum is cut to 32 bits */
};

struct ls_memory_operand {
    struct ls_sum_form address;
    uint16_t width; /* in bytes; 0 when it varies, as with SVE */
    bool reads;
    bool writes;
    bool atomic; /* a locked or exclusive access, or an atomic read-modify-write */
    /* `address` is not the whole story: fs or gs, a vector of indices, a multiple of VL. */
    bool opaque;
    bool implicit; /* the stack slot of push, pop, call or ret */
    /* The general registers that it loads or stores whole, lowest address first. */
    uint8_t data[2];
    bool is_added; /* the word is added to the first of those, and does not replace it */
};

/* A general register whose new value is a sum: mov, lea, add, adrp, a write-back, a push. */
struct ls_assignment {
    uint8_t target;
    struct ls_sum_form value;
};

/* A register that becomes `addend` plus some multiple of `constant` times `factors`: imul, madd. */
struct ls_multiple {
    uint32_t constant; /* 0 when the instruction makes no such value */
    uint8_t target;
    uint8_t addend;
    uint8_t factors[2];
};

/* What a product with a constant, a shift or a mask leaves. */
static inline struct ls_multiple ls_multiple_of(uint8_t target, uint64_t constant)
{
    return (struct ls_multiple){constant <= UINT32_MAX ? (uint32_t)constant : 0,
                                target,
                                LS_NO_REGISTER,
                                {LS_NO_REGISTER, LS_NO_REGISTER}};
}

enum ls_flow {
    LS_FLOW_NEXT,
    LS_FLOW_BRANCH, /* to `target`, or to the next instruction */
    LS_FLOW_JUMP,   /* to `target` */
    LS_FLOW_INDIRECT_JUMP,
    LS_FLOW_CALL, /* `target` is 0 if it is indirect */
    LS_FLOW_RETURN,
    LS_FLOW_SYSTEM_CALL,
    LS_FLOW_STOP, /* a trap */
};

struct ls_instruction {
    uint64_t address;
    uint64_t target;
    uint32_t written; /* a bit for each general register that it may change, in whole or in part */
    uint8_t length;
    uint8_t flow;    /* enum ls_flow */
    bool is_padding; /* a no-op */
    bool is_slow;   /* it takes tens of cycles with no memory access: a division, a root, a pause */
    bool is_string; /* x86's movs, stos and so on, which step their address registers */
    bool is_repeated;      /* with a rep prefix, so that it can be interrupted part-way */
    uint8_t operand_count; /* lea, no-ops and prefetches have none */
    uint8_t assignment_count;
    struct ls_memory_operand operands[2];
    struct ls_assignment assignments[2];
    struct ls_multiple multiple;
};

/* Other code runs before the next instruction does. */
static inline bool ls_is_any_call(const struct ls_instruction *instruction)
{
    return instruction->flow == LS_FLOW_CALL || instruction->flow == LS_FLOW_SYSTEM_CALL;
}

/* False if the bytes are no instruction, or are too few. Any thread may call. */
bool ls_instruction_decode(enum ls_isa isa, const uint8_t *bytes, size_t size, uint64_t address,
                           struct ls_instruction *instruction);

/* One for each instruction set. */
bool ls_x86_decode(const uint8_t *bytes, size_t size, uint64_t address,
                   struct ls_instruction *instruction);
bool ls_aarch64_decode(const uint8_t *bytes, size_t size, uint64_t address,
                       struct ls_instruction *instruction);
