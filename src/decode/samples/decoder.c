/* Decodes SAMPLE records in two steps: find each sample's parts, then gather column by column. */
#include "decode/decoder.h"

#include "capture/record_header.h"
#include "decode/ibs/access.h"
#include "decode/pebs/weights.h"
#include "decode/samples/cursor.h"
#include "decode/samples/deferred.h"
#include "decode/samples/parts.h"

enum {
    TILE_ROWS = 128, /* their samples stay in the L1 cache from one column to the next */
};

struct rows {
    size_t first;
    size_t end;
};

static size_t buffer_size(const struct samples *samples)
{
    return samples->largest_chunk + SLACK + LS_FIELDS * sizeof(uint64_t);
}

static void destroy_cursor(void *opaque)
{
    struct cursor *cursor = opaque;
    free(cursor->bytes);
    free(cursor->words);
    ls_arena_free(&cursor->joined_chains);
    ls_hash_free(&cursor->counters);
    ls_timer_cache_free(&cursor->timer);
    free(cursor);
}

static void *create_cursor(const void *state)
{
    struct cursor *cursor = calloc(1, sizeof(*cursor));
    if (!cursor)
        return nullptr;
    ls_samples_start(cursor, state);
    cursor->timer = ls_timer_cache_of(cursor->samples->code);
    cursor->bytes = calloc(buffer_size(cursor->samples), 1);
    cursor->words = malloc(cursor->samples->largest_chunk + SLACK);
    if (cursor->bytes && cursor->words)
        return cursor;
    destroy_cursor(cursor);
    return nullptr;
}

static struct ls_error *seek(void *opaque, size_t chunk)
{
    struct cursor *cursor = opaque;
    const struct ls_capture *capture = cursor->samples->capture;
    cursor->chunk = chunk;
    cursor->at = 0;
    cursor->dropped = 0;
    ls_arena_free(&cursor->joined_chains);
    LS_TRY(ls_counters_seek(&cursor->samples->survey, chunk, &cursor->counters));
    return ls_input_read(&capture->input, capture->chunks.items[chunk], cursor->bytes);
}

/* Inlined, so that each column's loop stores a constant size. The host is little-endian. */
__attribute__((always_inline)) static inline void
gather(const struct cursor *cursor, const struct ls_batch *batch, struct rows rows,
       enum ls_sample_field field, void *column, size_t size)
{
    const struct samples *samples = cursor->samples;
    const uint8_t *bytes = cursor->bytes;

    if (!cursor->places_differ[field] && !samples->capture->swap) {
        const struct ls_field_place place = cursor->first_layout->fields[field];
        const uint32_t *runs = cursor->runs[place.run];
        if (place.mask == UINT64_MAX >> (64 - 8 * size)) { /* the field fills its cell */
            bytes += place.offset + place.shift / 8;
#pragma GCC unroll 4
            for (size_t row = rows.first; row < rows.end; row++)
                memcpy((uint8_t *)column + row * size, bytes + runs[row], size);
            return;
        }
        for (size_t row = rows.first; row < rows.end; row++) {
            uint64_t value = ls_sample_field(&place, bytes + runs[row], false);
            memcpy((uint8_t *)column + row * size, &value, size);
        }
        return;
    }
    for (size_t row = rows.first; row < rows.end; row++) {
        const struct ls_field_place *place = &samples->layouts[batch->event[row]].fields[field];
        uint64_t value =
            ls_sample_field(place, bytes + cursor->runs[place->run][row], samples->capture->swap);
        memcpy((uint8_t *)column + row * size, &value, size);
    }
}

