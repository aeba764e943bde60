#include "capture/features.h"

enum {
    USUAL_LINE_SIZE = 64,
    POWER_LINE_SIZE = 128,
};

struct ls_cursor ls_feature(const struct ls_capture *capture, enum ls_feature feature)
{
    struct ls_cursor cursor = capture->features[feature];
    return cursor.at ? cursor : ls_cursor_over(nullptr, 0, false);
}

const char *ls_feature_string(struct ls_cursor *cursor, struct ls_arena *arena)
{
    struct ls_cursor text = ls_cursor_slice(cursor, ls_cursor_u32(cursor));
    return ls_arena_copy(arena, text.at, ls_cursor_text_length(&text));
}

uint32_t ls_feature_count(struct ls_cursor *cursor, size_t entry_size)
{
    uint32_t count = ls_cursor_u32(cursor);
    if (count <= ls_cursor_left(cursor) / entry_size)
        return count;
    ls_cursor_take_array(cursor, count, entry_size);
    return 0;
}

struct ls_error *ls_feature_strings(struct ls_cursor *cursor, size_t each, struct ls_arena *arena,
                                    struct ls_strings *strings)
{
    size_t count = ls_feature_count(cursor, each * sizeof(uint32_t)) * each;
    LS_NEED(strings->items = ls_arena_array(arena, count, sizeof(*strings->items)));
    for (size_t i = 0; i < count && !cursor->overrun; i++)
        LS_NEED(strings->items[i] = ls_feature_string(cursor, arena));
    strings->count = cursor->overrun ? 0 : count;
    return nullptr;
}

static struct ls_error *read_strings(struct ls_capture *capture)
{
    struct ls_machine *machine = &capture->machine;
    const struct {
        enum ls_feature feature;
        const char **string;
    } strings[] = {
        {LS_FEATURE_HOSTNAME, &machine->hostname},
        {LS_FEATURE_OS_RELEASE, &machine->os_release},
        {LS_FEATURE_VERSION, &machine->perf_version},
        {LS_FEATURE_ARCH, &machine->arch},
        {LS_FEATURE_CPU_DESC, &machine->cpu_description},
        {LS_FEATURE_CPUID, &machine->cpuid},
    };
    for (size_t i = 0; i < LS_COUNT(strings); i++) {
        struct ls_cursor cursor = ls_feature(capture, strings[i].feature);
        *strings[i].string = ls_feature_string(&cursor, &capture->arena);
        LS_NEED(*strings[i].string);
    }
    return nullptr;
}

static bool is_line_size(uint32_t size)
{
    return size >= 16 && size <= 1024 && !(size & (size - 1));
}

static struct ls_error *read_caches(struct ls_capture *capture)
{
    struct ls_cursor cursor = ls_feature(capture, LS_FEATURE_CACHE);
    if (ls_cursor_u32(&cursor) != 1) /* version */
        return nullptr;
    for (uint32_t count = ls_cursor_u32(&cursor); count; count--) {
        struct ls_cache cache = {.level = ls_cursor_u32(&cursor)};
        cache.line_size = ls_cursor_u32(&cursor);
        ls_cursor_take_array(&cursor, 2, sizeof(uint32_t)); /* sets and ways */
        LS_NEED(cache.type = ls_feature_string(&cursor, &capture->arena));
        LS_NEED(cache.size = ls_feature_string(&cursor, &capture->arena));
        LS_NEED(cache.cpu_list = ls_feature_string(&cursor, &capture->arena));
        if (cursor.overrun)
            break;
        LS_NEED(LS_PUSH(&capture->machine.caches, cache));
    }
    return nullptr;
}

static void read_line_size(struct ls_capture *capture)
{
    struct ls_machine *machine = &capture->machine;
    struct ls_cursor cursor = ls_feature(capture, LS_FEATURE_CLN_SIZE);
    uint32_t size = machine->recorded_line_size = ls_cursor_u32(&cursor);
    if (!is_line_size(size) && machine->caches.count)
        size = machine->caches.items[0].line_size;
    bool power = strncmp(machine->arch, "ppc64", strlen("ppc64")) == 0;
    uint32_t usual = power ? POWER_LINE_SIZE : USUAL_LINE_SIZE;
    machine->line_size = is_line_size(size) ? size : usual;
}

static struct ls_error *read_pmus(struct ls_capture *capture)
{
    struct ls_cursor cursor = ls_feature(capture, LS_FEATURE_PMU_MAPPINGS);
    for (uint32_t count = ls_cursor_u32(&cursor); count; count--) {
        struct ls_pmu pmu = {.type = ls_cursor_u32(&cursor)};
        pmu.name = ls_feature_string(&cursor, &capture->arena);
        LS_NEED(pmu.name);
        if (cursor.overrun)
            break;
        if (capture->machine.pmus.count == LS_MAX_PMUS)
            return ls_past_limit(&capture->input, LS_MAX_PMUS, "PMUs");
        LS_NEED(LS_PUSH(&capture->machine.pmus, pmu));
    }
    return nullptr;
}

const char *ls_machine_pmu_name(const struct ls_machine *machine, uint32_t type)
{
    LS_FOR_EACH(pmu, &machine->pmus)
        if (pmu->type == type)
            return pmu->name;
    return "";
}

struct ls_error *ls_build_id_read(struct ls_capture *capture, uint16_t misc, struct ls_cursor body)
{
    ls_cursor_u32(&body); /* pid */
    const uint8_t *bytes = ls_cursor_take(&body, LS_BUILD_ID_MAX);
    uint8_t size = ls_cursor_u8(&body);
    ls_cursor_take(&body, 3);

    struct ls_recorded_build_id entry = {.mode = misc & LS_MODE_MASK};
    bool guest = entry.mode != LS_MODE_KERNEL && entry.mode != LS_MODE_USER;
    if (!bytes || body.overrun || guest)
        return nullptr;

    entry.id.size = misc & LS_MISC_BUILD_ID_SIZE ? LS_MIN(size, LS_BUILD_ID_MAX) : LS_BUILD_ID_MAX;
    memcpy(entry.id.bytes, bytes, entry.id.size);
    entry.path = ls_arena_copy(&capture->arena, body.at, ls_cursor_text_length(&body));
    LS_NEED(entry.path && LS_PUSH(&capture->machine.build_ids, entry));
    return nullptr;
}

static struct ls_error *read_build_ids(struct ls_capture *capture)
{
    struct ls_cursor cursor = ls_feature(capture, LS_FEATURE_BUILD_ID);
    for (;;) {
        ls_cursor_u32(&cursor); /* type */
        uint16_t misc = ls_cursor_u16(&cursor);
        uint64_t size = ls_cursor_u16(&cursor);
        struct ls_cursor body = ls_cursor_slice(&cursor, size - LS_RECORD_HEADER_SIZE);
        if (cursor.overrun)
            return nullptr;
        LS_TRY(ls_build_id_read(capture, misc, body));
    }
}

struct ls_error *ls_features_read(struct ls_capture *capture)
{
    LS_TRY(read_caches(capture));
    LS_TRY(read_strings(capture));
    if (!*capture->machine.arch && capture->auxtrace_type == LS_AUXTRACE_ARM_SPE)
        capture->machine.arch = "aarch64";
    read_line_size(capture);
    LS_TRY(read_pmus(capture));
    LS_TRY(read_build_ids(capture));
    return ls_topology_read(capture);
}
