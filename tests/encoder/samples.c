#include "samples.h"

#include "binary.h"
#include "container.h"
#include "data_source.h"
#include "events.h"

enum {
    FILLER = 0x5a, /* not zero, so that a reader that loses its place shows it */
    REGISTERS_64_BIT = 2,
};

static void put_filler(struct ls_text *out, uint64_t words)
{
    ls_text_repeat(out, FILLER, (ptrdiff_t)words * 8);
}

static void put_if(struct ls_text *out, uint64_t condition, uint64_t value)
{
    if (condition)
        put64(out, value);
}

static void put_pair_if(struct ls_text *out, uint64_t condition, uint32_t first, uint32_t second)
{
    if (condition) {
        put32(out, first);
        put32(out, second);
    }
}

static void put_read(struct ls_text *out, const struct event *event, const struct sample *sample)
{
    uint64_t format = event->read_format;
    const uint64_t *values = sample->counts.count ? sample->counts.items : &sample->count;
    size_t members = format & LS_READ_GROUP ? LS_MAX(sample->counts.count, 1) : 1;
    put64(out, format & LS_READ_GROUP ? members : values[0]);
    put_if(out, format & LS_READ_TIME_ENABLED, sample->origin.time);
    put_if(out, format & LS_READ_TIME_RUNNING, sample->origin.time);
    for (size_t i = 0; i < members; i++) {
        put_if(out, format & LS_READ_GROUP, values[i]);
        put_if(out, format & LS_READ_ID, event->id + i);
        put_if(out, format & LS_READ_LOST, 0);
    }
}

static void put_raw(struct ls_text *out, const struct ls_text *raw)
{
    size_t size = round_up(raw->length + 4, 8) - 4;
    put32(out, size);
    ls_text_bytes(out, raw->bytes, raw->length);
    put_zeros(out, size - raw->length);
}

static void put_registers(struct ls_text *out, uint64_t mask, const struct sample *sample)
{
    put64(out, mask ? REGISTERS_64_BIT : 0);
    for (size_t i = 0; i < (size_t)__builtin_popcountll(mask); i++)
        if (i < sample->registers.count)
            put64(out, sample->registers.items[i]);
        else
            put_filler(out, 1);
}

/* The fields of varying size between the period and the weight. */
static void put_lists(struct ls_text *out, const struct event *event, const struct sample *sample)
{
    uint64_t type = event->sample_type;
    if (type & LS_SAMPLE_READ)
        put_read(out, event, sample);
    if (type & LS_SAMPLE_CALLCHAIN) {
        put64(out, sample->chain_length);
        for (size_t i = 0; i < sample->chain_length; i++)
            put64(out, sample->chain[i]);
    }
    if (type & LS_SAMPLE_RAW)
        put_raw(out, &sample->raw);
    if (type & LS_SAMPLE_BRANCH_STACK) {
        put64(out, sample->branches);
        put_if(out, event->branch_type & LS_BRANCH_HW_INDEX, 0);
        put_filler(out, sample->branches * (event->branch_type & LS_BRANCH_COUNTERS ? 4 : 3));
    }
    if (type & LS_SAMPLE_REGS_USER)
        put_registers(out, event->regs_user, sample);
    if (type & LS_SAMPLE_STACK_USER) {
        put64(out, sample->stack_bytes);
        put_filler(out, sample->stack_bytes / 8);
        put_if(out, sample->stack_bytes, sample->stack_bytes);
    }
}

