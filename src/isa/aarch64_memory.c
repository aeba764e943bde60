/* aarch64's loads and stores of one register or a pair, of memory tags, and of whole blocks. */
#include "isa/aarch64.h"

enum indexing {
    OFFSET,
    POST_INDEX,
    PRE_INDEX,
};

/* By the two bits that choose it, wherever they stand. */
static const enum indexing indexings[] = {OFFSET, POST_INDEX, OFFSET, PRE_INDEX};

/* What moves between memory and Rt, and Rt2 if it is a pair. */
struct transfer {
    unsigned size; /* of each register's part, in bytes */
    bool loads;
    bool is_vector;
    bool is_prefetch;
    enum ls_a64_field second; /* 0 unless it is a pair */
};

enum {
    TAG_GRANULE = 16
};

static bool is_vector(uint32_t word)
{
    return ls_a64_bit(word, 26);
}

static void transfer_at(uint32_t word, struct ls_instruction *instruction, struct transfer transfer,
                        struct ls_sum_form address)
{
    if (transfer.is_prefetch)
        return;
    unsigned count = transfer.second ? 2 : 1;
    ls_a64_access(instruction, address, count * transfer.size, transfer.loads);
    for (unsigned i = 0; i < count && !transfer.is_vector; i++)
        ls_a64_move_data(instruction, i, ls_a64_or_zero(word, i ? transfer.second : LS_A64_RT),
                         transfer.size == 8);
}

static void transfer_at_offset(uint32_t word, struct ls_instruction *instruction,
                               struct transfer transfer, int64_t offset, enum indexing indexing)
{
    uint8_t base = ls_a64_or_sp(word, LS_A64_RN);
    transfer_at(word, instruction, transfer, ls_a64_sum(base, indexing == POST_INDEX ? 0 : offset));
    if (indexing != OFFSET)
        ls_a64_assign(instruction, base, ls_a64_sum(base, offset));
}

/* Reads the fields size, V and opc, which all the forms for one register share. */
static bool read_transfer(uint32_t word, struct transfer *transfer)
{
    unsigned size = ls_a64_bits(word, 30, 2);
    unsigned opc = ls_a64_bits(word, 22, 2);
    if (is_vector(word)) {
        *transfer = (struct transfer){
            .size = opc >= 2 ? 16 : 1U << size, .loads = opc & 1, .is_vector = true};
        return opc < 2 || size == 0;
    }
    *transfer = (struct transfer){
        .size = 1U << size,
        .loads = opc != 0,
        .is_prefetch = size == 3 && opc == 2,
    };
    return opc != 3 || size < 2;
}

static bool decode_register_offset(uint32_t word, struct ls_instruction *instruction,
                                   struct transfer transfer)
{
    int32_t scale = ls_a64_bit(word, 12) ? (int32_t)transfer.size : 1;
    transfer_at(word, instruction, transfer,
                ls_a64_indexed(ls_a64_or_sp(word, LS_A64_RN), ls_a64_or_zero(word, LS_A64_RM),
                               scale, ls_a64_extension(word)));
    return ls_a64_bit(word, 14);
}

/* ldraa and ldrab. The base holds a signature in its top bits, so no sum gives the address. */
static bool decode_authenticated(uint32_t word, struct ls_instruction *instruction)
{
    int64_t offset = (ls_a64_signed(word, 22, 1) * 512 + ls_a64_bits(word, 12, 9)) * 8;
    transfer_at_offset(word, instruction, (struct transfer){.size = 8, .loads = true}, offset,
                       OFFSET);
    instruction->operands[0].opaque = true;
    if (ls_a64_bit(word, 11))
        ls_a64_write(instruction, ls_a64_or_sp(word, LS_A64_RN));
    return ls_a64_bits(word, 30, 2) == 3 && !is_vector(word);
}

static bool decode_single(uint32_t word, struct ls_instruction *instruction)
{
    enum {
        UNSCALED = 0,
        UNPRIVILEGED = 2,
        ATOMIC = 0,
        REGISTER_OFFSET = 2
    };
    unsigned form = ls_a64_bits(word, 10, 2);
    struct transfer transfer;
    bool is_valid = read_transfer(word, &transfer);
    if (ls_a64_bit(word, 24)) {
        int64_t offset = (int64_t)ls_bits(word, 10, 12) * transfer.size;
        transfer_at_offset(word, instruction, transfer, offset, OFFSET);
        return is_valid;
    }
    if (!ls_a64_bit(word, 21)) {
        transfer_at_offset(word, instruction, transfer, ls_a64_signed(word, 12, 9),
                           indexings[form]);
        return is_valid && (form == UNSCALED || !transfer.is_prefetch) &&
               (form != UNPRIVILEGED || !transfer.is_vector);
    }
    if (form == REGISTER_OFFSET)
        return is_valid && decode_register_offset(word, instruction, transfer);
    if (form == ATOMIC)
        return !is_vector(word) && ls_a64_atomic(word, instruction);
    return decode_authenticated(word, instruction);
}

