/* Makes an access out of a timer sample, by decoding the code just before the sampled address. */
#pragma once

#include "base/hash_batch.h"
#include "decode/decoder.h"
#include "decode/timer/graphs.h"
#include "decode/timer/registers.h"

/* What only a timer gives. These must be zero before ls_timer_complete. */
#define LS_TIMER_COLUMNS (LS_COLUMN(WIDTH) | LS_COLUMN(TRAITS) | LS_COLUMN(UNRESOLVED))
/* What ls_timer_complete reads. */
#define LS_TIMER_INPUTS (LS_TASK_COLUMNS | LS_COLUMN(IP) | LS_COLUMN(PERIOD))

/* One thread's memory of the code that it has met. */
struct ls_timer_cache {
    struct ls_code_finder finder;
    struct ls_hash recipes;
    struct ls_graphs graphs;
    struct ls_arena arena;
};

struct ls_timer_cache ls_timer_cache_of(struct ls_code_finder finder);
void ls_timer_cache_free(struct ls_timer_cache *cache);

struct ls_timer_sample {
    const struct ls_timer_event *event;
    struct ls_cursor registers; /* starting with the ABI word */
    size_t row;
};

enum {
    LS_TIMER_AT_ONCE = LS_PUT_AT_ONCE,
};

/* Turns up to LS_TIMER_AT_ONCE decoded rows into accesses, or notes why not. Spoils the list. */
[[nodiscard]] struct ls_error *ls_timer_complete(struct ls_timer_cache *cache,
                                                 struct ls_timer_sample *samples, size_t count,
                                                 struct ls_batch *batch);
