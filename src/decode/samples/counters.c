#include "decode/samples/counters.h"

#include "capture/record_header.h"

static void skip_times(struct ls_readings *readings)
{
    uint64_t times = readings->format & (LS_READ_TIME_ENABLED | LS_READ_TIME_RUNNING);
    ls_cursor_take_array(&readings->values, __builtin_popcountll(times), sizeof(uint64_t));
}

struct ls_readings ls_readings_of(const struct ls_sample_layout *layout, const uint8_t *head,
                                  const uint8_t *end, bool swap)
{
    struct ls_readings readings = {
        .values = ls_cursor_over(head, end - head, swap),
        .format = layout->attr->read_format,
        .count = 1,
    };
    ls_cursor_take(&readings.values, layout->run_sizes[LS_RUN_HEAD]);
    if (layout->attr->flags & LS_ATTR_INHERIT)
        readings.tid = ls_sample_field(&layout->fields[LS_FIELD_TID], head, swap);
    if (readings.format & LS_READ_GROUP) {
        readings.count = ls_cursor_u64(&readings.values);
        skip_times(&readings);
    }
    return readings;
}

struct ls_counter ls_readings_next(struct ls_readings *readings)
{
    struct ls_counter counter = {.tid = readings->tid, .value = ls_cursor_u64(&readings->values)};
    if (!(readings->format & LS_READ_GROUP))
        skip_times(readings);
    counter.id = ls_cursor_u64(&readings->values);
    if (readings->format & LS_READ_LOST)
        ls_cursor_u64(&readings->values);
    return counter;
}

static struct ls_hash counter_table(void)
{
    return ls_hash_of(offsetof(struct ls_counter, value), sizeof(struct ls_counter));
}

struct surveyor {
    const struct ls_capture *capture;
    const struct ls_sample_layout *layouts;
    struct ls_counter_survey *survey;
    struct ls_hash *counters;
    size_t chunk;
};

static struct ls_error *survey_sample(const struct surveyor *surveyor, struct ls_cursor body)
{
    const struct ls_field_place *id = &surveyor->layouts[0].fields[LS_FIELD_ID];
    int event = ls_capture_event_of(surveyor->capture, ls_sample_field(id, body.at, body.swap));
    struct ls_sample_parts parts;
    if (event < 0 || !ls_has_counters(surveyor->layouts[event].attr) ||
        !ls_sample_split(&surveyor->layouts[event], body, &parts))
        return nullptr;

    struct ls_readings readings =
        ls_readings_of(&surveyor->layouts[event], body.at, body.end, body.swap);
    for (uint64_t i = 0; i < readings.count; i++) {
        struct ls_counter reading = ls_readings_next(&readings);
        struct ls_counter *counter = ls_hash_put(surveyor->counters, &reading);
        LS_NEED(counter);
        if (counter->chunks_seen <= surveyor->chunk)
            LS_NEED(LS_PUSH(&surveyor->survey->starts, *counter));
        counter->chunks_seen = surveyor->chunk + 1;
        counter->value = reading.value;
    }
    return nullptr;
}

static struct ls_error *survey_chunk(const struct surveyor *surveyor, struct ls_cursor records)
{
    for (const uint8_t *bytes; (bytes = ls_cursor_take(&records, LS_RECORD_HEADER_SIZE));) {
        struct ls_record_header header = ls_record_header_at(bytes, records.swap);
        struct ls_cursor body =
            ls_cursor_slice(&records, (uint64_t)header.size - LS_RECORD_HEADER_SIZE);
        if (header.type == LS_RECORD_SAMPLE && !body.overrun)
            LS_TRY(survey_sample(surveyor, body));
    }
    return nullptr;
}

/* A counter writes to one ring buffer, so its samples are in the file in order of time. */
struct ls_error *ls_counter_survey_run(const struct ls_capture *capture,
                                       const struct ls_sample_layout *layouts, size_t buffer_size,
                                       struct ls_counter_survey *survey)
{
    bool needed = false;
    LS_FOR_EACH(event, &capture->events)
        needed |= ls_has_counters(&event->attr);
    if (!needed)
        return nullptr;

    survey->first_start = calloc(capture->chunks.count + 1, sizeof(*survey->first_start));
    ls_auto_free uint8_t *bytes = calloc(buffer_size, 1);
    LS_NEED(survey->first_start && bytes);
    LS_AUTO(ls_hash_free) struct ls_hash counters = counter_table();
    struct surveyor surveyor = {capture, layouts, survey, &counters, 0};
    LS_FOR_EACH(chunk, &capture->chunks) {
        LS_TRY(ls_input_read(&capture->input, *chunk, bytes));
        LS_TRY(survey_chunk(&surveyor, ls_cursor_over(bytes, chunk->size, capture->swap)));
        survey->first_start[++surveyor.chunk] = survey->starts.count;
    }
    return nullptr;
}

void ls_counter_survey_free(struct ls_counter_survey *survey)
{
    ls_vector_free(&survey->starts);
    free(survey->first_start);
}

struct ls_error *ls_counters_seek(const struct ls_counter_survey *survey, size_t chunk,
                                  struct ls_hash *counters)
{
    if (!survey->first_start)
        return nullptr;
    ls_hash_free(counters);
    *counters = counter_table();
    for (size_t i = survey->first_start[chunk]; i < survey->first_start[chunk + 1]; i++) {
        struct ls_counter *counter = ls_hash_put(counters, &survey->starts.items[i]);
        LS_NEED(counter);
        *counter = survey->starts.items[i];
    }
    return nullptr;
}
