/*
 * All the accesses of a capture, from whichever decoders it needs, as numbered chunks. A source
 * never changes once it is open. Each thread reads through a reader of its own.
 */
#pragma once

#include "decode/decoder.h"

struct ls_source {
    const struct ls_capture *capture;
    const struct ls_timeline *timeline;
    LS_VECTOR(struct ls_channel) channels; /* in perf's order: recorded events, then groups */
    LS_VECTOR(struct ls_decoder) decoders;
    size_t chunk_count;
    bool has_timers; /* some channel weighs in nanoseconds */
};

[[nodiscard]] struct ls_error *ls_source_open(const struct ls_capture *capture,
                                              const struct ls_timeline *timeline,
                                              const struct ls_decode_options *options,
                                              struct ls_source **source);
void ls_source_destroy(struct ls_source *source);
LS_DEFINE_CLEANUP(ls_source)

/* Dropped records are counted only in the chunks that have been read to their end. */
struct ls_losses ls_source_losses(const struct ls_source *source);
/* Every command calls this once, after reading. */
void ls_source_warn_of_losses(const struct ls_source *source, const struct ls_log *log);

/* Needs EVENT and GROUPS. */
static inline bool ls_channel_holds(const struct ls_channel *channel, const struct ls_batch *batch,
                                    size_t row)
{
    return batch->event[row] == channel->event &&
           (channel->group ? batch->groups[row] & channel->group : !batch->groups[row]);
}

/* Whether an event's accesses weigh nanoseconds, and not cycles. */
static inline bool ls_event_weighs_time(const struct ls_source *source, uint16_t event)
{
    return source->has_timers && source->channels.items[event].weight_unit == LS_WEIGHT_NANOSECONDS;
}

#define LS_WEIGHT_COLUMNS (LS_COLUMN(WEIGHT) | LS_COLUMN(WEIGHT_IS_ABORT) | LS_COLUMN(EVENT))

/* An access's latency or its time, and 0 if it weighs anything else. Needs LS_WEIGHT_COLUMNS. */
static inline uint64_t ls_weight_in(const struct ls_source *source, const struct ls_batch *batch,
                                    size_t row, enum ls_weight_unit unit)
{
    bool is_time = ls_event_weighs_time(source, batch->event[row]);
    bool is_other = batch->weight_is_abort[row] || is_time != (unit == LS_WEIGHT_NANOSECONDS);
    return is_other ? 0 : batch->weight[row];
}

/*
 * How many events an access stands for. A trace's `period` counts only its records, as in perf, and
 * each of those is one of many operations. Needs PERIOD, EVENT and GROUPS.
 */
static inline uint64_t ls_events_behind(const struct ls_source *source,
                                        const struct ls_batch *batch, size_t row)
{
    const struct ls_attr *attr = &source->capture->events.items[batch->event[row]].attr;
    bool has_interval = batch->groups[row] && attr->period && !(attr->flags & LS_ATTR_FREQ);
    return batch->period[row] * (has_interval ? attr->period : 1);
}

struct ls_reader;

/* nullptr when memory runs out. */
struct ls_reader *ls_reader_create(const struct ls_source *source);
void ls_reader_destroy(struct ls_reader *reader);
LS_DEFINE_CLEANUP(ls_reader)

[[nodiscard]] struct ls_error *ls_reader_seek(struct ls_reader *reader, size_t chunk);
/*
 * The chunk's next rows with at least `columns` filled, or nullptr at its end. The batch is the
 * caller's to change until the next call.
 */
[[nodiscard]] struct ls_error *ls_reader_next(struct ls_reader *reader, uint64_t columns,
                                              struct ls_batch **batch);

/* What made the samples, in words. `has_accesses` says whether any is a load or a store. */
const char *ls_source_name(const struct ls_source *source, bool has_accesses);