void put_sample(struct encoder *encoder, const struct event *event, const struct sample *sample)
{
    struct ls_text *out = &encoder->data;
    uint64_t type = event->sample_type;
    size_t start = begin_record(out, LS_RECORD_SAMPLE, sample->misc);
    put_if(out, type & LS_SAMPLE_IDENTIFIER, event->id);
    put_if(out, type & LS_SAMPLE_IP, sample->ip);
    put_pair_if(out, type & LS_SAMPLE_TID, sample->origin.pid, sample->origin.tid);
    put_if(out, type & LS_SAMPLE_TIME, sample->origin.time);
    put_if(out, type & LS_SAMPLE_ADDR, sample->addr);
    put_if(out, type & LS_SAMPLE_ID, event->id);
    put_if(out, type & LS_SAMPLE_STREAM_ID, event->id);
    put_pair_if(out, type & LS_SAMPLE_CPU, sample->origin.cpu, 0);
    put_if(out, type & LS_SAMPLE_PERIOD, sample->period);
    put_lists(out, event, sample);
    put_if(out, type & LS_SAMPLE_WEIGHT, sample->weight);
    put_if(out, type & LS_SAMPLE_WEIGHT_STRUCT,
           (uint32_t)sample->weight | sample->instruction_latency << 32 |
               sample->third_weight << 48);
    put_if(out, type & LS_SAMPLE_DATA_SRC, sample->data_src);
    put_if(out, type & LS_SAMPLE_TRANSACTION, sample->transaction);
    if (type & LS_SAMPLE_REGS_INTR)
        put_registers(out, event->regs_intr, sample);
    put_if(out, type & LS_SAMPLE_PHYS_ADDR, sample->phys_addr);
    put_if(out, type & LS_SAMPLE_CGROUP, 1);
    put_if(out, type & LS_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
    put_if(out, type & LS_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
    if (type & LS_SAMPLE_AUX) {
        put64(out, sample->aux_bytes);
        put_filler(out, sample->aux_bytes / 8);
    }
    end_record(out, start);
}

/* `chain` gives the entries as they are; `callers` gets the markers and the sample's own ip. */
static size_t line_chain(struct encoder *encoder, struct line *line, uint64_t ip, uint64_t *chain)
{
    const char *exact = line_text(line, "chain", nullptr);
    const char *list = exact ? exact : line_text(line, "callers", "");
    size_t length = 0;
    if (!exact) {
        chain[length++] = ip >> 63 ? LS_CONTEXT_KERNEL : LS_CONTEXT_USER;
        chain[length++] = ip;
    }
    for (const char *item; (item = next_item(line, &list));) {
        if (length + 2 > MAX_CHAIN)
            fail(line, "a call chain has at most %d entries", MAX_CHAIN);
        uint64_t address = parse_address(encoder, line, item);
        if (!exact && chain[length - 1] >> 63 && !(address >> 63))
            chain[length++] = LS_CONTEXT_USER;
        chain[length++] = address;
    }
    return length;
}

/* The raw part of an IBS sample: a word of capabilities, then the registers. */
static void line_ibs(struct encoder *encoder, struct line *line, struct ls_text *raw)
{
    const char *list = line_text(line, "ibs", nullptr);
    for (const char *item; (item = next_item(line, &list));)
        put(raw, parse_address(encoder, line, item), raw->length ? 8 : 4);
}

void sample_directive(struct encoder *encoder, struct line *line)
{
    static const struct name modes[] = {
        {"kernel", LS_MODE_KERNEL},         {"user", LS_MODE_USER},
        {"hypervisor", LS_MODE_HYPERVISOR}, {"guest-kernel", LS_MODE_GUEST_KERNEL},
        {"guest-user", LS_MODE_GUEST_USER}, {},
    };
    const struct event *event = line_event(encoder, line);
    uint64_t chain[MAX_CHAIN];
    struct sample sample = {
        .origin = line_origin(encoder, line),
        .ip = line_address(encoder, line, "ip", 0x401000),
        .addr = line_address(encoder, line, "addr", 0),
        .phys_addr = line_number(line, "phys", 0),
        .period = line_number(line, "period", event->period),
        .data_src = parse_data_source(line, line_text(line, "src", "load,l1,hit")),
        .data_page_size = line_number(line, "data_page_size", PAGE_BYTES),
        .code_page_size = line_number(line, "code_page_size", PAGE_BYTES),
        .weight = line_number(line, "weight", 0),
        .instruction_latency = line_within(line, "ins_lat", 0, 0, UINT16_MAX),
        .third_weight = line_within(line, "weight3", 0, 0, UINT16_MAX),
        .transaction = line_number(line, "transaction", 0),
        .chain = chain,
        .branches = line_within(line, "branches", 2, 0, 1024),
        .stack_bytes = round_up(line_within(line, "stack", 16, 0, UINT16_MAX), 8),
        .aux_bytes = round_up(line_within(line, "aux", 8, 0, UINT16_MAX), 8),
    };
    sample.misc = (unsigned)line_names(line, "mode", modes, sample.ip >> 63 ? "kernel" : "user");
    sample.misc |= line_number(line, "exact", 1) ? LS_MISC_EXACT_IP : 0;
    sample.chain_length = line_chain(encoder, line, sample.ip, chain);
    line_hex(line, "raw", &sample.raw);
    line_ibs(encoder, line, &sample.raw);
    const char *counts = line_text(line, "counts", "");
    for (const char *item; (item = next_item(line, &counts));)
        NEED(LS_PUSH(&sample.counts, parse_number(line, item)));
    const char *registers = line_text(line, "regs", "");
    for (const char *item; (item = next_item(line, &registers));)
        NEED(LS_PUSH(&sample.registers, parse_address(encoder, line, item)));

    uint64_t stride = line_number(line, "stride", 0);
    uint64_t step = line_number(line, "step", TICK);
    uint64_t *count = &encoder->events.items[event - encoder->events.items].count;
    for (uint64_t left = line_number(line, "repeat", 1); left; left--) {
        sample.count = *count += sample.period;
        put_sample(encoder, event, &sample);
        encoder->clock = sample.origin.time;
        sample.origin.time += step;
        sample.addr += stride;
        sample.phys_addr += sample.phys_addr ? stride : 0;
    }
    ls_text_free(&sample.raw);
    ls_vector_free(&sample.counts);
    ls_vector_free(&sample.registers);
}
