#include "sections.h"

#include "events.h"
#include "machine.h"

#include <stdio.h>

static void put_string(struct ls_text *out, const char *text)
{
    put32(out, round_up(strlen(text) + 1, 64));
    put_padded(out, text, 64);
}

static void put_build_ids(const struct encoder *encoder, struct ls_text *out)
{
    ls_text_bytes(out, encoder->build_ids.bytes, encoder->build_ids.length);
}

static void put_hostname(const struct encoder *encoder, struct ls_text *out)
{
    put_string(out, encoder->machine.hostname);
}

static void put_release(const struct encoder *encoder, struct ls_text *out)
{
    put_string(out, encoder->machine.release);
}

static void put_arch(const struct encoder *encoder, struct ls_text *out)
{
    const char *usual = encoder->spe.enabled ? "aarch64" : "x86_64";
    put_string(out, *encoder->machine.arch ? encoder->machine.arch : usual);
}

static void put_cpuid(const struct encoder *encoder, struct ls_text *out)
{
    put_string(out, *encoder->machine.cpuid ? encoder->machine.cpuid : "GenuineIntel,6,85,4");
}

static void put_cpu_count(const struct encoder *encoder, struct ls_text *out)
{
    put32(out, encoder->machine.cpu_count);
    put32(out, encoder->machine.cpu_count);
}

static void put_command(const struct encoder *, struct ls_text *out)
{
    put32(out, 1);
    put_string(out, "linesight-encode");
}

static void put_events(const struct encoder *encoder, struct ls_text *out)
{
    put32(out, encoder->events.count);
    put32(out, encoder->events.items[0].attr_size);
    LS_FOR_EACH(event, &encoder->events) {
        put_attr(out, event);
        put32(out, 1);
        put_string(out, event->name);
        put64(out, event->id);
    }
}

static size_t count_groups(const struct encoder *encoder)
{
    size_t count = 0;
    LS_FOR_EACH(event, &encoder->events)
        count += event->members != 0;
    return count;
}

static void put_groups(const struct encoder *encoder, struct ls_text *out)
{
    put32(out, count_groups(encoder));
    LS_FOR_EACH(event, &encoder->events) {
        if (!event->members)
            continue;
        put_string(out, "{anon_group}");
        put32(out, event - encoder->events.items);
        put32(out, event->members);
    }
}

/* The CPUs of one node, or of one socket, as a list. */
static void put_cpu_list(const struct machine *machine, bool by_node, uint32_t id,
                         struct ls_text *out)
{
    LS_AUTO(ls_text_free) struct ls_text list = {};
    for (uint32_t i = 0; i < machine->cpu_count; i++)
        if ((by_node ? machine->cpus[i].node : machine->cpus[i].socket) == id)
            ls_text_printf(&list, "%s%u", list.length ? "," : "", i);
    put_string(out, ls_text_string(&list));
}

static void put_cpu_topology(const struct encoder *encoder, struct ls_text *out)
{
    const struct machine *machine = &encoder->machine;
    uint32_t sockets = 0;
    for (uint32_t i = 0; i < machine->cpu_count; i++)
        sockets = LS_MAX(sockets, machine->cpus[i].socket + 1);
    put32(out, sockets);
    for (uint32_t socket = 0; socket < sockets; socket++)
        put_cpu_list(machine, false, socket, out);

    put32(out, machine->cpu_count);
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        char sibling[16];
        snprintf(sibling, sizeof(sibling), "%u", i);
        put_string(out, sibling);
    }
    for (uint32_t i = 0; i < machine->cpu_count; i++) {
        put32(out, i);
        put32(out, machine->cpus[i].socket);
    }
}

static void put_numa_topology(const struct encoder *encoder, struct ls_text *out)
{
    put32(out, encoder->machine.nodes.count);
    LS_FOR_EACH(node, &encoder->machine.nodes) {
        put32(out, node->id);
        put64(out, NODE_MEMORY / 1024);
        put64(out, NODE_MEMORY / 2048);
        put_cpu_list(&encoder->machine, true, node->id, out);
    }
}

static void put_memory_topology(const struct encoder *encoder, struct ls_text *out)
{
    put64(out, 1);
    put64(out, encoder->machine.block_size);
    put64(out, encoder->machine.nodes.count);
    LS_FOR_EACH(node, &encoder->machine.nodes) {
        put64(out, node->id);
        put64(out, node->block_count);
        put64(out, node->block_count);
        for (uint64_t i = 0; i * 64 < node->block_count; i++)
            put64(out, node->blocks[i]);
    }
}

static void put_pmus(const struct encoder *encoder, struct ls_text *out)
{
    size_t count_at = out->length;
    uint32_t count = 0;
    put32(out, 0);
    LS_FOR_EACH(event, &encoder->events) {
        const struct event *first = encoder->events.items;
        while (first->type != event->type)
            first++;
        if (first == event && *event->pmu) {
            put32(out, event->type);
            put_string(out, event->pmu);
            count++;
        }
    }
    store(out->bytes + count_at, count, 4);
}

