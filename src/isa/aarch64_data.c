/* aarch64's integer arithmetic: which register it writes, and whether the new value is a sum. */
#include "isa/aarch64.h"

enum {
    MAX_SHIFT = 30
}; /* the most that ls_sum_form.scale holds */

static bool is_wide(uint32_t word)
{
    return ls_a64_bit(word, 31);
}

static int32_t sign_of(uint32_t word)
{
    return ls_a64_bit(word, 30) ? -1 : 1;
}

/* The forms that set the flags cannot write sp. */
static uint8_t add_target(uint32_t word)
{
    return ls_a64_bit(word, 29) ? ls_a64_or_zero(word, LS_A64_RD) : ls_a64_or_sp(word, LS_A64_RD);
}

static void assign(uint32_t word, struct ls_instruction *instruction, uint8_t target,
                   struct ls_sum_form value)
{
    value.narrow = !is_wide(word);
    ls_a64_assign(instruction, target, value);
}

static void assign_constant(uint32_t word, struct ls_instruction *instruction, uint8_t target,
                            uint64_t value)
{
    uint64_t cut = is_wide(word) ? value : (uint32_t)value;
    assign(word, instruction, target, ls_a64_sum(LS_NO_REGISTER, (int64_t)cut));
}

static void decode_adr(uint32_t word, struct ls_instruction *instruction)
{
    uint64_t offset = (uint64_t)ls_a64_signed(word, 5, 19) * 4 + ls_a64_bits(word, 29, 2);
    unsigned page_bits = ls_a64_bit(word, 31) ? 12 : 0;
    uint64_t address = ((instruction->address >> page_bits) + offset) << page_bits;
    ls_a64_assign(instruction, ls_a64_or_zero(word, LS_A64_RD), ls_a64_from_pc(address));
}

static void decode_add_immediate(uint32_t word, struct ls_instruction *instruction)
{
    int64_t amount = (int64_t)ls_bits(word, 10, 12) << (ls_a64_bit(word, 22) ? 12 : 0);
    assign(word, instruction, add_target(word),
           ls_a64_sum(ls_a64_or_sp(word, LS_A64_RN), amount * sign_of(word)));
}

/* The manual's DecodeBitMasks: a run of ones, rotated and repeated. Zero if it is reserved. */
static uint64_t bit_mask(uint32_t word)
{
    unsigned imms = ls_a64_bits(word, 10, 6);
    unsigned size = 64;
    if (!ls_a64_bit(word, 22)) {
        for (size = 32; imms & size;)
            size /= 2;
    }
    unsigned ones = (imms & (size - 1)) + 1;
    if (ones >= size)
        return 0;
    uint64_t mask = LS_BIT(ones) - 1;
    for (unsigned filled = size; filled < 64; filled *= 2)
        mask |= mask << filled;
    unsigned rotation = ls_a64_bits(word, 16, 6);
    return mask >> rotation | mask << (-rotation & 63);
}

static void decode_logical_immediate(uint32_t word, struct ls_instruction *instruction)
{
    enum {
        AND = 0,
        ORR = 1,
        ANDS = 3
    };
    unsigned opc = ls_a64_bits(word, 29, 2);
    uint8_t target = opc == ANDS ? ls_a64_or_zero(word, LS_A64_RD) : ls_a64_or_sp(word, LS_A64_RD);
    if (opc == ORR && ls_a64_or_zero(word, LS_A64_RN) == LS_NO_REGISTER)
        assign_constant(word, instruction, target, bit_mask(word));
    if (opc == AND)
        instruction->multiple = ls_multiple_of(target, bit_mask(word) & -bit_mask(word));
    ls_a64_write(instruction, target);
}

static void decode_move_wide(uint32_t word, struct ls_instruction *instruction)
{
    enum {
        MOVN = 0,
        MOVZ = 2
    };
    unsigned opc = ls_a64_bits(word, 29, 2);
    uint8_t target = ls_a64_or_zero(word, LS_A64_RD);
    uint64_t value = ls_bits(word, 5, 16) << (16 * ls_a64_bits(word, 21, 2));
    if (opc == MOVN || opc == MOVZ)
        assign_constant(word, instruction, target, opc == MOVN ? ~value : value);
    ls_a64_write(instruction, target);
}

/* Compilers scale an index with lsl, and with sxtw, sbfiz or ubfiz of a 32-bit field. */
static void decode_bitfield(uint32_t word, struct ls_instruction *instruction)
{
    enum {
        SBFM = 0,
        UBFM = 2
    };
    unsigned opc = ls_a64_bits(word, 29, 2);
    unsigned size = is_wide(word) ? 64 : 32;
    unsigned shift = -ls_a64_bits(word, 16, 6) & (size - 1);
    unsigned width = ls_a64_bits(word, 10, 6) + 1;
    uint8_t target = ls_a64_or_zero(word, LS_A64_RD);
    bool is_shift = opc == UBFM && shift > 0 && shift + width == size;
    bool extends = (opc == SBFM || opc == UBFM) && is_wide(word) && width == 32;
    if (shift <= MAX_SHIFT && (is_shift || extends)) {
        enum ls_index_extension extension = opc == SBFM ? LS_INDEX_SIGNED_32 : LS_INDEX_UNSIGNED_32;
        assign(word, instruction, target,
               ls_a64_indexed(LS_NO_REGISTER, ls_a64_or_zero(word, LS_A64_RN), 1 << shift,
                              is_shift ? LS_INDEX_WHOLE : extension));
    } else if ((opc == SBFM || opc == UBFM) && shift + width <= size) {
        instruction->multiple = ls_multiple_of(target, LS_BIT(shift));
    }
    ls_a64_write(instruction, target);
}

