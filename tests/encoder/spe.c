#include "spe.h"

#include "binary.h"
#include "container.h"
#include "events.h"
#include "machine.h"
#include "scenario.h"

enum {
    PMU_TYPE = 8,
};

static const struct name operations[] = {
    {"other", SPE_OTHER}, {"load", SPE_LOAD}, {"store", SPE_STORE}, {"branch", SPE_BRANCH},
    {"simd", 0x04},       {"atomic", 0x06},   {"exclusive", 0x0a},  {"sve", 0x08},
    {"sme", 0x88},        {"conditional", 1}, {"indirect", 2},      {},
};

static const struct name events[] = {
    {"exception", 1},
    {"retired", SPE_RETIRED},
    {"l1d-access", SPE_L1_ACCESS},
    {"l1d-miss", SPE_L1_MISS},
    {"tlb-access", SPE_TLB_ACCESS},
    {"tlb-miss", SPE_TLB_MISS},
    {"not-taken", 1 << 6},
    {"mispredicted", 1 << 7},
    {"llc-access", SPE_LLC_ACCESS},
    {"llc-miss", SPE_LLC_MISS},
    {"remote", SPE_REMOTE},
    {"misaligned", 1 << 11},
    {"l2d-access", 1 << 19},
    {"l2d-miss", 1 << 20},
    {"modified", 1 << 21},
    {"recently-fetched", 1 << 22},
    {"snooped", 1 << 23},
    {},
};

/* The values of Neoverse and Cortex cores. */
static const struct name sources[] = {
    {"l1", 0x0},
    {"l2", 0x8},
    {"peer-core", 0x9},
    {"local-cluster", 0xa},
    {"system-cache", 0xb},
    {"peer-cluster", 0xc},
    {"remote", 0xd},
    {"dram", 0xe},
    {},
};

static void put_time_conversion(struct encoder *encoder, struct line *line)
{
    struct ls_text *out = &encoder->data;
    size_t start = begin_record(out, LS_RECORD_TIME_CONV, 0);
    put64(out, encoder->spe.time_shift);
    put64(out, encoder->spe.time_mult);
    put64(out, encoder->spe.time_zero);
    if (!line_flag(line, "old_time_conv")) {
        uint64_t mask = line_number(line, "time_mask", 0);
        put64(out, line_number(line, "time_cycles", 0));
        put64(out, mask);
        put(out, 1, 1);         /* time_zero is valid */
        put(out, mask != 0, 1); /* the counter is short */
        put_zeros(out, 6);
    }
    end_record(out, start);
}

static void put_words(struct ls_text *out, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put64(out, words[i]);
}

static void put_metadata(struct encoder *encoder, struct line *line, uint64_t midr)
{
    const struct machine *machine = &encoder->machine;
    struct ls_text *out = &encoder->data;
    size_t start = begin_record(out, LS_RECORD_AUXTRACE_INFO, 0);
    put32(out, LS_AUXTRACE_ARM_SPE);
    put32(out, 0);
    uint64_t filter = line_names(line, "filter", events, "");
    uint64_t version = line_number(line, "version", 2);
    if (version == 1) {
        put_words(out, (uint64_t[]){PMU_TYPE, !encoder->spe.per_thread}, 2);
    } else {
        const uint64_t magic = UINT64_C(0x1010101010101010), interval = 1024;
        put_words(out, (uint64_t[]){version, 4, PMU_TYPE, machine->cpu_count}, 4);
        for (uint32_t i = 0; i < machine->cpu_count; i++) {
            const struct cpu *cpu = &machine->cpus[i];
            put_words(out, (uint64_t[]){magic, i, 4, cpu->midr ?: midr, PMU_TYPE, interval}, 6);
            put64(out, cpu->event_filter ?: filter);
        }
    }
    end_record(out, start);
}

void spe_directive(struct encoder *encoder, struct line *line)
{
    struct spe *spe = &encoder->spe;
    if (spe->enabled)
        fail(line, "'spe' comes only once");
    *spe = (struct spe){
        .enabled = true,
        .per_thread = line_flag(line, "per_thread"),
        .timeless = line_flag(line, "timeless"),
        .buffer_size = line_number(line, "buffer", UINT64_MAX),
        .time_shift = line_within(line, "time_shift", 0, 0, 63),
        .time_mult = line_within(line, "time_mult", 1, 1, UINT32_MAX),
        .time_zero = line_number(line, "time_zero", 0),
    };
    uint64_t midr = line_names(line, "midr", cores, "neoverse-n1");
    if (!*encoder->machine.cpuid) {
        encoder->machine.cpuid = ls_arena_printf(&encoder->arena, "0x%016jx", (uintmax_t)midr);
        NEED(encoder->machine.cpuid);
    }
    const char *fields = line_text(line, "fields", "identifier,ip,tid,time,cpu,data_src,phys_addr");
    run(encoder, line,
        "event name=arm_spe_0// pmu=arm_spe_0 type=%d config=%d fields=%s without=%s%s flags=%s "
        "period=%s",
        PMU_TYPE, !spe->timeless, fields, spe->timeless ? "time," : "",
        spe->per_thread ? "cpu" : "", line_text(line, "flags", "sample_id_all,mmap_data"),
        line_text(line, "period", "1"));
    if (!line_flag(line, "no_time_conv"))
        put_time_conversion(encoder, line);
    put_metadata(encoder, line, midr);
}

static struct stream *find_stream(struct spe *spe, struct origin origin)
{
    if (!spe->enabled)
        fail(nullptr, "SPE data needs an 'spe' line before it");
    size_t index = origin.cpu;
    if (spe->per_thread) {
        for (index = 0; index < spe->streams.count; index++)
            if (spe->streams.items[index].last.tid == origin.tid)
                break;
    } else if (index >= MAX_CPUS) {
        fail(nullptr, "CPU %zu is out of range", index);
    }
    while (spe->streams.count <= index)
        NEED(LS_PUSH(&spe->streams, (struct stream){}));
    spe->streams.items[index].last = origin;
    return &spe->streams.items[index];
}

