/* The listing of --header and --header-only. */
#include "base/inert.h"
#include "base/time_units.h"
#include "output/inspect/attr.h"
#include "output/inspect/inspect.h"
#include "output/inspect/topology.h"

#include <inttypes.h>

#define RULE "# ========\n"

enum {
    ZSTD = 1,
};

static void put_string(struct ls_text *text, const char *label, const char *value)
{
    if (*value)
        LS_PUT_LINE(text, "# %s : %s", label, value);
}

static void put_date(struct ls_text *text, bool long_form, time_t seconds)
{
    struct tm local;
    char date[64];
    if (localtime_r(&seconds, &local))
        ls_text_bytes(text, date,
                      strftime(date, sizeof(date), long_form ? "%a %b %e %T %Y" : "%F %T", &local));
}

static void put_seconds(struct ls_text *text, uint64_t time)
{
    ls_text_printf(text, "%" PRIu64 ".%06" PRIu64, time / LS_SECOND,
                   time % LS_SECOND / LS_MICROSECOND);
}

static void put_command(const struct ls_header_view *view)
{
    struct ls_strings words = view->description->command;
    ls_text_put(view->text, "# cmdline : ");
    for (size_t i = 0; i < words.count; i++) {
        for (const char *rest = words.items[i];; rest++) {
            size_t length = strcspn(rest, "'");
            ls_text_printable(view->text, rest, length);
            rest += length;
            if (!*rest)
                break;
            ls_text_put(view->text, "\\'");
        }
        ls_text_char(view->text, ' ');
    }
    ls_text_char(view->text, '\n');
}

static void put_events(const struct ls_header_view *view)
{
    LS_FOR_EACH(event, &view->capture->events) {
        ls_put_inert(view->text, "# event : name = %s, ", event->name);
        for (size_t i = 0; i < event->id_count; i++)
            ls_text_printf(view->text, "%s %" PRIu64, i ? "," : ", id = {", event->ids[i]);
        ls_text_put(view->text, event->id_count ? " }" : "");
        ls_attr_put(view->machine, &event->attr, view->text);
        ls_text_char(view->text, '\n');
    }
}

static void put_pmus(const struct ls_header_view *view)
{
    const char *separator = "# pmu mappings: ";
    LS_FOR_EACH(pmu, &view->machine->pmus) {
        ls_put_inert(view->text, "%s%s = %" PRIu32, separator, pmu->name, pmu->type);
        separator = ", ";
    }
    ls_text_put(view->text, view->machine->pmus.count ? "\n" : "");
}

static void put_groups(const struct ls_header_view *view)
{
    LS_FOR_EACH(leader, &view->capture->events) {
        if (leader->group_size < 2)
            continue;
        bool named = strcmp(leader->group_name, "{anon_group}") != 0;
        ls_put_inert(view->text, "# group: %s", named ? leader->group_name : "");
        for (uint32_t i = 0; i < leader->group_size; i++)
            ls_put_inert(view->text, "%c%s", i ? ',' : '{', leader[i].name);
        ls_text_put(view->text, "}\n");
    }
}

static void put_sample_times(const struct ls_header_view *view)
{
    uint64_t first = view->description->first_sample_time;
    uint64_t last = view->description->last_sample_time;
    ls_text_put(view->text, "# time of first sample : ");
    put_seconds(view->text, first);
    ls_text_put(view->text, "\n# time of last sample : ");
    put_seconds(view->text, last);
    ls_text_printf(view->text, "\n# sample duration : %10.3f ms\n",
                   (double)(last - first) / (double)LS_MILLISECOND);
}

static void put_clock(const struct ls_header_view *view)
{
    static const char *const names[] = {
        [CLOCK_REALTIME] = "realtime",
        [CLOCK_MONOTONIC] = "monotonic",
        [CLOCK_MONOTONIC_RAW] = "monotonic_raw",
        [CLOCK_BOOTTIME] = "boottime",
        [CLOCK_TAI] = "tai",
    };
    uint32_t id = view->description->clock;
    const char *name = id < LS_COUNT(names) && names[id] ? names[id] : "(not found)";
    uint64_t wall = view->description->reference_wall_time;
    uint64_t time = view->description->reference_clock_time;
    ls_text_printf(view->text, "# clockid: %s (%u)\n# reference time: ", name, id);
    put_date(view->text, false, (time_t)(wall / LS_SECOND));
    ls_text_printf(view->text, ".%06" PRIu64 " = ", wall % LS_SECOND / LS_MICROSECOND);
    put_seconds(view->text, wall);
    ls_text_printf(view->text, " (TOD) = %" PRIu64 ".%09" PRIu64 " (%s)\n", time / LS_SECOND,
                   time % LS_SECOND, name);
}

