#include "capture/events.h"

#include "capture/features.h"
#include "capture/simpleperf.h"

enum {
    FIRST_ATTR_SIZE = 64, /* what a size of 0 stands for */
};

struct id_entry {
    uint64_t id;
    uint64_t event;
};

uint32_t ls_attr_size(struct ls_cursor attr)
{
    ls_cursor_u32(&attr);
    uint32_t size = ls_cursor_u32(&attr);
    return size ? size : FIRST_ATTR_SIZE;
}

/* A big-endian compiler fills bit-fields from the top bit down. One field has two bits. */
static uint64_t reverse_flags(uint64_t value)
{
    uint64_t reversed = 0;
    for (int bit = 0; bit < 64; bit++)
        reversed |= (value >> bit & 1) << (63 - bit);
    uint64_t precise = ls_bits(value, 62 - LS_ATTR_PRECISE_SHIFT, 2);
    return (reversed & ~(UINT64_C(3) << LS_ATTR_PRECISE_SHIFT)) | precise << LS_ATTR_PRECISE_SHIFT;
}

/* Members past the end of an old attribute read as zero. */
static struct ls_attr parse_attr(struct ls_cursor cursor)
{
    struct ls_attr attr = {.size = (uint32_t)ls_cursor_left(&cursor)};
    attr.type = ls_cursor_u32(&cursor);
    ls_cursor_u32(&cursor); /* size */
    attr.config = ls_cursor_u64(&cursor);
    attr.period = ls_cursor_u64(&cursor);
    attr.sample_type = ls_cursor_u64(&cursor);
    attr.read_format = ls_cursor_u64(&cursor);
    attr.flags = ls_cursor_u64(&cursor);
    if (cursor.swap)
        attr.flags = reverse_flags(attr.flags);
    attr.wakeup = ls_cursor_u32(&cursor);
    attr.breakpoint_type = ls_cursor_u32(&cursor);
    attr.config1 = ls_cursor_u64(&cursor);
    attr.config2 = ls_cursor_u64(&cursor);
    attr.branch_sample_type = ls_cursor_u64(&cursor);
    attr.regs_user = ls_cursor_u64(&cursor);
    attr.stack_user = ls_cursor_u32(&cursor);
    attr.clock = (int32_t)ls_cursor_u32(&cursor);
    attr.regs_intr = ls_cursor_u64(&cursor);
    attr.aux_watermark = ls_cursor_u32(&cursor);
    attr.max_stack = ls_cursor_u16(&cursor);
    ls_cursor_u16(&cursor); /* reserved */
    attr.aux_sample_size = ls_cursor_u32(&cursor);
    attr.aux_action = ls_cursor_u32(&cursor);
    if (cursor.swap)
        attr.aux_action = (uint32_t)reverse_flags((uint64_t)attr.aux_action << 32);
    attr.signal_data = ls_cursor_u64(&cursor);
    return attr;
}

struct ls_error *ls_events_add_id(struct ls_capture *capture, uint64_t id, size_t event)
{
    if (!capture->event_of_id.entry_size)
        capture->event_of_id = ls_hash_of(sizeof(id), sizeof(struct id_entry));
    struct id_entry *entry = ls_hash_put(&capture->event_of_id, &id);
    LS_NEED(entry);
    entry->event = event;
    return nullptr;
}

int ls_capture_event_of(const struct ls_capture *capture, uint64_t id)
{
    /* The records that perf makes up itself have id 0. */
    if (capture->events.count == 1 || !id)
        return 0;
    const struct id_entry *entry = ls_hash_find(&capture->event_of_id, &id);
    return entry ? (int)entry->event : -1;
}

struct ls_error *ls_events_add(struct ls_capture *capture, struct ls_cursor attr,
                               struct ls_cursor ids)
{
    size_t index = capture->events.count;
    if (index == LS_MAX_EVENTS)
        return ls_past_limit(&capture->input, LS_MAX_EVENTS, "events");

    size_t id_count = ls_cursor_left(&ids) / sizeof(uint64_t);
    uint64_t *id_list = ls_arena_array(&capture->arena, id_count, sizeof(*id_list));
    LS_NEED(id_list);
    for (size_t i = 0; i < id_count; i++) {
        id_list[i] = ls_cursor_u64(&ids);
        LS_TRY(ls_events_add_id(capture, id_list[i], index));
    }
    struct ls_event event = {
        .attr = parse_attr(attr),
        .raw_attr = attr.at,
        .ids = id_list,
        .id_count = id_count,
        .leader = (uint32_t)index,
    };
    LS_NEED(LS_PUSH(&capture->events, event));
    return nullptr;
}

static struct ls_error *read_names(struct ls_capture *capture)
{
    struct ls_cursor cursor = ls_feature(capture, LS_FEATURE_EVENT_DESC);
    uint32_t count = ls_cursor_u32(&cursor);
    uint32_t attr_size = ls_cursor_u32(&cursor);
    for (uint32_t i = 0; i < count && i < capture->events.count; i++) {
        ls_cursor_take(&cursor, attr_size);
        uint32_t id_count = ls_cursor_u32(&cursor);
        const char *name = ls_feature_string(&cursor, &capture->arena);
        LS_NEED(name);
        struct ls_cursor ids = ls_cursor_slice(&cursor, id_count * sizeof(uint64_t));
        if (cursor.overrun)
            break;
        int index = id_count ? ls_capture_event_of(capture, ls_cursor_u64(&ids)) : (int)i;
        if (index >= 0 && *name && !capture->events.items[index].name)
            capture->events.items[index].name = name;
    }
    return nullptr;
}

static struct ls_error *read_groups(struct ls_capture *capture)
{
    struct ls_cursor cursor = ls_feature(capture, LS_FEATURE_GROUP_DESC);
    uint64_t first_free = 0;
    for (uint32_t count = ls_cursor_u32(&cursor); count; count--) {
        const char *name = ls_feature_string(&cursor, &capture->arena);
        LS_NEED(name);
        uint32_t leader = ls_cursor_u32(&cursor);
        uint32_t size = ls_cursor_u32(&cursor);
        if (cursor.overrun || !size || leader < first_free ||
            (uint64_t)leader + size > capture->events.count)
            break;
        first_free = (uint64_t)leader + size;

        struct ls_event *members = &capture->events.items[leader];
        members->group_name = name;
        members->group_size = size;
        for (uint32_t i = 0; i < size; i++)
            members[i].leader = leader;
    }
    return nullptr;
}

struct ls_error *ls_events_describe(struct ls_capture *capture)
{
    LS_TRY(read_names(capture));
    LS_TRY(ls_simpleperf_name_events(capture));
    LS_TRY(read_groups(capture));
    LS_FOR_EACH(event, &capture->events) {
        if (!event->name)
            event->name = ls_default_event_name(&capture->arena, &event->attr);
        LS_NEED(event->name);
    }
    return nullptr;
}
