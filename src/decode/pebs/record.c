#include "decode/pebs/record.h"

#include "base/cursor.h"
#include "decode/transaction.h"

/* Places and sizes are in 64-bit words. */
enum {
    WORD = sizeof(uint64_t),

    FIXED_IP = 1,
    FIXED_AX = 2,
    FIXED_MEMORY = 19, /* after the registers and the overflow status */
    FIXED_EVENTING_IP = 22,
    FIXED_TUNING = 23,
    FIXED_TSC = 24,

    BASIC_IP = 1,
    BASIC_TSC = 3,
    BASIC_WORDS = 4,

    MEMORY_ADDRESS = 0,
    MEMORY_SOURCE = 1,
    MEMORY_LATENCY = 2,
    MEMORY_TUNING = 3,
    MEMORY_WORDS = 4,

    REGISTERS_AX = 2,
    REGISTERS_WORDS = 18,
    XMM_WORDS = 32,
    BRANCH_WORDS = 3,
};

/* An adaptive record's groups, in their order. */
enum {
    HAS_MEMORY = 1 << 0,
    HAS_REGISTERS = 1 << 1,
    HAS_XMM = 1 << 2,
    HAS_BRANCHES = 1 << 3,
    HAS_COUNTERS = 1 << 4 | 1 << 5,
};

static uint64_t word_at(const uint8_t *bytes, size_t index)
{
    return ls_load64(bytes + index * WORD, false);
}

static size_t adaptive_size(uint64_t header)
{
    size_t words = BASIC_WORDS + (header & HAS_MEMORY ? MEMORY_WORDS : 0) +
                   (header & HAS_REGISTERS ? REGISTERS_WORDS : 0) +
                   (header & HAS_XMM ? XMM_WORDS : 0) +
                   (header & HAS_BRANCHES ? (ls_bits(header, 24, 8) + 1) * BRANCH_WORDS : 0);
    size_t size = header >> 48;
    bool fits = header & HAS_COUNTERS ? size > words * WORD : size == words * WORD;
    return fits && size % WORD == 0 ? size : 0;
}

size_t ls_pebs_record_size(enum ls_raw_format format, const uint8_t *bytes)
{
    static const size_t words[LS_RAW_FORMATS] = {
        [LS_RAW_PEBS1] = FIXED_EVENTING_IP,
        [LS_RAW_PEBS2] = FIXED_TSC,
        [LS_RAW_PEBS3] = FIXED_TSC + 1,
    };
    uint64_t first = word_at(bytes, 0);
    if (format == LS_RAW_PEBS_ADAPTIVE)
        return adaptive_size(first);
    return first >> 32 ? 0 : words[format] * WORD; /* RFLAGS, whose high half is always 0 */
}

static void read_memory(struct ls_pebs_record *record, const uint8_t *group)
{
    record->address = word_at(group, MEMORY_ADDRESS);
    record->source = word_at(group, MEMORY_SOURCE);
    record->latency = word_at(group, MEMORY_LATENCY);
}

/* After XABORT, bit 0 of AX is set and bits 24 to 31 hold the program's code. */
static void read_tuning(struct ls_pebs_record *record, uint64_t tuning, uint64_t ax)
{
    record->abort_cost = (uint32_t)tuning;
    record->transaction = ls_bits(tuning, 32, 8);
    if (record->transaction & LS_TRANSACTION_EXPLICIT && ax & 1)
        record->transaction |= ls_bits(ax, 24, 8) << LS_TRANSACTION_CODE_SHIFT;
}

static struct ls_pebs_record read_fixed(enum ls_raw_format format, const uint8_t *bytes)
{
    struct ls_pebs_record record = {.ip = word_at(bytes, FIXED_IP)};
    read_memory(&record, bytes + (size_t)FIXED_MEMORY * WORD);
    if (format == LS_RAW_PEBS1)
        return record;
    record.ip = word_at(bytes, FIXED_EVENTING_IP);
    read_tuning(&record, word_at(bytes, FIXED_TUNING), word_at(bytes, FIXED_AX));
    record.weight_is_abort = record.abort_cost;
    if (format == LS_RAW_PEBS3)
        record.tsc = word_at(bytes, FIXED_TSC);
    return record;
}

static struct ls_pebs_record read_adaptive(const struct ls_intel_core *core, const uint8_t *bytes)
{
    uint64_t header = word_at(bytes, 0);
    struct ls_pebs_record record = {.ip = word_at(bytes, BASIC_IP),
                                    .tsc = word_at(bytes, BASIC_TSC)};
    if (!core || core->traits & LS_INTEL_RETIRE_LATENCY)
        record.retire_latency = (uint16_t)(header >> 32);
    if (!(header & HAS_MEMORY))
        return record;

    const uint8_t *group = bytes + (size_t)BASIC_WORDS * WORD;
    read_memory(&record, group);
    /* No load takes 2^32 cycles, so a word that large is two latencies. */
    if (record.latency >> 32 || (core && core->traits & LS_INTEL_SPLIT_LATENCY)) {
        record.instruction_latency = (uint16_t)record.latency;
        record.latency = ls_bits(record.latency, 32, 16);
    }
    uint64_t ax = header & HAS_REGISTERS ? word_at(group, MEMORY_WORDS + REGISTERS_AX) : 0;
    read_tuning(&record, word_at(group, MEMORY_TUNING), ax);
    record.weight_is_abort = record.abort_cost && !record.latency;
    return record;
}

struct ls_pebs_record ls_pebs_record_read(enum ls_raw_format format,
                                          const struct ls_intel_core *core, const uint8_t *bytes)
{
    return format == LS_RAW_PEBS_ADAPTIVE ? read_adaptive(core, bytes) : read_fixed(format, bytes);
}
