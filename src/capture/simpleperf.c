#include "capture/simpleperf.h"

#include "capture/events.h"
#include "capture/features.h"

struct ls_error *ls_simpleperf_add_ids(struct ls_capture *capture, struct ls_cursor body)
{
    for (uint64_t count = ls_cursor_u64(&body); count; count--) {
        uint64_t event = ls_cursor_u64(&body);
        uint64_t id = ls_cursor_u64(&body);
        if (body.overrun)
            break;
        if (event < capture->events.count)
            LS_TRY(ls_events_add_id(capture, id, event));
    }
    return nullptr;
}

static struct ls_cursor take_text(struct ls_cursor *cursor)
{
    struct ls_cursor text = ls_cursor_slice(cursor, ls_cursor_text_length(cursor));
    ls_cursor_u8(cursor);
    return text;
}

/* The feature is a list of keys and values, each ended by a NUL. */
static struct ls_cursor find_meta_info(const struct ls_capture *capture, const char *wanted)
{
    struct ls_cursor cursor = ls_feature(capture, LS_FEATURE_SIMPLEPERF_META_INFO);
    for (;;) {
        struct ls_cursor key = take_text(&cursor);
        struct ls_cursor value = take_text(&cursor);
        if (cursor.overrun)
            return cursor;
        if (!strcmp((const char *)key.at, wanted))
            return value;
    }
}

/* Cuts the last ",NUMBER" from a line. */
static bool cut_number(char *line, uint64_t *number)
{
    char *comma = strrchr(line, ',');
    if (!comma)
        return false;
    *comma = '\0';
    *number = strtoull(comma + 1, nullptr, 10);
    return true;
}

/* Each line is "name,type,config". */
struct ls_error *ls_simpleperf_name_events(struct ls_capture *capture)
{
    struct ls_cursor value = find_meta_info(capture, "event_type_info");
    char *lines = ls_arena_copy(&capture->arena, value.at, ls_cursor_left(&value));
    LS_NEED(lines);
    for (size_t i = 0; lines && i < capture->events.count; i++) {
        char *line = strsep(&lines, "\n");
        uint64_t type, config;
        if (!cut_number(line, &config) || !cut_number(line, &type) || !*line)
            continue;
        LS_FOR_EACH(event, &capture->events)
            if (!event->name && event->attr.type == type && event->attr.config == config)
                event->name = line;
    }
    return nullptr;
}
