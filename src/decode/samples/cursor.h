/* The sample decoder's state, and one thread's place in a chunk. Private to decode/samples/. */
#pragma once

#include "decode/decoder.h"
#include "decode/ibs/access.h"
#include "decode/samples/counters.h"
#include "decode/timer/access.h"

#include <stdatomic.h>

enum {
    ID_CACHE_SIZE = 1024,
    SLACK = 2 * sizeof(uint64_t),
};

struct samples {
    const struct ls_capture *capture;
    struct ls_sample_layout *layouts; /* for each event */
    struct ls_channel *channels;
    struct ls_ibs_event *ibs; /* for each event */
    bool has_ibs_ops;
    struct ls_timer_event *timers; /* for each event */
    bool has_timers;
    struct ls_code_finder code;
    size_t largest_chunk;
    struct ls_counter_survey survey;
    struct ls_hash deferred;
    atomic_uint *dropped; /* for each chunk */
};

struct cursor {
    const struct samples *samples;
    size_t chunk;
    uint8_t *bytes;
    size_t at;
    unsigned dropped;
    uint64_t *words; /* copies of call chains and branch stacks, aligned and in our byte order */
    struct ls_arena joined_chains;
    struct ls_hash counters;
    struct ls_timer_cache timer;
    /* Rows made from counter values. The batch has the sampled event until all is gathered. */
    struct member {
        uint64_t period;
        uint16_t row;
        uint16_t event;
        uint16_t index; /* within its sample */
    } members[LS_BATCH_ROWS];
    size_t member_count;
    struct cached_id {
        uint64_t id;
        int event;
    } id_cache[ID_CACHE_SIZE];
    /* What the events that were met so far have in common. Those with no samples do not count. */
    const struct ls_sample_layout *first_layout;
    bool places_differ[LS_FIELDS];
    uint16_t fixed_size;                   /* see ls_sample_layout */
    uint32_t runs[LS_RUNS][LS_BATCH_ROWS]; /* offsets into `bytes` */
};

/* The cursor must be zeroed. */
void ls_samples_start(struct cursor *cursor, const struct samples *samples);
/*
 * Finds the parts of the chunk's next samples, and sets the batch's count. Fills the event and mode
 * columns too, whether or not they were asked for.
 */
[[nodiscard]] struct ls_error *ls_samples_find(struct cursor *cursor, struct ls_batch *batch);
