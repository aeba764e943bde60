#include "capture/description.h"

#include "capture/bpf.h"
#include "capture/features.h"

#include <sys/stat.h>

enum {
    FIRST_NAMED_DOMAINS = 17, /* a version of /proc/schedstat */
};

static struct ls_error *read_pmu_capabilities(struct ls_description *description,
                                              struct ls_cursor *cursor)
{
    for (uint32_t left = ls_cursor_u32(cursor); left && !cursor->overrun; left--) {
        struct ls_pmu_capabilities entry;
        LS_TRY(ls_feature_strings(cursor, 2, &description->arena, &entry.pairs));
        LS_NEED(entry.pmu = ls_feature_string(cursor, &description->arena));
        LS_NEED(LS_PUSH(&description->pmu_capabilities, entry));
    }
    return nullptr;
}

static struct ls_error *read_domains(struct ls_description *description, struct ls_cursor *cursor)
{
    struct ls_arena *arena = &description->arena;
    description->schedstat_version = ls_cursor_u32(cursor);
    description->most_domains = ls_cursor_u32(cursor);
    while (ls_cursor_left(cursor) >= 2 * sizeof(uint32_t)) {
        struct ls_scheduler_domain domain = {.cpu = ls_cursor_u32(cursor)};
        domain.count = ls_feature_count(cursor, 3 * sizeof(uint32_t));
        for (; domain.place < domain.count; domain.place++) {
            domain.id = ls_cursor_u32(cursor);
            if (description->schedstat_version >= FIRST_NAMED_DOMAINS)
                LS_NEED(domain.name = ls_feature_string(cursor, arena));
            LS_NEED(domain.cpu_mask = ls_feature_string(cursor, arena));
            LS_NEED(domain.cpu_list = ls_feature_string(cursor, arena));
            LS_NEED(LS_PUSH(&description->domains, domain));
        }
    }
    return nullptr;
}

static void read_numbers(struct ls_description *description, enum ls_feature feature,
                         struct ls_cursor *cursor)
{
    switch (feature) {
    case LS_FEATURE_TOTAL_MEM:
        description->total_memory_kb = ls_cursor_u64(cursor);
        break;
    case LS_FEATURE_SAMPLE_TIME:
        description->first_sample_time = ls_cursor_u64(cursor);
        description->last_sample_time = ls_cursor_u64(cursor);
        break;
    case LS_FEATURE_CLOCKID:
        description->clock_resolution = ls_cursor_u64(cursor);
        break;
    case LS_FEATURE_CLOCK_DATA:
        ls_cursor_u32(cursor); /* version */
        description->clock = ls_cursor_u32(cursor);
        description->reference_wall_time = ls_cursor_u64(cursor);
        description->reference_clock_time = ls_cursor_u64(cursor);
        break;
    case LS_FEATURE_DIR_FORMAT:
        description->directory_version = ls_cursor_u64(cursor);
        break;
    case LS_FEATURE_COMPRESSED:
        ls_cursor_u32(cursor); /* version */
        description->compression_type = ls_cursor_u32(cursor);
        description->compression_level = ls_cursor_u32(cursor);
        description->compression_ratio = ls_cursor_u32(cursor);
        break;
    case LS_FEATURE_E_MACHINE:
        description->elf_machine = ls_cursor_u32(cursor);
        description->elf_flags = ls_cursor_u32(cursor);
        break;
    default:
        break;
    }
}

static struct ls_error *read_feature(struct ls_description *description, enum ls_feature feature,
                                     struct ls_cursor *cursor)
{
    switch (feature) {
    case LS_FEATURE_CMDLINE:
        return ls_feature_strings(cursor, 1, &description->arena, &description->command);
    case LS_FEATURE_HYBRID_TOPOLOGY:
        return ls_feature_strings(cursor, 2, &description->arena, &description->hybrid_cpus);
    case LS_FEATURE_CPU_PMU_CAPS:
        return ls_feature_strings(cursor, 2, &description->arena, &description->cpu_capabilities);
    case LS_FEATURE_PMU_CAPS:
        return read_pmu_capabilities(description, cursor);
    case LS_FEATURE_CPU_DOMAIN_INFO:
        return read_domains(description, cursor);
    case LS_FEATURE_BPF_BTF:
        return ls_btfs_read(description, cursor);
    case LS_FEATURE_BPF_PROG_INFO:
        return ls_bpf_programs_read(description, cursor);
    default:
        read_numbers(description, feature, cursor);
        return nullptr;
    }
}

struct ls_error *ls_description_read(const struct ls_capture *capture,
                                     struct ls_description *description)
{
    struct stat status;
    if (fstat(capture->input.files.items[0].fd, &status))
        return ls_fail_errno("cannot read %s", capture->input.name);
    description->modified = status.st_mtime;

    /* Downwards, so that BPF types come before BPF programs. */
    for (enum ls_feature feature = LS_FEATURE_CLN_SIZE; feature; feature--) {
        struct ls_cursor cursor = capture->features[feature];
        if (!cursor.at)
            continue;
        LS_TRY(read_feature(description, feature, &cursor));
        description->sound |= cursor.overrun ? 0 : LS_BIT(feature);
    }
    return nullptr;
}

void ls_description_free(struct ls_description *description)
{
    ls_vector_free(&description->pmu_capabilities);
    ls_vector_free(&description->domains);
    ls_vector_free(&description->bpf_functions);
    ls_vector_free(&description->btfs);
    ls_vector_free(&description->btf_names);
    ls_arena_free(&description->arena);
}
