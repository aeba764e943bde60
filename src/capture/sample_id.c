#include "capture/records.h"

enum {
    /* The fields of a sample id, eight bytes each. */
    ID_FIELDS = LS_SAMPLE_TID | LS_SAMPLE_TIME | LS_SAMPLE_ID | LS_SAMPLE_STREAM_ID |
                LS_SAMPLE_CPU | LS_SAMPLE_IDENTIFIER,
};

static size_t size_of(uint64_t fields)
{
    return __builtin_popcountll(fields) * sizeof(uint64_t);
}

/* All events keep the id at the same distance from a record's end, or perf refuses to record. */
static uint16_t event_of(const struct ls_capture *capture, const struct ls_record *record)
{
    const struct ls_attr *first = &capture->events.items[0].attr;
    uint64_t type = first->sample_type;
    size_t from_end = 0;
    if (type & LS_SAMPLE_IDENTIFIER)
        from_end = sizeof(uint64_t);
    else if (type & LS_SAMPLE_ID)
        from_end = size_of(type & (LS_SAMPLE_ID | LS_SAMPLE_STREAM_ID | LS_SAMPLE_CPU));
    if (!from_end || from_end > record->size || !(first->flags & LS_ATTR_SAMPLE_ID_ALL))
        return 0;

    int index = ls_capture_event_of(
        capture, ls_load64(record->body + record->size - from_end, capture->swap));
    return (uint16_t)LS_MAX(index, 0);
}

uint64_t ls_record_split_id(const struct ls_capture *capture, struct ls_record *record)
{
    record->pid = record->tid = record->cpu = -1;
    if (record->type >= LS_RECORD_ATTR)
        return 0;
    record->event = event_of(capture, record);
    const struct ls_attr *attr = &capture->events.items[record->event].attr;
    uint64_t fields = attr->sample_type & ID_FIELDS;
    if (!(attr->flags & LS_ATTR_SAMPLE_ID_ALL) || size_of(fields) > record->size)
        return 0;
    record->size = (uint16_t)(record->size - size_of(fields));

    struct ls_cursor id =
        ls_cursor_over(record->body + record->size, size_of(fields), capture->swap);
    if (fields & LS_SAMPLE_TID) {
        record->pid = (int32_t)ls_cursor_u32(&id);
        record->tid = (int32_t)ls_cursor_u32(&id);
    }
    uint64_t time = fields & LS_SAMPLE_TIME ? ls_cursor_u64(&id) : 0;
    ls_cursor_take(&id, size_of(fields & (LS_SAMPLE_ID | LS_SAMPLE_STREAM_ID)));
    if (fields & LS_SAMPLE_CPU)
        record->cpu = (int32_t)ls_cursor_u32(&id);
    return time == UINT64_MAX ? 0 : time;
}

static bool is_timed(const struct ls_capture *capture)
{
    LS_FOR_EACH(event, &capture->events)
        if (event->attr.flags & LS_ATTR_SAMPLE_ID_ALL && event->attr.sample_type & LS_SAMPLE_TIME)
            return true;
    return false;
}

static int compare_records(const void *left, const void *right)
{
    const struct ls_record *a = left;
    const struct ls_record *b = right;
    return a->when != b->when ? LS_COMPARE(a->when, b->when) : LS_COMPARE(a->position, b->position);
}

void ls_records_order(struct ls_capture *capture)
{
    capture->timed = is_timed(capture);
    bool ordered = true;
    LS_FOR_EACH(record, &capture->records) {
        uint64_t time = ls_record_split_id(capture, record);
        record->when = capture->timed ? time : record->position;
        ordered &= record == capture->records.items || record[-1].when <= record->when;
    }
    if (!ordered)
        LS_SORT(&capture->records, compare_records);
}
