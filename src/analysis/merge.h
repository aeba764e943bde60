/*
 * A pass in time order. Workers turn the accesses of each chunk into items, which are any bytes,
 * and the items are handed on in (when, order) order. Only the chunks that overlap the current
 * moment are held in memory, so the session should have small chunks.
 */
#pragma once

#include "analysis/session.h"

struct ls_ordered_pass {
    const char *stage; /* for the progress bar */
    uint64_t columns;
    /*
     * Appends a row's item, or nothing, on any thread. Sets `failed` if memory runs out. A batch's
     * rows come in turn, from 0.
     */
    void (*encode)(void *context, unsigned worker, const struct ls_batch *batch, size_t row,
                   struct ls_text *items);
    /* Receives each item, unaligned, one at a time. */
    struct ls_error *(*emit)(void *context, const char *item, size_t length);
    void *context;
};

LS_MUST_USE struct ls_error *ls_session_scan_in_order(struct ls_session *session,
                                                      const struct ls_ordered_pass *pass);