void ls_a64_data_immediate(uint32_t word, struct ls_instruction *instruction)
{
    switch (ls_a64_bits(word, 23, 3)) {
    case 0:
    case 1:
        decode_adr(word, instruction);
        break;
    case 2:
        decode_add_immediate(word, instruction);
        break;
    case 3: /* min and max, or addg and subg */
        ls_a64_write(instruction, ls_a64_bit(word, 22) ? ls_a64_or_zero(word, LS_A64_RD)
                                                       : ls_a64_or_sp(word, LS_A64_RD));
        break;
    case 4:
        decode_logical_immediate(word, instruction);
        break;
    case 5:
        decode_move_wide(word, instruction);
        break;
    case 6:
        decode_bitfield(word, instruction);
        break;
    default: /* autiasppc and autibsppc, or extr */
        ls_a64_write(instruction,
                     ls_a64_bit(word, 30) ? LS_A64_LINK : ls_a64_or_zero(word, LS_A64_RD));
    }
}

static void decode_add_shifted(uint32_t word, struct ls_instruction *instruction)
{
    uint8_t target = ls_a64_or_zero(word, LS_A64_RD);
    unsigned shift = ls_a64_bits(word, 10, 6);
    bool shifts_left = ls_a64_bits(word, 22, 2) == 0;
    if (shifts_left && shift <= MAX_SHIFT)
        assign(word, instruction, target,
               ls_a64_indexed(ls_a64_or_zero(word, LS_A64_RN), ls_a64_or_zero(word, LS_A64_RM),
                              sign_of(word) * (1 << shift), LS_INDEX_WHOLE));
    ls_a64_write(instruction, target);
}

static void decode_add_extended(uint32_t word, struct ls_instruction *instruction)
{
    bool extends_32_bits_or_more = ls_a64_bit(word, 14);
    if (extends_32_bits_or_more)
        assign(word, instruction, add_target(word),
               ls_a64_indexed(ls_a64_or_sp(word, LS_A64_RN), ls_a64_or_zero(word, LS_A64_RM),
                              sign_of(word) * (1 << ls_a64_bits(word, 10, 3)),
                              is_wide(word) ? ls_a64_extension(word) : LS_INDEX_WHOLE));
    if (!extends_32_bits_or_more && is_wide(word)) {
        instruction->multiple = ls_multiple_of(add_target(word), LS_BIT(ls_a64_bits(word, 10, 3)));
        instruction->multiple.addend = ls_a64_or_sp(word, LS_A64_RN);
    }
    ls_a64_write(instruction, add_target(word));
}

static bool writes_only_flags(uint32_t word)
{
    return (word & 0x1fe00000) == 0x1a400000 ||                  /* ccmp, ccmn */
           ((word & 0x3fe00000) == 0x3a000000 && word & 0xfc00); /* rmif, setf */
}

static bool may_write_sp(uint32_t word)
{
    return (word & 0xffe0fc00) == 0x9ac01000 || /* irg */
           (word & 0xbfe0e000) == 0x9a002000;   /* addpt, subpt */
}

static bool is_multiply_add(uint32_t word)
{
    return (word & 0x7fe08000) == 0x1b000000 || /* madd */
           (word & 0xff608000) == 0x9b200000;   /* smaddl, umaddl */
}

void ls_a64_data_register(uint32_t word, struct ls_instruction *instruction)
{
    uint8_t target = ls_a64_or_zero(word, LS_A64_RD);
    if ((word & 0xffffcbff) == 0xdac18bfe) /* pacia171615 and so on, whose Rd is a constant */
        ls_a64_write(instruction, 17);
    if (is_multiply_add(word))
        instruction->multiple = (struct ls_multiple){
            .constant = 1,
            .target = target,
            .addend = ls_a64_or_zero(word, 10),
            .factors = {ls_a64_or_zero(word, LS_A64_RN), ls_a64_or_zero(word, LS_A64_RM)},
        };
    if ((word & 0x7fe0ffe0) == 0x2a0003e0) /* mov */
        assign(word, instruction, target, ls_a64_sum(ls_a64_or_zero(word, LS_A64_RM), 0));
    else if ((word & 0x1f200000) == 0x0b000000)
        decode_add_shifted(word, instruction);
    else if ((word & 0x1f200000) == 0x0b200000)
        decode_add_extended(word, instruction);
    else if (may_write_sp(word))
        ls_a64_write(instruction, ls_a64_or_sp(word, LS_A64_RD));
    else if (!writes_only_flags(word))
        ls_a64_write(instruction, target);
}