static void put_bpf_programs(const struct ls_header_view *view)
{
    struct ls_text *text = view->text;
    if (!view->description->bpf_functions.count)
        ls_text_put(text, "# bpf_prog_info empty\n");
    LS_FOR_EACH(function, &view->description->bpf_functions) {
        if (!function->place)
            ls_text_printf(text, "# bpf_prog_info %u:%s", function->program,
                           function->count > 1 ? "\n" : "");
        if (function->count > 1)
            ls_text_printf(text, "# \tsub_prog %u:", function->place);
        ls_text_put(text, " bpf_prog_");
        for (int i = 0; i < LS_BPF_TAG_SIZE; i++)
            ls_text_hex(text, function->tag[i], 2, '0');
        if (function->name)
            ls_put_inert(text, "_%s", function->name);
        ls_text_printf(text, " addr 0x%" PRIx64 " size %u\n", function->address, function->size);
    }
}

static void put_btfs(const struct ls_header_view *view)
{
    if (!view->description->btfs.count)
        ls_text_put(view->text, "# btf info empty\n");
    LS_FOR_EACH(btf, &view->description->btfs)
        ls_text_printf(view->text, "# btf info of id %u\n", btf->id);
}

static void put_capabilities(struct ls_text *text, const char *pmu, struct ls_strings pairs)
{
    ls_put_inert(text, "# %s pmu capabilities: %s", pmu, pairs.count ? "" : "not available");
    for (size_t i = 0; i < pairs.count; i += 2)
        ls_put_inert(text, "%s%s=%s", i ? ", " : "", pairs.items[i], pairs.items[i + 1]);
    ls_text_char(text, '\n');
}

static void put_cpu_capabilities(const struct ls_header_view *view)
{
    put_capabilities(view->text, "cpu", view->description->cpu_capabilities);
}

static void put_pmu_capabilities(const struct ls_header_view *view)
{
    LS_FOR_EACH(entry, &view->description->pmu_capabilities)
        put_capabilities(view->text, entry->pmu, entry->pairs);
}

/* The features that are one or two plain values. */
static void put_values(const struct ls_header_view *view, enum ls_feature feature)
{
    const struct ls_machine *machine = view->machine;
    const struct ls_description *description = view->description;
    struct ls_text *text = view->text;
    switch (feature) {
    case LS_FEATURE_HOSTNAME:
        put_string(text, "hostname", machine->hostname);
        break;
    case LS_FEATURE_OS_RELEASE:
        put_string(text, "os release", machine->os_release);
        break;
    case LS_FEATURE_VERSION:
        /* Some builds of perf record an empty version. */
        if (ls_cursor_left(&view->capture->features[feature]))
            LS_PUT_LINE(text, "# perf version : %s", machine->perf_version);
        break;
    case LS_FEATURE_ARCH:
        put_string(text, "arch", machine->arch);
        break;
    case LS_FEATURE_CPU_DESC:
        put_string(text, "cpudesc", machine->cpu_description);
        break;
    case LS_FEATURE_CPUID:
        put_string(text, "cpuid", machine->cpuid);
        break;
    case LS_FEATURE_NR_CPUS:
        if (machine->cpus.count)
            ls_text_printf(text, "# nrcpus online : %u\n# nrcpus avail : %zu\n",
                           machine->online_cpus, machine->cpus.count);
        break;
    case LS_FEATURE_TOTAL_MEM:
        ls_text_printf(text, "# total memory : %" PRIu64 " kB\n", description->total_memory_kb);
        break;
    case LS_FEATURE_CLOCKID:
        ls_text_printf(text, "# clockid frequency: %" PRIu64 " MHz\n",
                       description->clock_resolution * 1000);
        break;
    case LS_FEATURE_DIR_FORMAT:
        ls_text_printf(text, "# directory data version : %" PRIu64 "\n",
                       description->directory_version);
        break;
    case LS_FEATURE_COMPRESSED:
        ls_text_printf(text, "# compressed : %s, level = %d, ratio = %d\n",
                       description->compression_type == ZSTD ? "Zstd" : "Unknown",
                       (int)description->compression_level, (int)description->compression_ratio);
        break;
    case LS_FEATURE_E_MACHINE:
        ls_text_printf(text, "# e_machine : %u\n#   e_flags : %u\n", description->elf_machine,
                       description->elf_flags);
        break;
    case LS_FEATURE_CLN_SIZE:
        if (machine->recorded_line_size)
            ls_text_printf(text, "# cacheline size: %u\n", machine->recorded_line_size);
        break;
    default:
        break;
    }
}

