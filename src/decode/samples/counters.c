#include "decode/samples/counters.h"

#include "base/align.h"
#include "base/pool.h"
#include "capture/record_header.h"
#include "decode/samples/parts.h"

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
    size_t buffer_size;
    unsigned threads;
    struct ls_hash counters; /* as they stand after the chunks that have been joined */
    struct survey_worker {
        alignas(LS_APART) struct ls_hash counters; /* those of its chunk, at their last values */
        uint8_t *bytes;
    } *workers;
};

static void surveyor_free(struct surveyor *surveyor)
{
    for (unsigned i = 0; surveyor->workers && i < surveyor->threads; i++) {
        ls_hash_free(&surveyor->workers[i].counters);
        free(surveyor->workers[i].bytes);
    }
    free(surveyor->workers);
    ls_hash_free(&surveyor->counters);
}

static struct ls_error *survey_sample(const struct surveyor *surveyor, struct ls_cursor body,
                                      struct ls_hash *counters)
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
        struct ls_counter *counter = ls_hash_put(counters, &reading);
        LS_NEED(counter);
        counter->value = reading.value;
    }
    return nullptr;
}

static struct ls_error *survey_chunk(void *context, unsigned worker, size_t chunk)
{
    const struct surveyor *surveyor = context;
    const struct ls_capture *capture = surveyor->capture;
    struct survey_worker *own = &surveyor->workers[worker];
    if (!own->bytes)
        own->bytes = calloc(surveyor->buffer_size, 1);
    LS_NEED(own->bytes);
    LS_TRY(ls_input_read(&capture->input, capture->chunks.items[chunk], own->bytes));

    ls_hash_clear(&own->counters);
    struct ls_cursor records =
        ls_cursor_over(own->bytes, capture->chunks.items[chunk].size, capture->swap);
    for (const uint8_t *bytes; (bytes = ls_cursor_take(&records, LS_RECORD_HEADER_SIZE));) {
        struct ls_record_header header = ls_record_header_at(bytes, records.swap);
        struct ls_cursor body =
            ls_cursor_slice(&records, (uint64_t)header.size - LS_RECORD_HEADER_SIZE);
        if (header.type == LS_RECORD_SAMPLE && !body.overrun)
            LS_TRY(survey_sample(surveyor, body, &own->counters));
    }
    return nullptr;
}

/* A counter writes to one ring buffer, so its samples are in the file in order of time. */
static struct ls_error *join_chunk(void *context, unsigned worker, size_t chunk)
{
    struct surveyor *surveyor = context;
    struct ls_counter_survey *survey = surveyor->survey;
    const struct ls_hash *counters = &surveyor->workers[worker].counters;
    for (size_t i = 0; i < counters->count; i++) {
        const struct ls_counter *last = ls_hash_at(counters, i);
        struct ls_counter *counter = ls_hash_put(&surveyor->counters, last);
        LS_NEED(counter && LS_PUSH(&survey->starts, *counter));
        counter->value = last->value;
    }
    survey->first_start[chunk + 1] = survey->starts.count;
    return nullptr;
}

struct ls_error *ls_counter_survey_run(const struct ls_capture *capture,
                                       const struct ls_sample_layout *layouts, size_t buffer_size,
                                       unsigned threads, struct ls_counter_survey *survey)
{
    bool needed = false;
    LS_FOR_EACH(event, &capture->events)
        needed |= ls_has_counters(&event->attr);
    if (!needed)
        return nullptr;

    LS_AUTO(surveyor_free)
    struct surveyor surveyor = {capture, layouts, survey, buffer_size, threads, counter_table()};
    LS_NEED(survey->first_start = calloc(capture->chunks.count + 1, sizeof(*survey->first_start)));
    LS_NEED(surveyor.workers = ls_calloc_apart(threads, sizeof(*surveyor.workers)));
    for (unsigned i = 0; i < threads; i++)
        surveyor.workers[i] = (struct survey_worker){counter_table()};
    return ls_parallel_ordered(threads, capture->chunks.count, survey_chunk, join_chunk, &surveyor);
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
