/*
 * Samples that carry counter values, as `perf record -e '{a,b}:S'` makes. Such a sample stands for
 * one sample of each counter that has changed, with the change as its period. A change depends on
 * earlier chunks, so a survey first notes the values that each chunk starts from.
 */
#pragma once

#include "capture/capture.h"
#include "decode/samples/layout.h"

/* Keyed on `id` and `tid`, which is 0 unless each thread counts for itself. */
struct ls_counter {
    uint64_t id;
    uint64_t tid;
    uint64_t value;
};

struct ls_counter_survey {
    LS_VECTOR(struct ls_counter) starts; /* for each chunk, the counters that it has */
    size_t *first_start; /* for each chunk and the end; nullptr with no such samples */
};

/* The values in one sample. */
struct ls_readings {
    struct ls_cursor values;
    uint64_t format;
    uint64_t tid;
    uint64_t count;
};

/* Values with no ids cannot be told apart, so their samples count as ordinary ones. */
static inline bool ls_has_counters(const struct ls_attr *attr)
{
    return attr->sample_type & LS_SAMPLE_READ && attr->read_format & LS_READ_ID;
}

/* `head` is the body of a sample that ls_sample_split accepts, and `end` is its end. */
struct ls_readings ls_readings_of(const struct ls_sample_layout *layout, const uint8_t *head,
                                  const uint8_t *end, bool swap);
/* Takes the next of the readings' `count` values. */
struct ls_counter ls_readings_next(struct ls_readings *readings);

/* Reads every chunk, if any event has counters. */
[[nodiscard]] struct ls_error *ls_counter_survey_run(const struct ls_capture *capture,
                                                     const struct ls_sample_layout *layouts,
                                                     size_t buffer_size, unsigned threads,
                                                     struct ls_counter_survey *survey);
void ls_counter_survey_free(struct ls_counter_survey *survey);
/* Makes a table, which may be zeroed, hold a chunk's counters as they stood before it. */
[[nodiscard]] struct ls_error *ls_counters_seek(const struct ls_counter_survey *survey,
                                                size_t chunk, struct ls_hash *counters);
