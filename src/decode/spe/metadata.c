#include "decode/spe/metadata.h"

enum {
    WORD = sizeof(uint64_t),
    VERSION_1_WORDS = 2,
    HEADER_WORDS = 4,
    LEAST_CPU_WORDS = 4, /* up to the MIDR; older writers stop short of the event filter */
};

struct cpu_entry {
    uint64_t cpu;
    struct ls_spe_core core;
};

static struct cpu_entry read_cpu(struct ls_cursor words)
{
    struct cpu_entry entry;
    ls_cursor_take(&words, WORD); /* a magic number */
    entry.cpu = ls_cursor_u64(&words);
    ls_cursor_take(&words, WORD); /* the number of words that follow */
    entry.core.midr = ls_cursor_u64(&words);
    ls_cursor_take_array(&words, 2, WORD); /* the PMU's type and its least interval */
    entry.core.reports_snoop = ls_cursor_u64(&words) & LS_SPE_SNOOPED;
    return entry;
}

static struct ls_error *read_cpus(struct ls_cursor words, uint64_t count,
                                  struct ls_spe_metadata *metadata)
{
    uint64_t size = ls_cursor_left(&words) / WORD / count * WORD;
    for (uint64_t i = 0; i < count; i++) {
        struct cpu_entry entry = read_cpu(ls_cursor_slice(&words, size));
        if (i == 0)
            metadata->roaming = entry.core;
        else if (entry.core.midr != metadata->roaming.midr)
            metadata->roaming = (struct ls_spe_core){};
        if (ls_hash_find(&metadata->cpus, &entry.cpu))
            continue;
        struct cpu_entry *stored = ls_hash_put(&metadata->cpus, &entry.cpu);
        LS_NEED(stored);
        *stored = entry;
    }
    return nullptr;
}

static struct ls_error *describe_raw(const struct ls_capture *capture,
                                     struct ls_spe_metadata *metadata)
{
    metadata->pmu_type = capture->events.items[0].attr.type;
    return capture->cpu_model ? ls_spe_midr_parse(capture->cpu_model, &metadata->roaming.midr)
                              : nullptr;
}

struct ls_error *ls_spe_metadata_read(const struct ls_capture *capture,
                                      struct ls_spe_metadata *metadata)
{
    *metadata = (struct ls_spe_metadata){.cpus = ls_hash_of(WORD, sizeof(struct cpu_entry))};
    if (capture->raw)
        return describe_raw(capture, metadata);
    struct ls_cursor words = capture->auxtrace_info;
    if (ls_cursor_left(&words) == (size_t)VERSION_1_WORDS * WORD) {
        metadata->pmu_type = (uint32_t)ls_cursor_u64(&words);
        metadata->unlisted.midr = strtoull(capture->machine.cpuid, nullptr, 16);
        metadata->roaming = metadata->unlisted;
        return nullptr;
    }

    ls_cursor_take(&words, WORD); /* the version */
    uint64_t header_words = ls_cursor_u64(&words);
    metadata->pmu_type = (uint32_t)ls_cursor_u64(&words);
    uint64_t count = ls_cursor_u64(&words);
    ls_cursor_take_array(&words, header_words - HEADER_WORDS, WORD);
    if (words.overrun || !count || count > ls_cursor_left(&words) / WORD / LEAST_CPU_WORDS)
        return ls_fail(LS_ERROR_INPUT, "%s: the Arm SPE metadata is damaged", capture->path);
    return read_cpus(words, count, metadata);
}

void ls_spe_metadata_free(struct ls_spe_metadata *metadata)
{
    ls_hash_free(&metadata->cpus);
}

struct ls_spe_core ls_spe_core_of(const struct ls_spe_metadata *metadata, int32_t cpu)
{
    if (cpu < 0)
        return metadata->roaming;
    const struct cpu_entry *entry = ls_hash_find(&metadata->cpus, &(uint64_t){cpu});
    return entry ? entry->core : metadata->unlisted;
}
