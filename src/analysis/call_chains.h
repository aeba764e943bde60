/*
 * Gathers the call chains of a report's rows. Workers add accesses under row ids of their own, one
 * merge renames those to the report's, and call_tree.h then makes a tree of each row that is shown.
 */
#pragma once

#include "analysis/call_options.h"
#include "analysis/frames.h"
#include "analysis/session.h"

#define LS_NO_CALL_ROW UINT64_MAX

struct ls_call_chains;

/* The session must outlast the chains. The options are copied. */
LS_MUST_USE struct ls_error *ls_call_chains_create(struct ls_session *session,
                                                   const struct ls_call_options *options,
                                                   struct ls_call_chains **chains);
void ls_call_chains_destroy(struct ls_call_chains *chains);
LS_DEFINE_CLEANUP(ls_call_chains)

/*
 * Counts access `index` of a batch, which has LS_FRAME_COLUMNS, towards `row`. `period` is what the
 * access adds to the row: its weight in `mem report`. False when memory runs out.
 */
LS_MUST_USE bool ls_call_chains_add(struct ls_call_chains *chains, unsigned worker,
                                    const struct ls_batch *batch, size_t index, uint64_t row,
                                    uint64_t period);

/* As ls_call_chains_add for an access that has a chain. Numbers each worker's pairs of the two. */
LS_MUST_USE bool ls_call_chains_tally(struct ls_call_chains *chains, unsigned worker,
                                      const struct ls_batch *batch, size_t index, uint64_t row,
                                      uint64_t period, uint32_t *number);

/* Only numbers an access's chain, among the worker's own. False when memory runs out. */
LS_MUST_USE bool ls_call_chains_identify(struct ls_call_chains *chains, unsigned worker,
                                         const struct ls_batch *batch, size_t index,
                                         uint32_t *chain);
/* Replaces `frames` with those of such a chain. False when memory runs out. */
LS_MUST_USE bool ls_call_chains_frames(const struct ls_call_chains *chains, unsigned worker,
                                       uint32_t chain, ls_frames *frames);

/* What is left of a tallied chain without its first frames, and the next frame's first steps. */
struct ls_call_tail {
    uint32_t tally;
    uint16_t frames;
    uint16_t steps;
};

/* Counts all of a tally towards another row too, such as a caller's. False when memory runs out. */
LS_MUST_USE bool ls_call_chains_add_tail(struct ls_call_chains *chains, unsigned worker,
                                         uint64_t row, struct ls_call_tail tail);

/* The report's id for a worker's row, or LS_NO_CALL_ROW to drop it. Many may get the same id. */
typedef uint64_t ls_call_row_fn(void *context, unsigned worker, uint64_t row);

/* Call once, after the last add. `rename` is NULL if all workers used the report's own ids. */
LS_MUST_USE struct ls_error *ls_call_chains_merge(struct ls_call_chains *chains,
                                                  ls_call_row_fn *rename, void *context);
