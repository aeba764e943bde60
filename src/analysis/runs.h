/*
 * Batches that wait to be merged by time. A run is a packed copy of one batch, sorted. It never
 * changes, so any number of threads may read slices of time from the same runs.
 */
#pragma once

#include "decode/batch.h"

/* `when` above `order`, so that one comparison without a branch orders two accesses. */
typedef unsigned __int128 ls_moment;
#define LS_NEVER (~(ls_moment)0)
#define LS_MOMENT_COLUMNS (LS_COLUMN(WHEN) | LS_COLUMN(ORDER))

static inline ls_moment ls_moment_of(uint64_t when, uint64_t order)
{
    return (ls_moment)when << 64 | order;
}

struct ls_sorted_row {
    uint64_t when;
    uint64_t order;
    const uint8_t *cells;
};

struct ls_sorted_run {
    ls_moment first;
    ls_moment last;
    struct ls_sorted_row *rows; /* free this, and all of the run is freed */
    size_t count;
};

static inline ls_moment ls_sorted_moment(const struct ls_sorted_run *run, size_t row)
{
    return ls_moment_of(run->rows[row].when, run->rows[row].order);
}

/* The accesses from one moment up to, but without, another. */
struct ls_slice {
    ls_moment from;
    ls_moment to;
    LS_VECTOR(struct ls_sorted_run) runs; /* all that hold any of them */
};

/* One thread's room to pack and to read in. */
struct ls_sorter;

/* Runs keep these columns, and what they were located by. nullptr when memory runs out. */
struct ls_sorter *ls_sorter_create(const struct ls_timeline *timeline, uint64_t columns);
void ls_sorter_destroy(struct ls_sorter *sorter);
LS_DEFINE_CLEANUP(ls_sorter)

/* Uses up a batch, which has rows and LS_MOMENT_COLUMNS too. False when memory runs out. */
[[nodiscard]] bool ls_sorter_pack(struct ls_sorter *sorter, struct ls_batch *batch,
                                  struct ls_sorted_run *run);

/* Starts to read a slice. False when memory runs out. */
[[nodiscard]] bool ls_sorter_seek(struct ls_sorter *sorter, const struct ls_slice *slice);
/* The slice's next accesses in time order, or nullptr at its end. */
const struct ls_batch *ls_sorter_next(struct ls_sorter *sorter);