/* Those of the first event's PMU, each with the value 1. */
static void put_pmu_caps(const struct encoder *encoder, struct ls_text *out)
{
    LS_AUTO(ls_arena_free) struct ls_arena arena = {};
    const struct line line = {.arena = &arena};
    const char *list = encoder->events.items->caps;
    put32(out, 1);
    size_t count_at = out->length;
    uint32_t count = 0;
    put32(out, 0);
    for (const char *name; (name = next_item(&line, &list)); count++) {
        put_string(out, name);
        put_string(out, "1");
    }
    store(out->bytes + count_at, count, 4);
    put_string(out, encoder->events.items->pmu);
}

static void put_buffer_index(const struct encoder *encoder, struct ls_text *out)
{
    put64(out, encoder->spe.index.count);
    LS_FOR_EACH(place, &encoder->spe.index) {
        put64(out, place->offset);
        put64(out, place->size);
    }
}

static void put_cache(const struct encoder *encoder, struct ls_text *out)
{
    const uint32_t version = 1, count = 1, level = 1, sets = 64, ways = 8;
    const uint32_t words[] = {version, count, level, encoder->machine.line_size, sets, ways};
    for (size_t i = 0; i < LS_COUNT(words); i++)
        put32(out, words[i]);
    put_string(out, "Data");
    put_string(out, "32K");
    put_string(out, "0");
}

static void put_line_size(const struct encoder *encoder, struct ls_text *out)
{
    put32(out, encoder->machine.line_size);
}

static void put_compression(const struct encoder *, struct ls_text *out)
{
    const uint32_t version = 0, zstd = 1, level = 1, ratio = 1, buffer_bytes = 528384;
    const uint32_t words[] = {version, zstd, level, ratio, buffer_bytes};
    for (size_t i = 0; i < LS_COUNT(words); i++)
        put32(out, words[i]);
}

static const struct {
    const char *name;
    void (*put)(const struct encoder *encoder, struct ls_text *out);
} features[] = {
    [LS_FEATURE_BUILD_ID] = {"build_id", put_build_ids},
    [LS_FEATURE_HOSTNAME] = {"hostname", put_hostname},
    [LS_FEATURE_OS_RELEASE] = {"os_release", put_release},
    [LS_FEATURE_ARCH] = {"arch", put_arch},
    [LS_FEATURE_NR_CPUS] = {"nr_cpus", put_cpu_count},
    [LS_FEATURE_CPUID] = {"cpuid", put_cpuid},
    [LS_FEATURE_CMDLINE] = {"cmdline", put_command},
    [LS_FEATURE_EVENT_DESC] = {"event_desc", put_events},
    [LS_FEATURE_CPU_TOPOLOGY] = {"cpu_topology", put_cpu_topology},
    [LS_FEATURE_NUMA_TOPOLOGY] = {"numa_topology", put_numa_topology},
    [LS_FEATURE_PMU_MAPPINGS] = {"pmu_mappings", put_pmus},
    [LS_FEATURE_GROUP_DESC] = {"group_desc", put_groups},
    [LS_FEATURE_AUXTRACE] = {"auxtrace", put_buffer_index},
    [LS_FEATURE_CACHE] = {"cache", put_cache},
    [LS_FEATURE_MEM_TOPOLOGY] = {"mem_topology", put_memory_topology},
    [LS_FEATURE_COMPRESSED] = {"compressed", put_compression},
    [LS_FEATURE_PMU_CAPS] = {"pmu_caps", put_pmu_caps},
    [LS_FEATURE_CLN_SIZE] = {"cln_size", put_line_size},
};

uint64_t parse_features(const struct line *line, const char *list)
{
    uint64_t bits = 0;
    for (const char *item; (item = next_item(line, &list));) {
        size_t i = 0;
        while (i < LS_COUNT(features) && (!features[i].name || strcmp(features[i].name, item) != 0))
            i++;
        if (i == LS_COUNT(features))
            fail(line, "unknown feature '%s'", item);
        bits |= LS_BIT(i);
    }
    return bits;
}

uint64_t present_features(const struct encoder *encoder)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < LS_COUNT(features); i++)
        bits |= features[i].put ? LS_BIT(i) : 0;
    if (!encoder->build_ids.length)
        bits &= ~LS_BIT(LS_FEATURE_BUILD_ID);
    if (!count_groups(encoder))
        bits &= ~LS_BIT(LS_FEATURE_GROUP_DESC);
    if (!encoder->events.count || !*encoder->events.items->caps)
        bits &= ~LS_BIT(LS_FEATURE_PMU_CAPS);
    if (!encoder->spe.enabled)
        bits &= ~LS_BIT(LS_FEATURE_AUXTRACE);
    if (encoder->form != FORM_ZSTD)
        bits &= ~LS_BIT(LS_FEATURE_COMPRESSED);
    return bits & ~encoder->machine.omitted;
}

void put_feature(const struct encoder *encoder, enum ls_feature feature, struct ls_text *out)
{
    features[feature].put(encoder, out);
}
