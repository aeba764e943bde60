/*
 * How much a timer capture's threads ran at the same time. A running thread is sampled once in each
 * tick, which is one period long, so a tick with samples from two threads saw both run.
 */
#pragma once

#include "analysis/session.h"
#include "base/hash.h"

/* Both are numbers of timer samples. */
struct ls_concurrency {
    uint64_t together; /* in a tick with another CPU's, or another thread's if CPUs are unknown */
    uint64_t besides_busiest; /* of all threads but the one with the most */
};

struct ls_ticks {
    struct ls_hash ticks;
    struct ls_hash threads;
};

struct ls_ticks ls_ticks_empty(void);
void ls_ticks_free(struct ls_ticks *ticks);
/* Needs the columns EVENT, TIME, WEIGHT, TID and CPU. */
[[nodiscard]] struct ls_error *ls_ticks_add(struct ls_ticks *ticks, const struct ls_source *source,
                                            const struct ls_batch *batch);
[[nodiscard]] struct ls_error *ls_ticks_merge(struct ls_ticks *into, const struct ls_ticks *from);
struct ls_concurrency ls_ticks_concurrency(const struct ls_ticks *ticks);
