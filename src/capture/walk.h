/*
 * One pass over a stretch of records, which sorts them into what the capture keeps. Walks of
 * different stretches may run at once. Private to capture/.
 */
#pragma once

#include "capture/capture.h"

enum ls_walk_ending {
    LS_WALK_WHOLE,
    LS_WALK_CUT_SHORT, /* the data ends inside a record */
    LS_WALK_DAMAGED,   /* a record's size is impossible, so the next cannot be found */
};

struct ls_walk {
    uint64_t start;
    uint64_t end; /* after the last whole record */
    enum ls_walk_ending ending;
    LS_VECTOR(struct ls_extent) chunks;
    LS_VECTOR(struct ls_extent) compressed; /* the pieces of one zstd stream */
    LS_VECTOR(struct ls_aux_buffer) aux_buffers;
    LS_VECTOR(struct ls_record) records; /* their bodies still end in the sample id */
    uint64_t record_counts[LS_RECORD_TYPES];
    struct ls_arena bodies;
};

/* Walks the records that begin from `start` up to `stop`, in data that ends at `limit`. */
[[nodiscard]] struct ls_error *ls_walk_records(const struct ls_capture *capture, uint64_t start,
                                               uint64_t stop, uint64_t limit, struct ls_walk *walk);
void ls_walk_free(struct ls_walk *walk);

/* A likely start of a sample, soon after `position`, or 0. Only a walk can confirm it. */
[[nodiscard]] struct ls_error *ls_guess_record(const struct ls_capture *capture, uint64_t position,
                                               uint64_t limit, uint64_t *guess);