static bool decode_pair(uint32_t word, struct ls_instruction *instruction)
{
    unsigned opc = ls_a64_bits(word, 30, 2);
    unsigned form = ls_a64_bits(word, 23, 2);
    bool loads = ls_a64_bit(word, 22);
    bool is_ldpsw_or_stgp = opc == 1 && !is_vector(word);
    bool is_stgp = is_ldpsw_or_stgp && !loads;
    struct transfer transfer = {
        .size = is_stgp ? 8 : 4U << (is_vector(word) ? opc : opc / 2),
        .loads = loads,
        .is_vector = is_vector(word),
        .second = LS_A64_RT2,
    };
    int64_t offset = ls_a64_signed(word, 15, 7) * (is_stgp ? TAG_GRANULE : transfer.size);
    transfer_at_offset(word, instruction, transfer, offset, indexings[form]);
    return opc != 3 && (form != 0 || !is_ldpsw_or_stgp);
}

static bool decode_literal(uint32_t word, struct ls_instruction *instruction)
{
    unsigned opc = ls_a64_bits(word, 30, 2);
    struct transfer transfer = {
        .size = 4U << (is_vector(word) ? opc : opc & 1),
        .loads = true,
        .is_vector = is_vector(word),
        .is_prefetch = opc == 3,
    };
    uint64_t address = instruction->address + (uint64_t)ls_a64_signed(word, 5, 19) * 4;
    transfer_at(word, instruction, transfer, ls_a64_from_pc(address));
    return opc != 3 || !is_vector(word);
}

/* An access to tags counts as one to the bytes that they cover. The CPU sets the bulk width. */
static bool decode_tags(uint32_t word, struct ls_instruction *instruction)
{
    enum {
        LDG = 1
    };
    unsigned opc = ls_a64_bits(word, 22, 2);
    unsigned form = ls_a64_bits(word, 10, 2);
    bool is_bulk = form == 0 && opc != LDG;
    unsigned granules = opc >= 2 ? 2 : 1;
    struct transfer transfer = {
        .size = is_bulk ? 0 : granules * TAG_GRANULE,
        .loads = form == 0 && opc & 1,
    };
    int64_t offset = ls_a64_signed(word, 12, 9) * TAG_GRANULE;
    transfer_at_offset(word, instruction, transfer, offset, indexings[form]);
    return !is_bulk || offset == 0;
}

/* cpy and set. Each CPU chooses whether their registers point at the block's start or its end. */
static bool decode_block(uint32_t word, struct ls_instruction *instruction)
{
    bool copies = ls_a64_bits(word, 22, 2) != 3;
    if (copies) {
        uint8_t source = ls_a64_or_zero(word, LS_A64_RS);
        ls_a64_access(instruction, ls_a64_sum(source, 0), 0, true)->opaque = true;
        ls_a64_write(instruction, source);
    }
    uint8_t destination = ls_a64_or_zero(word, LS_A64_RD);
    ls_a64_access(instruction, ls_a64_sum(destination, 0), 0, false)->opaque = true;
    ls_a64_write(instruction, destination);
    ls_a64_write(instruction, ls_a64_or_zero(word, LS_A64_RN));
    return ls_a64_bits(word, 30, 2) == 0 && (copies || ls_a64_bits(word, 14, 2) != 3);
}

/* ldiapp and stilp, and ldapr and stlr with write-back: they pop and push. */
static bool decode_ordered_stack(uint32_t word, struct ls_instruction *instruction)
{
    bool is_pair = !ls_a64_bit(word, 23);
    struct transfer transfer = {
        .size = 1U << ls_a64_bits(word, 30, 2),
        .loads = ls_a64_bit(word, 22),
        .second = is_pair ? LS_A64_RS : 0,
    };
    int64_t width = (int64_t)transfer.size * (is_pair ? 2 : 1);
    if (ls_a64_bit(word, 12))
        transfer_at_offset(word, instruction, transfer, 0, OFFSET);
    else if (transfer.loads)
        transfer_at_offset(word, instruction, transfer, width, POST_INDEX);
    else
        transfer_at_offset(word, instruction, transfer, -width, PRE_INDEX);
    return transfer.size >= 4 && !(word & (is_pair ? 0xe000 : 0x1ff000));
}

/* ldapur and stlur. */
static bool decode_ordered_unscaled(uint32_t word, struct ls_instruction *instruction)
{
    struct transfer transfer;
    if (!read_transfer(word, &transfer) || transfer.is_prefetch)
        return false;
    transfer_at_offset(word, instruction, transfer, ls_a64_signed(word, 12, 9), OFFSET);
    return true;
}

static const struct {
    uint32_t mask;
    uint32_t value;
    bool (*decode)(uint32_t word, struct ls_instruction *instruction);
} classes[] = {
    {0x38000000, 0x38000000, decode_single},
    {0x38000000, 0x28000000, decode_pair},
    {0x3b000000, 0x18000000, decode_literal},
    {0x3f000000, 0x08000000, ls_a64_exclusive_or_ordered},
    {0xbe000000, 0x0c000000, ls_a64_structure},
    {0x3f200c00, 0x19000000, decode_ordered_unscaled},
    {0x3f200c00, 0x1d000800, decode_ordered_unscaled},
    {0x3f200c00, 0x19000800, decode_ordered_stack},
    {0x3b200c00, 0x19000400, decode_block},
    {0xff200000, 0xd9200000, decode_tags},
    {0xff200c00, 0x19200000, ls_a64_atomic_pair},
};

bool ls_a64_load_store(uint32_t word, struct ls_instruction *instruction)
{
    for (size_t i = 0; i < LS_COUNT(classes); i++) {
        if ((word & classes[i].mask) == classes[i].value)
            return classes[i].decode(word, instruction);
    }
    return false;
}
