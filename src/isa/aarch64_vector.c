/* aarch64's floating point, Advanced SIMD, SVE and SME: their accesses and general registers. */
#include "isa/aarch64.h"

/* The bytes that whole registers take, or 0 if the opcode is unallocated. */
static unsigned multiple_structure_width(uint32_t word)
{
    static const uint8_t registers[16] = {[0] = 4, [2] = 4, [4] = 3, [6] = 3,
                                          [7] = 1, [8] = 2, [10] = 2};
    if (ls_a64_bit(word, 21))
        return 0;
    return registers[ls_a64_bits(word, 12, 4)] * (ls_a64_bit(word, 30) ? 16U : 8U);
}

/* The bytes that one lane of each register takes, or 0 if the opcode is unallocated. */
static unsigned single_structure_width(uint32_t word)
{
    enum {
        WORD_OR_DOUBLE = 2,
        REPLICATE = 3
    };
    unsigned registers = ls_a64_bits(word, 13, 1) * 2 + ls_a64_bits(word, 21, 1) + 1;
    unsigned scale = ls_a64_bits(word, 14, 2);
    if (scale == REPLICATE)
        return ls_a64_bit(word, 22) ? registers << ls_a64_bits(word, 10, 2) : 0;
    return registers << (scale + (scale == WORD_OR_DOUBLE && ls_a64_bit(word, 10)));
}

bool ls_a64_structure(uint32_t word, struct ls_instruction *instruction)
{
    unsigned width =
        ls_a64_bit(word, 24) ? single_structure_width(word) : multiple_structure_width(word);
    uint8_t base = ls_a64_or_sp(word, LS_A64_RN);
    uint8_t step = ls_a64_or_zero(word, LS_A64_RM);
    ls_a64_access(instruction, ls_a64_sum(base, 0), width, ls_a64_bit(word, 22));
    if (!ls_a64_bit(word, 23))
        return width && (step == 0 || (word & 0xbfbffc00) == 0x0d018400); /* ldap1, stl1 */
    ls_a64_assign(instruction, base,
                  step == LS_NO_REGISTER ? ls_a64_sum(base, width)
                                         : ls_a64_indexed(base, step, 1, LS_INDEX_WHOLE));
    return width;
}

void ls_a64_float_or_simd(uint32_t word, struct ls_instruction *instruction)
{
    enum {
        SCVTF = 2,
        UCVTF = 3,
        FMOV_FROM_GENERAL = 7
    };
    unsigned opcode = ls_a64_bits(word, 16, 3);
    bool converts = (word & 0x5f200000) == 0x1e000000 || (word & 0x5f20fc00) == 0x1e200000;
    bool to_general = opcode != SCVTF && opcode != UCVTF && opcode != FMOV_FROM_GENERAL;
    if ((converts && to_general) || (word & 0xbfe0ec00) == 0x0e002c00) /* smov, umov */
        ls_a64_write(instruction, ls_a64_or_zero(word, LS_A64_RD));
}

enum scalable_form {
    PREFETCH,
    WRITES_RD,
    WRITES_RD_OR_SP,
    INDEX_BY_MSZ,     /* [xn, xm, lsl #msz] */
    INDEX_BY_DTYPE,   /* the same, for loads that may extend */
    INDEX_BY_LOW_MSZ, /* the same, with msz in bits 13 and 14 */
    INDEX_BY_TILE,    /* the same, with msz in bits 22 and 23 */
    INDEX_BY_16,
    VECTORS_IMM4, /* [xn, #imm, mul vl] */
    VECTORS_IMM9,
    VECTORS_LOW_IMM4,
    VECTOR_INDEX, /* [xn, zm] */
    VECTOR_BASE,  /* [zn, ...] */
    BROADCAST_ELEMENT,
    BROADCAST_BLOCK_INDEX,
    BROADCAST_BLOCK_IMM4,
    LOOKUP_TABLE,
};

/* The first row that matches decides. What none matches touches only vectors, tiles and flags. */
static const struct {
    uint32_t mask;
    uint32_t value;
    enum scalable_form form;
} scalable_forms[] = {
    {0xffa0f000, 0x04205000, WRITES_RD_OR_SP}, /* addvl, addpl, addsvl, addspl */
    {0xffa0f000, 0x04a05000, WRITES_RD},       /* rdvl, rdsvl */
    {0xff20e000, 0x0420e000, WRITES_RD},       /* cntb, incb, sqdecb and so on */
    {0xff2ee000, 0x0520a000, WRITES_RD},       /* lasta, lastb, clasta, clastb */
    {0xff38c000, 0x25208000, WRITES_RD},       /* cntp */
    {0xff38f800, 0x25288800, WRITES_RD},       /* incp, sqdecp and so on */
    {0xffff8fe0, 0xc04c03e0, WRITES_RD},       /* movt */

    /* Gathers of 32-bit elements, and unsized loads. */
    {0xffa08000, 0x84200000, PREFETCH},
    {0xffc08000, 0x85c00000, PREFETCH},
    {0xfe60c000, 0x8400c000, PREFETCH},
    {0xffc08000, 0x85800000, VECTORS_IMM9},
    {0xfe008000, 0x84000000, VECTOR_INDEX},
    {0xfe408000, 0x84408000, BROADCAST_ELEMENT},
    {0xfe408000, 0x84008000, VECTOR_BASE},

    /* Contiguous loads. */
    {0xfe00e000, 0xa4000000, BROADCAST_BLOCK_INDEX},
    {0xfe10e000, 0xa4002000, BROADCAST_BLOCK_IMM4},
    {0xfe00c000, 0xa4004000, INDEX_BY_DTYPE},
    {0xfe20e000, 0xa4208000, INDEX_BY_16},
    {0xfe00a000, 0xa4008000, INDEX_BY_MSZ},
    {0xfe002000, 0xa4002000, VECTORS_IMM4},

    /* Gathers of 64-bit elements. */
    {0xffa08000, 0xc4200000, PREFETCH},
    {0xffe08000, 0xc4608000, PREFETCH},
    {0xfe60e000, 0xc400e000, PREFETCH},
    {0xfe408000, 0xc4008000, VECTOR_BASE},
    {0xfe000000, 0xc4000000, VECTOR_INDEX},

    /* Stores. */
    {0xffc0a000, 0xe5800000, VECTORS_IMM9},
    {0xff20e000, 0xe4000000, VECTORS_IMM4},
    {0xff20e000, 0xe4200000, INDEX_BY_16},
    {0xfe00e000, 0xe4002000, VECTOR_BASE},
    {0xfe00c000, 0xe4004000, INDEX_BY_MSZ},
    {0xfe40e000, 0xe440a000, VECTOR_BASE},
    {0xfe00e000, 0xe400e000, VECTORS_IMM4},
    {0xfe008000, 0xe4008000, VECTOR_INDEX},

    /* SME's tiles, and groups of vectors. */
    {0xff000000, 0xe0000000, INDEX_BY_TILE},
    {0xffc00000, 0xe1c00000, INDEX_BY_16},
    {0xffdf9c10, 0xe1000000, VECTORS_LOW_IMM4},
    {0xffdffc1f, 0xe11f8000, LOOKUP_TABLE},
    {0xfec00000, 0xa0000000, INDEX_BY_LOW_MSZ},
    {0xfed00000, 0xa0400000, VECTORS_IMM4},
};

