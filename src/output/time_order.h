/*
 * Writes text for every access, in time order. Threads read chunks, and sort and format slices of
 * time, all at once. Only the cutting of slices and the writing go one at a time.
 */
#pragma once

#include "analysis/session.h"
#include "output/sink.h"

/* The text of one slice. */
struct ls_passage {
    struct ls_text text;
    /*
     * All that text may depend on, of the accesses before it; at first 0. It must seldom change: a
     * passage is formatted from a guess, and again if that was wrong.
     */
    size_t carry;
};

struct ls_time_order {
    const char *stage; /* for the progress bar */
    uint64_t columns;
    /* Appends the text of a batch that is in time order, on any thread. */
    void (*format)(void *context, unsigned worker, const struct ls_batch *batch,
                   struct ls_passage *passage);
    void *context;
};

[[nodiscard]] struct ls_error *ls_time_order_write(struct ls_session *session,
                                                   const struct ls_time_order *order,
                                                   struct ls_sink *sink);
