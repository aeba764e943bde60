/*
 * What the parts of the aarch64 decoder share. They follow the "A64 encoding index" of the Arm
 * Architecture Reference Manual, and use its names for fields. A word in a group that computes on
 * registers is not checked to be allocated: it is taken to write the group's destination.
 */
#pragma once

#include "isa/instruction.h"

enum {
    LS_A64_SP = 31,
    LS_A64_LINK = 30,
};

/* Where the register fields start. */
enum ls_a64_field {
    LS_A64_RD = 0,
    LS_A64_RT = 0,
    LS_A64_RN = 5,
    LS_A64_RT2 = 10,
    LS_A64_RM = 16,
    LS_A64_RS = 16,
};

static inline unsigned ls_a64_bits(uint32_t word, unsigned low, unsigned width)
{
    return (unsigned)ls_bits(word, low, width);
}

static inline bool ls_a64_bit(uint32_t word, unsigned position)
{
    return ls_bits(word, position, 1);
}

static inline int64_t ls_a64_signed(uint32_t word, unsigned low, unsigned width)
{
    int64_t sign = (int64_t)LS_BIT(width - 1);
    return ((int64_t)ls_bits(word, low, width) ^ sign) - sign;
}

/* A register field in which 31 is sp. */
static inline uint8_t ls_a64_or_sp(uint32_t word, enum ls_a64_field field)
{
    return (uint8_t)ls_bits(word, field, 5);
}

/* A register field in which 31 is the zero register. */
static inline uint8_t ls_a64_or_zero(uint32_t word, enum ls_a64_field field)
{
    uint8_t number = ls_a64_or_sp(word, field);
    return number == LS_A64_SP ? LS_NO_REGISTER : number;
}

static inline struct ls_sum_form ls_a64_sum(uint8_t base, int64_t displacement)
{
    return (struct ls_sum_form){
        .base = base, .index = LS_NO_REGISTER, .displacement = displacement};
}

static inline struct ls_sum_form ls_a64_indexed(uint8_t base, uint8_t index, int32_t scale,
                                                enum ls_index_extension extension)
{
    if (index == LS_NO_REGISTER)
        return ls_a64_sum(base, 0);
    return (struct ls_sum_form){
        .base = base, .index = index, .scale = scale, .extension = (uint8_t)extension};
}

/* How the `option` field extends an index. It must be one of uxtw, uxtx, sxtw and sxtx. */
static inline enum ls_index_extension ls_a64_extension(uint32_t word)
{
    if (ls_a64_bit(word, 13))
        return LS_INDEX_WHOLE;
    return ls_a64_bit(word, 15) ? LS_INDEX_SIGNED_32 : LS_INDEX_UNSIGNED_32;
}

static inline struct ls_sum_form ls_a64_from_pc(uint64_t address)
{
    struct ls_sum_form sum = ls_a64_sum(LS_NO_REGISTER, (int64_t)address);
    sum.from_pc = true;
    return sum;
}

static inline void ls_a64_write(struct ls_instruction *instruction, uint8_t target)
{
    if (target != LS_NO_REGISTER)
        instruction->written |= UINT32_C(1) << target;
}

/* Writes `count` registers in a row, up to the zero register. */
static inline void ls_a64_write_run(struct ls_instruction *instruction, uint8_t first,
                                    unsigned count)
{
    for (unsigned number = first; number < first + count && number < LS_A64_SP; number++)
        ls_a64_write(instruction, (uint8_t)number);
}

/* A register that is written twice, as by `ldr x0, [x0], #8`, has no defined value. */
static inline void ls_a64_assign(struct ls_instruction *instruction, uint8_t target,
                                 struct ls_sum_form value)
{
    if (target == LS_NO_REGISTER || instruction->written & LS_BIT(target))
        return;
    ls_a64_write(instruction, target);
    instruction->assignments[instruction->assignment_count++] =
        (struct ls_assignment){.target = target, .value = value};
}

/* Adds a plain load or store, and returns it for the caller to refine. */
static inline struct ls_memory_operand *ls_a64_access(struct ls_instruction *instruction,
                                                      struct ls_sum_form address, unsigned width,
                                                      bool loads)
{
    struct ls_memory_operand *operand = &instruction->operands[instruction->operand_count++];
    *operand = (struct ls_memory_operand){
        .address = address,
        .width = (uint16_t)width,
        .reads = loads,
        .writes = !loads,
        .data = {LS_NO_REGISTER, LS_NO_REGISTER},
    };
    return operand;
}

/* Notes that the access just added moves `data` as its part number `part`. */
static inline void ls_a64_move_data(struct ls_instruction *instruction, unsigned part, uint8_t data,
                                    bool is_whole)
{
    struct ls_memory_operand *operand = &instruction->operands[instruction->operand_count - 1];
    if (operand->reads)
        ls_a64_write(instruction, data);
    if (is_whole)
        operand->data[part] = data;
}

/* Each takes one group of encodings. Those that return false found no instruction. */
void ls_a64_data_immediate(uint32_t word, struct ls_instruction *instruction);
void ls_a64_data_register(uint32_t word, struct ls_instruction *instruction);
bool ls_a64_load_store(uint32_t word, struct ls_instruction *instruction);
bool ls_a64_exclusive_or_ordered(uint32_t word, struct ls_instruction *instruction);
bool ls_a64_atomic(uint32_t word, struct ls_instruction *instruction);
bool ls_a64_atomic_pair(uint32_t word, struct ls_instruction *instruction);
bool ls_a64_structure(uint32_t word, struct ls_instruction *instruction);
void ls_a64_float_or_simd(uint32_t word, struct ls_instruction *instruction);
void ls_a64_scalable(uint32_t word, struct ls_instruction *instruction);