static bool scalable_loads(uint32_t word)
{
    bool is_sve = ls_a64_bit(word, 26);
    return is_sve ? ls_a64_bits(word, 29, 3) != 7 : !ls_a64_bit(word, 21);
}

/* The log of an element's size in memory. Loads that extend a sign have their dtype inverted. */
static unsigned dtype_shift(unsigned high, unsigned low)
{
    return low >= high ? high : 3 - high;
}

static void access_offset(uint32_t word, struct ls_instruction *instruction, int64_t count,
                          unsigned width)
{
    ls_a64_access(instruction, ls_a64_sum(ls_a64_or_sp(word, LS_A64_RN), count * width), width,
                  scalable_loads(word));
}

static void access_indexed(uint32_t word, struct ls_instruction *instruction, unsigned shift,
                           unsigned width)
{
    struct ls_sum_form address = ls_a64_indexed(
        ls_a64_or_sp(word, LS_A64_RN), ls_a64_or_zero(word, LS_A64_RM), 1 << shift, LS_INDEX_WHOLE);
    ls_a64_access(instruction, address, width, scalable_loads(word));
}

static void access_vectors(uint32_t word, struct ls_instruction *instruction, uint8_t base,
                           bool opaque)
{
    ls_a64_access(instruction, ls_a64_sum(base, 0), 0, scalable_loads(word))->opaque = opaque;
}

static void decode_form(uint32_t word, struct ls_instruction *instruction, enum scalable_form form)
{
    uint8_t base = ls_a64_or_sp(word, LS_A64_RN);
    unsigned msz = ls_a64_bits(word, 23, 2);
    unsigned block = ls_a64_bit(word, 21) ? 32 : 16;
    switch (form) {
    case PREFETCH:
        break;
    case WRITES_RD:
        ls_a64_write(instruction, ls_a64_or_zero(word, LS_A64_RD));
        break;
    case WRITES_RD_OR_SP:
        ls_a64_write(instruction, ls_a64_or_sp(word, LS_A64_RD));
        break;
    case INDEX_BY_MSZ:
        access_indexed(word, instruction, msz, 0);
        break;
    case INDEX_BY_DTYPE:
        access_indexed(word, instruction, dtype_shift(msz, ls_a64_bits(word, 21, 2)), 0);
        break;
    case INDEX_BY_LOW_MSZ:
        access_indexed(word, instruction, ls_a64_bits(word, 13, 2), 0);
        break;
    case INDEX_BY_TILE:
        access_indexed(word, instruction, ls_a64_bits(word, 22, 2), 0);
        break;
    case INDEX_BY_16:
        access_indexed(word, instruction, 4, 0);
        break;
    case VECTORS_IMM4:
        access_vectors(word, instruction, base, word & 0x000f0000);
        break;
    case VECTORS_IMM9:
        access_vectors(word, instruction, base, word & 0x003f1c00);
        break;
    case VECTORS_LOW_IMM4:
        access_vectors(word, instruction, base, word & 0x0000000f);
        break;
    case VECTOR_INDEX:
        access_vectors(word, instruction, base, true);
        break;
    case VECTOR_BASE:
        access_vectors(word, instruction, LS_NO_REGISTER, true);
        break;
    case BROADCAST_ELEMENT:
        access_offset(word, instruction, ls_a64_bits(word, 16, 6),
                      1U << dtype_shift(msz, ls_a64_bits(word, 13, 2)));
        break;
    case BROADCAST_BLOCK_INDEX:
        access_indexed(word, instruction, msz, block);
        break;
    case BROADCAST_BLOCK_IMM4:
        access_offset(word, instruction, ls_a64_signed(word, 16, 4), block);
        break;
    case LOOKUP_TABLE:
        access_offset(word, instruction, 0, 64);
        break;
    }
}

void ls_a64_scalable(uint32_t word, struct ls_instruction *instruction)
{
    for (size_t i = 0; i < LS_COUNT(scalable_forms); i++) {
        if ((word & scalable_forms[i].mask) == scalable_forms[i].value) {
            decode_form(word, instruction, scalable_forms[i].form);
            return;
        }
    }
}