/* The kernel's AUX record, then perf's AUXTRACE record with the bytes after it. */
static void flush(struct encoder *encoder, struct stream *stream, uint64_t flags)
{
    struct spe *spe = &encoder->spe;
    struct ls_text *out = &encoder->data;
    size_t size = stream->pending.length;
    if (!size)
        return;
    size_t start = begin_record(out, LS_RECORD_AUX, 0);
    put_words(out, (uint64_t[]){stream->offset, size, flags}, 3);
    put_sample_id(encoder, stream->last);
    end_record(out, start);

    size_t padded = round_up(size, 8);
    start = begin_record(out, LS_RECORD_AUXTRACE, 0);
    put_words(out, (uint64_t[]){padded, stream->offset, stream->last.time}, 3);
    put32(out, stream - spe->streams.items);
    put32(out, spe->per_thread || spe->timeless ? stream->last.tid : NO_ID);
    put32(out, spe->per_thread ? NO_ID : stream->last.cpu);
    put32(out, 0);
    end_record(out, start);
    NEED(LS_PUSH(&spe->index, (struct buffer_place){start, out->length - start}));
    ls_text_bytes(out, stream->pending.bytes, size);
    put_zeros(out, padded - size);
    stream->offset += padded;
    stream->pending.length = 0;
}

void spe_flush_all(struct encoder *encoder)
{
    LS_FOR_EACH(stream, &encoder->spe.streams)
        flush(encoder, stream, 0);
}

void spe_flush_directive(struct encoder *encoder, struct line *line)
{
    uint64_t flags = line_number(line, "aux_flags", 0);
    LS_FOR_EACH(stream, &encoder->spe.streams)
        flush(encoder, stream, flags);
}

void spe_add(struct encoder *encoder, struct origin origin, const struct spe_layout *layout,
             struct spe_record *record)
{
    struct spe *spe = &encoder->spe;
    struct stream *stream = find_stream(spe, origin);
    if (!spe->timeless && !(record->present & 1U << SPE_TIMESTAMP)) {
        unsigned __int128 scaled = (unsigned __int128)(origin.time - spe->time_zero);
        spe_set(record, SPE_TIMESTAMP, (uint64_t)((scaled << spe->time_shift) / spe->time_mult));
    }
    put_spe_record(&stream->pending, layout, record);
    if (stream->pending.length >= spe->buffer_size)
        flush(encoder, stream, 0);
}

void spe_bytes_directive(struct encoder *encoder, struct line *line)
{
    line_hex(line, "hex", &find_stream(&encoder->spe, line_origin(encoder, line))->pending);
}

static void line_addresses(struct encoder *encoder, struct line *line, struct spe_record *record)
{
    static const struct name code[] = {
        {"pc", SPE_PC}, {"target", SPE_TARGET}, {"prev", SPE_PREVIOUS_TARGET}};
    for (size_t i = 0; i < LS_COUNT(code); i++) {
        uint64_t address = line_address(encoder, line, code[i].name, 0x401000);
        uint64_t level = line_within(line, "el", address >> 63, 0, 3);
        if (code[i].value == SPE_PC || line_text(line, code[i].name, nullptr))
            spe_set(record, (enum spe_field)code[i].value, spe_code(address, level));
    }
    if (line_text(line, "va", nullptr))
        spe_set(record, SPE_VIRTUAL, line_address(encoder, line, "va", 0));
    if (line_text(line, "pa", nullptr))
        spe_set(record, SPE_PHYSICAL, line_number(line, "pa", 0) | LS_BIT(63));
}

static struct spe_record line_record(struct encoder *encoder, struct line *line)
{
    static const struct name numbers[] = {
        {"lat", SPE_LATENCY},     {"issue", SPE_ISSUE},  {"xlat", SPE_TRANSLATION},
        {"context", SPE_CONTEXT}, {"ts", SPE_TIMESTAMP},
    };
    struct spe_record record = {};
    line_addresses(encoder, line, &record);
    for (size_t i = 0; i < LS_COUNT(numbers); i++)
        if (line_text(line, numbers[i].name, nullptr))
            spe_set(&record, (enum spe_field)numbers[i].value,
                    line_number(line, numbers[i].name, 0));
    spe_set(&record, SPE_OPERATION, line_names(line, "op", operations, "load"));
    spe_set(&record, SPE_EVENTS,
            line_names(line, "events", events, "retired,l1d-access,tlb-access"));
    if (line_text(line, "source", nullptr))
        spe_set(&record, SPE_SOURCE, line_names(line, "source", sources, ""));
    return record;
}

void spe_record_directive(struct encoder *encoder, struct line *line)
{
    struct origin origin = line_origin(encoder, line);
    struct spe_layout layout = parse_layout(line, line_text(line, "layout", "plain"));
    struct spe_record record = line_record(encoder, line);
    if (!line_flag(line, "no_context") && !(record.present & 1U << SPE_CONTEXT))
        spe_set(&record, SPE_CONTEXT, origin.tid);

    uint64_t stride = line_number(line, "stride", 0);
    uint64_t step = line_number(line, "step", TICK);
    for (uint64_t left = line_number(line, "repeat", 1); left; left--) {
        struct spe_record copy = record;
        spe_add(encoder, origin, &layout, &copy);
        encoder->clock = origin.time;
        origin.time += step;
        record.payloads[SPE_VIRTUAL] += stride;
        record.payloads[SPE_PHYSICAL] += stride;
    }
}
