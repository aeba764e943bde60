#include "capture/events.h"
#include "capture/features.h"
#include "capture/records.h"
#include "capture/simpleperf.h"

enum {
    UPDATE_NAME = 2, /* the kind of EVENT_UPDATE */
};

static struct ls_error *read_attr(struct ls_capture *capture, struct ls_cursor body)
{
    struct ls_cursor attr = ls_cursor_slice(&body, ls_attr_size(body));
    if (body.overrun)
        return ls_fail(LS_ERROR_INPUT, "%s is damaged: an event is larger than its record",
                       capture->input.name);
    return ls_events_add(capture, attr, body);
}

static struct ls_error *read_event_update(struct ls_capture *capture, struct ls_cursor body)
{
    uint64_t kind = ls_cursor_u64(&body);
    int index = ls_capture_event_of(capture, ls_cursor_u64(&body));
    size_t length = ls_cursor_text_length(&body);
    if (kind != UPDATE_NAME || index < 0 || (size_t)index >= capture->events.count || !length)
        return nullptr;
    capture->events.items[index].name = ls_arena_copy(&capture->arena, body.at, length);
    LS_NEED(capture->events.items[index].name);
    return nullptr;
}

static void read_feature(struct ls_capture *capture, struct ls_cursor body)
{
    uint64_t feature = ls_cursor_u64(&body);
    if (feature < LS_FEATURES)
        capture->features[feature] = body;
}

/* Old writers stop after `zero`. */
static void read_time_conversion(struct ls_time_conversion *conversion, struct ls_cursor body)
{
    conversion->shift = ls_cursor_u64(&body);
    conversion->multiplier = ls_cursor_u64(&body);
    conversion->zero = ls_cursor_u64(&body);
    conversion->cycles = ls_cursor_u64(&body);
    conversion->mask = ls_cursor_u64(&body);
    conversion->has_zero = ls_cursor_u8(&body);
    conversion->is_short = ls_cursor_u8(&body);
}

static struct ls_error *apply(struct ls_capture *capture, const struct ls_record *record)
{
    struct ls_cursor body = ls_record_cursor(capture, record);
    switch (record->type) {
    case LS_RECORD_ATTR:
        return read_attr(capture, body);
    case LS_RECORD_EVENT_UPDATE:
        return read_event_update(capture, body);
    case LS_RECORD_EVENT_IDS:
        return ls_simpleperf_add_ids(capture, body);
    case LS_RECORD_BUILD_ID:
        return ls_build_id_read(capture, record->misc, body);
    case LS_RECORD_FEATURE:
        read_feature(capture, body);
        return nullptr;
    case LS_RECORD_TIME_CONV:
        read_time_conversion(&capture->time_conversion, body);
        return nullptr;
    case LS_RECORD_AUXTRACE_INFO:
        capture->auxtrace_type = ls_cursor_u32(&body);
        ls_cursor_u32(&body); /* padding */
        capture->auxtrace_info = body;
        return nullptr;
    default:
        return nullptr;
    }
}

struct ls_error *ls_records_apply_metadata(struct ls_capture *capture)
{
    LS_FOR_EACH(record, &capture->records)
        LS_TRY(apply(capture, record));
    return nullptr;
}
