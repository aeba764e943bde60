/* The aarch64 decoder's top level, and the group of branches and system instructions. */
#include "isa/aarch64.h"

#include <endian.h>
#include <string.h>

enum {
    WORD_SIZE = 4
};

static void go_to(struct ls_instruction *instruction, enum ls_flow flow, int64_t words)
{
    instruction->flow = (uint8_t)flow;
    instruction->target = instruction->address + (uint64_t)words * WORD_SIZE;
}

static bool decode_register_branch(uint32_t word, struct ls_instruction *instruction)
{
    /* Bit 24 only adds pointer authentication. */
    switch (ls_a64_bits(word, 21, 3)) {
    case 0:
        instruction->flow = LS_FLOW_INDIRECT_JUMP;
        return true;
    case 1:
        instruction->flow = LS_FLOW_CALL;
        return true;
    case 2: /* ret */
    case 4: /* eret */
    case 5: /* drps */
        instruction->flow = LS_FLOW_RETURN;
        return true;
    default:
        return false;
    }
}

static void decode_exception(uint32_t word, struct ls_instruction *instruction)
{
    if (ls_a64_bits(word, 21, 3) != 0) {
        instruction->flow = LS_FLOW_STOP;
        return;
    }
    /* Linux answers svc in x0. The calling convention of hvc and smc allows x0 to x17. */
    instruction->flow = LS_FLOW_SYSTEM_CALL;
    ls_a64_write_run(instruction, 0, ls_a64_bit(word, 1) ? 18 : 1);
}

static void decode_hint(uint32_t word, struct ls_instruction *instruction)
{
    enum {
        NOP = 0,
        XPACLRI = 7,
        PACIA1716 = 8,
        PACIAZ = 24,
        AUTIBSP = 31,
        CHKFEAT = 40
    };
    unsigned hint = ls_a64_bits(word, 5, 7);
    instruction->is_padding = hint == NOP;
    if (hint == XPACLRI || (hint >= PACIAZ && hint <= AUTIBSP))
        ls_a64_write(instruction, LS_A64_LINK);
    else if ((hint & ~6U) == PACIA1716)
        ls_a64_write(instruction, 17);
    else if (hint == CHKFEAT)
        ls_a64_write(instruction, 16);
}

static void decode_system(uint32_t word, struct ls_instruction *instruction)
{
    uint8_t rt = ls_a64_or_zero(word, LS_A64_RT);
    uint32_t operation = word & ~UINT32_C(0x1f);
    if ((word & 0xfffff01f) == 0xd503201f)
        decode_hint(word, instruction);
    else if (operation == 0xd50b7420 || operation == 0xd50b7480) /* dc zva, dc gzva */
        ls_a64_access(instruction, ls_a64_sum(rt, 0), 0, false); /* the CPU sets the width */
    else if ((word & 0xfffff0ff) == 0xd50040bf)                  /* msr spsel */
        ls_a64_write(instruction, LS_A64_SP);
    else if (ls_a64_bit(word, 21)) /* mrs, sysl, and mrrs with its pair */
        ls_a64_write_run(instruction, rt, ls_a64_bit(word, 22) ? 2 : 1);
}

static bool decode_control(uint32_t word, struct ls_instruction *instruction)
{
    if ((word & 0x7c000000) == 0x14000000) /* b, bl */
        go_to(instruction, ls_a64_bit(word, 31) ? LS_FLOW_CALL : LS_FLOW_JUMP,
              ls_a64_signed(word, 0, 26));
    else if ((word & 0x7e000000) == 0x34000000 || word >> 24 == 0x54) /* cbz, cbnz, b.cond */
        go_to(instruction, LS_FLOW_BRANCH, ls_a64_signed(word, 5, 19));
    else if ((word & 0x7e000000) == 0x36000000) /* tbz, tbnz */
        go_to(instruction, LS_FLOW_BRANCH, ls_a64_signed(word, 5, 14));
    else if ((word & 0xff000000) == 0xd4000000)
        decode_exception(word, instruction);
    else if ((word & 0xff800000) == 0xd5000000)
        decode_system(word, instruction);
    else if ((word & 0xfe1f0000) != 0xd61f0000 || !decode_register_branch(word, instruction))
        return false;
    if (instruction->flow == LS_FLOW_CALL)
        ls_a64_write(instruction, LS_A64_LINK);
    return true;
}

static bool decode_word(uint32_t word, struct ls_instruction *instruction)
{
    switch (ls_a64_bits(word, 25, 4)) {
    case 0x0:
        if (!ls_a64_bit(word, 31)) {
            instruction->flow = LS_FLOW_STOP;
            return word <= UINT16_MAX; /* udf */
        }
        ls_a64_scalable(word, instruction);
        return true;
    case 0x2:
        ls_a64_scalable(word, instruction);
        return true;
    case 0x8:
    case 0x9:
        ls_a64_data_immediate(word, instruction);
        return true;
    case 0xa:
    case 0xb:
        return decode_control(word, instruction);
    case 0x4:
    case 0x6:
    case 0xc:
    case 0xe:
        return ls_a64_load_store(word, instruction);
    case 0x5:
    case 0xd:
        ls_a64_data_register(word, instruction);
        return true;
    case 0x7:
    case 0xf:
        ls_a64_float_or_simd(word, instruction);
        return true;
    default:
        return false;
    }
}

static bool is_slow(uint32_t word)
{
    return (word & 0x7fe0f800) == 0x1ac00800 ||      /* udiv, sdiv */
           (word & 0xff20fc00) == 0x1e201800 ||      /* fdiv */
           (word & 0xff3ffc00) == 0x1e21c000 ||      /* fsqrt */
           (word & 0xbfa0fc00) == 0x2e20fc00 ||      /* fdiv of vectors */
           (word & 0xbfbffc00) == 0x2ea1f800 ||      /* fsqrt of vectors */
           word == 0xd5033fdf || word == 0xd503205f; /* isb, wfe */
}

bool ls_aarch64_decode(const uint8_t *bytes, size_t size, uint64_t address,
                       struct ls_instruction *instruction)
{
    if (size < WORD_SIZE)
        return false;
    uint32_t word;
    memcpy(&word, bytes, sizeof(word));
    *instruction = (struct ls_instruction){
        .address = address, .length = WORD_SIZE, .is_slow = is_slow(le32toh(word))};
    return decode_word(le32toh(word), instruction);
}