static void gather_columns(const struct cursor *cursor, struct ls_batch *batch, struct rows rows)
{
#define GATHER(member, NAME)                                                                       \
    if (batch->columns & LS_COLUMN(NAME))                                                          \
    gather(cursor, batch, rows, LS_FIELD_##NAME, batch->member, sizeof(*batch->member))
    GATHER(time, TIME);
    GATHER(cpu, CPU);
    GATHER(pid, PID);
    GATHER(tid, TID);
    GATHER(ip, IP);
    GATHER(addr, ADDR);
    GATHER(phys_addr, PHYS_ADDR);
    GATHER(data_src, DATA_SRC);
    GATHER(period, PERIOD);
    GATHER(weight, WEIGHT);
    GATHER(weight2, WEIGHT2);
    GATHER(weight3, WEIGHT3);
    GATHER(transaction, TRANSACTION);
    GATHER(data_page_size, DATA_PAGE_SIZE);
    GATHER(code_page_size, CODE_PAGE_SIZE);
#undef GATHER
    if (batch->columns & LS_COLUMN(ABORT_COST))
        gather(cursor, batch, rows, LS_FIELD_WEIGHT, batch->abort_cost, sizeof(*batch->abort_cost));
    if (batch->columns & LS_COLUMN(WHEN) && cursor->samples->capture->timed)
        gather(cursor, batch, rows, LS_FIELD_TIME, batch->when, sizeof(*batch->when));
}

static void fill_positions(const struct cursor *cursor, size_t count, uint64_t *column)
{
    uint64_t chunk = cursor->samples->capture->chunks.items[cursor->chunk].position;
    for (size_t row = 0; row < count; row++)
        column[row] = chunk + cursor->runs[LS_RUN_HEAD][row] - LS_RECORD_HEADER_SIZE;
}

[[gnu::always_inline]] static inline bool split_row(const struct cursor *cursor,
                                                    const struct ls_batch *batch, size_t row,
                                                    struct ls_sample_parts *parts)
{
    bool swap = cursor->samples->capture->swap;
    const uint8_t *body = cursor->bytes + cursor->runs[LS_RUN_HEAD][row];
    size_t size = ls_record_header_at(body - LS_RECORD_HEADER_SIZE, swap).size;
    return ls_sample_split(&cursor->samples->layouts[batch->event[row]],
                           ls_cursor_over(body, size - LS_RECORD_HEADER_SIZE, swap), parts);
}

static struct ls_error *complete_timer_samples(struct cursor *cursor, struct ls_batch *batch)
{
    for (size_t row = 0; row < batch->count;) {
        struct ls_timer_sample found[LS_TIMER_AT_ONCE];
        size_t count = 0;
        for (; row < batch->count && count < LS_TIMER_AT_ONCE; row++) {
            const struct ls_timer_event *event = &cursor->samples->timers[batch->event[row]];
            struct ls_sample_parts parts;
            if (event->is_timer && split_row(cursor, batch, row, &parts))
                found[count++] = (struct ls_timer_sample){event, parts.user_registers, row};
        }
        LS_TRY(ls_timer_complete(&cursor->timer, found, count, batch));
    }
    return nullptr;
}

static void complete_ibs_ops(const struct cursor *cursor, struct ls_batch *batch)
{
    const struct samples *samples = cursor->samples;
    for (size_t row = 0; row < batch->count; row++) {
        uint16_t event = batch->event[row];
        struct ls_sample_parts parts;
        if (samples->ibs[event].unit == LS_IBS_OP && split_row(cursor, batch, row, &parts))
            ls_ibs_complete(&samples->ibs[event], parts.raw, batch, row);
    }
}

static void fill_aborts(const struct cursor *cursor, struct ls_batch *batch)
{
    const struct ls_channel *channels = cursor->samples->channels;
    for (size_t row = 0, count = batch->count; row < count; row++)
        batch->weight_is_abort[row] = channels[batch->event[row]].weighs_aborts;
    if (!(batch->columns & LS_COLUMN(ABORT_COST)))
        return;
    for (size_t row = 0, count = batch->count; row < count; row++)
        batch->abort_cost[row] *= batch->weight_is_abort[row];
}

static struct ls_error *join_deferred_chains(struct cursor *cursor, struct ls_batch *batch)
{
    const struct samples *samples = cursor->samples;
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t tid =
            ls_sample_field(&samples->layouts[batch->event[row]].fields[LS_FIELD_TID],
                            cursor->bytes + cursor->runs[LS_RUN_HEAD][row], samples->capture->swap);
        LS_TRY(ls_deferred_join(&samples->deferred, (int32_t)tid, &cursor->joined_chains,
                                &batch->callchain[row]));
    }
    return nullptr;
}

static void apply_members(const struct cursor *cursor, struct ls_batch *batch)
{
    for (size_t i = 0; i < cursor->member_count; i++) {
        const struct member *member = &cursor->members[i];
        batch->event[member->row] = member->event;
        batch->period[member->row] = member->period;
        if (batch->columns & LS_COLUMN(ORDER))
            batch->order[member->row] += member->index;
    }
}

static struct ls_error *fill(void *opaque, struct ls_batch *batch)
{
    struct cursor *cursor = opaque;
    if (cursor->samples->has_timers)
        batch->columns |= LS_TIMER_INPUTS;
    LS_TRY(ls_samples_find(cursor, batch));
    if (!batch->count)
        cursor->samples->dropped[cursor->chunk] = cursor->dropped;

    for (size_t row = 0; row < batch->count; row += TILE_ROWS)
        gather_columns(cursor, batch, (struct rows){row, LS_MIN(row + TILE_ROWS, batch->count)});
    ls_batch_clear(batch, batch->columns & LS_IBS_COLUMNS);
    ls_batch_clear(batch, batch->columns & LS_TIMER_COLUMNS);
    if (cursor->samples->has_ibs_ops)
        complete_ibs_ops(cursor, batch);
    if (batch->columns & (LS_COLUMN(WEIGHT_IS_ABORT) | LS_COLUMN(ABORT_COST)))
        fill_aborts(cursor, batch);