/* In the order of their numbers, from 1. */
static const struct feature {
    const char *name;
    ls_feature_put_fn *put;
    bool full_only;
    const char *contains; /* for one that is only a mark */
} features[] = {
    {"TRACING_DATA"},
    {"BUILD_ID"},
    {"HOSTNAME"},
    {"OSRELEASE"},
    {"VERSION"},
    {"ARCH"},
    {"NRCPUS"},
    {"CPUDESC"},
    {"CPUID"},
    {"TOTAL_MEM"},
    {"CMDLINE", put_command},
    {"EVENT_DESC", put_events},
    {"CPU_TOPOLOGY", ls_cpu_topology_put, true},
    {"NUMA_TOPOLOGY", ls_numa_topology_put, true},
    {"BRANCH_STACK", .contains = "samples with branch stack"},
    {"PMU_MAPPINGS", put_pmus},
    {"GROUP_DESC", put_groups},
    {"AUXTRACE", .contains = "AUX area data (e.g. instruction trace)"},
    {"STAT", .contains = "stat data"},
    {"CACHE", ls_caches_put, true},
    {"SAMPLE_TIME", put_sample_times},
    {"MEM_TOPOLOGY", ls_memory_topology_put, true},
    {"CLOCKID"},
    {"DIR_FORMAT"},
    {"BPF_PROG_INFO", put_bpf_programs},
    {"BPF_BTF", put_btfs},
    {"COMPRESSED"},
    {"CPU_PMU_CAPS", put_cpu_capabilities},
    {"CLOCK_DATA", put_clock},
    {"HYBRID_TOPOLOGY", ls_hybrid_topology_put, true},
    {"PMU_CAPS", put_pmu_capabilities},
    {"CPU_DOMAIN_INFO", ls_domains_put, true},
    {"E_MACHINE"},
    {"CLN_SIZE"},
};

static void put_features(const struct ls_header_view *view, bool full)
{
    for (unsigned number = 1; number <= LS_COUNT(features); number++) {
        const struct feature *feature = &features[number - 1];
        if (!(view->description->sound & LS_BIT(number)))
            continue;
        if (feature->full_only && !full)
            ls_text_printf(view->text, "# %s info available, use -I to display\n", feature->name);
        else if (feature->contains)
            ls_text_printf(view->text, "# contains %s\n", feature->contains);
        else if (feature->put)
            feature->put(view);
        else
            put_values(view, number);
    }
}

static void put_missing(const struct ls_header_view *view)
{
    ls_text_put(view->text, "# missing features: ");
    for (unsigned number = 1; number <= LS_COUNT(features); number++)
        if (!view->capture->features[number].at)
            ls_text_printf(view->text, "%s ", features[number - 1].name);
    ls_text_char(view->text, '\n');
}

void ls_header_put(const struct ls_capture *capture, const struct ls_description *description,
                   bool full, struct ls_text *text)
{
    struct ls_header_view view = {capture, &capture->machine, description, text};

    struct ls_extent data = capture->data_section;
    ls_text_put(text, RULE "# captured on    : ");
    put_date(text, true, description->modified);
    ls_text_printf(text,
                   "\n# header version : %d\n# data offset    : %" PRIu64
                   "\n# data size      : %" PRIu64 "\n# feat offset    : %" PRIu64 "\n",
                   !capture->first_format, data.position, data.size, ls_extent_end(data));
    /* In a pipe the features are records, which perf comes to after the header. */
    ls_text_put(text, capture->piped ? RULE "#\n" : "");
    put_features(&view, full);
    if (!capture->piped) {
        put_missing(&view);
        ls_text_put(text, RULE "#\n");
    }
}
