/* aarch64's exclusive, ordered and atomic accesses. All take their address from Rn alone. */
#include "isa/aarch64.h"

static unsigned size_of(uint32_t word)
{
    return 1U << ls_a64_bits(word, 30, 2);
}

static struct ls_memory_operand *access_base(uint32_t word, struct ls_instruction *instruction,
                                             unsigned width, bool loads)
{
    return ls_a64_access(instruction, ls_a64_sum(ls_a64_or_sp(word, LS_A64_RN), 0), width, loads);
}

static void read_modify_write(uint32_t word, struct ls_instruction *instruction, unsigned width)
{
    struct ls_memory_operand *operand = access_base(word, instruction, width, true);
    operand->writes = true;
    operand->atomic = true;
}

/* Loads or stores Rt, and Rt2 if `count` is 2. */
static struct ls_memory_operand *transfer(uint32_t word, struct ls_instruction *instruction,
                                          unsigned count, bool loads)
{
    struct ls_memory_operand *operand =
        access_base(word, instruction, count * size_of(word), loads);
    for (unsigned i = 0; i < count; i++)
        ls_a64_move_data(instruction, i, ls_a64_or_zero(word, i ? LS_A64_RT2 : LS_A64_RT),
                         size_of(word) == 8);
    return operand;
}

bool ls_a64_exclusive_or_ordered(uint32_t word, struct ls_instruction *instruction)
{
    bool o2 = ls_a64_bit(word, 23);
    bool loads = ls_a64_bit(word, 22);
    bool o1 = ls_a64_bit(word, 21);
    uint8_t rs = ls_a64_or_zero(word, LS_A64_RS);
    if (o1 && (o2 || size_of(word) < 4)) { /* cas, casp */
        read_modify_write(word, instruction, o2 ? size_of(word) : 8 * size_of(word));
        ls_a64_write_run(instruction, rs, o2 ? 1 : 2);
        return ls_a64_or_zero(word, LS_A64_RT2) == LS_NO_REGISTER;
    }
    bool is_exclusive = !o2;
    transfer(word, instruction, o1 ? 2 : 1, loads)->atomic = is_exclusive;
    if (is_exclusive && !loads)
        ls_a64_write(instruction, rs);
    return true;
}

/* ld64b, st64b, and st64bv and st64bv0, which return a status. */
static bool decode_64_bytes(uint32_t word, struct ls_instruction *instruction)
{
    unsigned opc = ls_a64_bits(word, 12, 3);
    bool loads = opc == 5;
    access_base(word, instruction, 64, loads);
    if (loads)
        ls_a64_write_run(instruction, ls_a64_or_zero(word, LS_A64_RT), 8);
    else
        ls_a64_write(instruction, ls_a64_or_zero(word, LS_A64_RS));
    return (word & 0xc0c00000) == 0xc0000000 && opc <= 5;
}

bool ls_a64_atomic(uint32_t word, struct ls_instruction *instruction)
{
    enum {
        SWP = 8,
        LDAPR = 12
    };
    unsigned operation = ls_a64_bits(word, 12, 4);
    if (operation <= SWP) {
        read_modify_write(word, instruction, size_of(word));
        ls_a64_write(instruction, ls_a64_or_zero(word, LS_A64_RT));
        return true;
    }
    if (operation != LDAPR)
        return decode_64_bytes(word, instruction);
    transfer(word, instruction, 1, true);
    return ls_a64_bits(word, 22, 2) == 2;
}

bool ls_a64_atomic_pair(uint32_t word, struct ls_instruction *instruction)
{
    enum {
        LDCLRP = 1,
        LDSETP = 3,
        SWPP = 8
    };
    unsigned operation = ls_a64_bits(word, 12, 4);
    read_modify_write(word, instruction, 16);
    ls_a64_write(instruction, ls_a64_or_zero(word, LS_A64_RT));
    ls_a64_write(instruction, ls_a64_or_zero(word, LS_A64_RS));
    return operation == LDCLRP || operation == LDSETP || operation == SWPP;
}