    if (batch->columns & LS_COLUMN(WHEN) && !cursor->samples->capture->timed)
        fill_positions(cursor, batch->count, batch->when);
    if (batch->columns & LS_COLUMN(ORDER))
        fill_positions(cursor, batch->count, batch->order);
    if (batch->columns & LS_COLUMN(CALLCHAIN) && cursor->samples->deferred.count)
        LS_TRY(join_deferred_chains(cursor, batch));
    apply_members(cursor, batch);
    return cursor->samples->has_timers ? complete_timer_samples(cursor, batch) : nullptr;
}

/* A sample is malformed if it is too short or belongs to no event. */
static void count_losses(const void *state, struct ls_losses *losses)
{
    const struct samples *samples = state;
    for (size_t i = 0; i < samples->capture->chunks.count; i++)
        losses->malformed += samples->dropped[i];
}

static void samples_destroy(struct samples *samples)
{
    if (!samples)
        return;
    free(samples->layouts);
    free(samples->channels);
    free(samples->ibs);
    free(samples->timers);
    free(samples->dropped);
    ls_counter_survey_free(&samples->survey);
    ls_hash_free(&samples->deferred);
    free(samples);
}
LS_DEFINE_CLEANUP(samples)

static void destroy(void *state)
{
    samples_destroy(state);
}

static const struct ls_decoder_ops ops = {
    create_cursor, destroy_cursor, seek, fill, count_losses, destroy,
};

static void describe_events(struct samples *samples)
{
    const struct ls_capture *capture = samples->capture;
    for (size_t i = 0; i < capture->events.count; i++) {
        const struct ls_event *event = &capture->events.items[i];
        samples->channels[i] = (struct ls_channel){
            .name = event->name,
            .event = (uint16_t)i,
            .sample_type = event->attr.sample_type,
            .weighs_aborts = ls_event_weighs_aborts(capture, i),
        };
        samples->ibs[i] = ls_ibs_event_of(capture, event);
        if (samples->ibs[i].unit == LS_IBS_OP) {
            samples->has_ibs_ops = true;
            samples->channels[i].sample_type = ls_ibs_sample_type(event->attr.sample_type);
        }
        if (samples->code.find)
            samples->timers[i] = ls_timer_event_of(capture, event);
        if (samples->timers[i].is_timer) {
            samples->has_timers = true;
            samples->channels[i].weight_unit = LS_WEIGHT_NANOSECONDS;
            samples->channels[i].sample_type |= LS_SAMPLE_ADDR | LS_SAMPLE_DATA_SRC;
        }
        samples->layouts[i] = ls_sample_layout_of(&event->attr, capture->swap);
    }
}

struct ls_error *ls_sample_decoder_open(const struct ls_capture *capture,
                                        const struct ls_timeline *,
                                        const struct ls_decode_options *options,
                                        struct ls_decoder *decoder)
{
    if (capture->aux_buffers.count && !capture->raw &&
        capture->auxtrace_type != LS_AUXTRACE_ARM_SPE)
        ls_warn(options->log, "the hardware trace is not decoded: only Arm SPE traces are");
    LS_AUTO(samples_cleanup) struct samples *samples = calloc(1, sizeof(*samples));
    LS_NEED(samples);
    samples->capture = capture;
    samples->layouts = calloc(capture->events.count, sizeof(*samples->layouts));
    samples->channels = calloc(capture->events.count, sizeof(*samples->channels));
    samples->ibs = calloc(capture->events.count, sizeof(*samples->ibs));
    samples->timers = calloc(capture->events.count, sizeof(*samples->timers));
    samples->code = options->code;
    samples->dropped = calloc(capture->chunks.count + 1, sizeof(*samples->dropped));
    LS_NEED(samples->layouts && samples->channels && samples->ibs && samples->timers &&
            samples->dropped);

    describe_events(samples);
    LS_FOR_EACH(chunk, &capture->chunks)
        samples->largest_chunk = LS_MAX(samples->largest_chunk, chunk->size);
    LS_TRY(ls_counter_survey_run(capture, samples->layouts, buffer_size(samples), options->threads,
                                 &samples->survey));
    LS_TRY(ls_deferred_index(capture, &samples->deferred));
    *decoder = (struct ls_decoder){
        .ops = &ops,
        .chunk_count = capture->chunks.count,
        .columns = LS_CORE_COLUMNS | (samples->has_ibs_ops ? LS_IBS_COLUMNS : 0) |
                   (samples->has_timers ? LS_TIMER_COLUMNS : 0) | LS_COLUMN(PHYS_ADDR) |
                   LS_COLUMN(WEIGHT2) | LS_COLUMN(WEIGHT3) | LS_COLUMN(TRANSACTION) |
                   LS_COLUMN(WEIGHT_IS_ABORT) | LS_COLUMN(ABORT_COST) | LS_COLUMN(DATA_PAGE_SIZE) |
                   LS_COLUMN(CODE_PAGE_SIZE) | LS_COLUMN(CALLCHAIN) | LS_COLUMN(BRANCHES),
        .channels = samples->channels,
        .channel_count = capture->events.count,
    };
    decoder->state = LS_STEAL(samples);
    return nullptr;
}
