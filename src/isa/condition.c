#include "isa/condition.h"

#define CARRY LS_BIT(0)
#define PARITY LS_BIT(2)
#define ZERO LS_BIT(6)
#define SIGN LS_BIT(7)
#define OVERFLOW LS_BIT(11)
#define LESS LS_BIT(63)

static bool x86_condition(struct ls_cursor bytes, struct ls_condition *condition)
{
    static const uint64_t masks[] = {
        OVERFLOW, CARRY, ZERO, CARRY | ZERO, SIGN, PARITY, LESS, LESS | ZERO,
    };
    uint8_t opcode = ls_cursor_u8(&bytes);
    while (opcode == 0x2e || opcode == 0x3e || opcode == 0xf2) /* hints, and bnd */
        opcode = ls_cursor_u8(&bytes);
    bool is_near = opcode == 0x0f;
    if (is_near)
        opcode = ls_cursor_u8(&bytes);
    *condition = (struct ls_condition){masks[ls_bits(opcode, 1, 3)], LS_FLAGS_REGISTER, opcode & 1};
    return opcode >> 4 == (is_near ? 8 : 7);
}

/* cbz, cbnz, tbz and tbnz. */
static bool aarch64_condition(uint32_t word, struct ls_condition *condition)
{
    uint64_t whole = word >> 31 ? UINT64_MAX : UINT32_MAX;
    uint64_t bit = LS_BIT(word >> 31 << 5 | ls_bits(word, 19, 5));
    *condition = (struct ls_condition){
        .mask = ls_bits(word, 25, 1) ? bit : whole,
        .tested = (uint8_t)ls_bits(word, 0, 5),
        .if_clear = !ls_bits(word, 24, 1),
    };
    return (word & 0x7c000000) == 0x34000000 && condition->tested != 31;
}

bool ls_branch_condition(const struct ls_machine_code *code, const struct ls_instruction *branch,
                         struct ls_condition *condition)
{
    struct ls_cursor bytes = code->bytes_at(code->binary, branch->address);
    return code->isa == LS_ISA_X86_64 ? x86_condition(bytes, condition)
                                      : aarch64_condition(ls_cursor_u32(&bytes), condition);
}

uint8_t ls_jump_register(const struct ls_machine_code *code, const struct ls_instruction *jump)
{
    static const uint8_t dwarf_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5};
    struct ls_cursor bytes = code->bytes_at(code->binary, jump->address);
    if (code->isa == LS_ISA_AARCH64)
        return (uint8_t)ls_bits(ls_cursor_u32(&bytes), 5, 5);
    const uint8_t *start = ls_cursor_take(&bytes, jump->length);
    if (!start || jump->operand_count)
        return LS_NO_REGISTER;
    /* It ends in an optional REX prefix, the opcode and ModRM. */
    uint8_t number = start[jump->length - 1] & 7;
    bool is_high = jump->length > 2 && (start[jump->length - 3] & 0xf1) == 0x41;
    return is_high ? number + 8 : dwarf_numbers[number];
}
