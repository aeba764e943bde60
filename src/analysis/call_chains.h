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

/* The session must outlast the chains. The options are copied, and their style is not none. */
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

/* The report's id for a worker's row, or LS_NO_CALL_ROW to drop it. Many may get the same id. */
typedef uint64_t ls_call_row_fn(void *context, unsigned worker, uint64_t row);

/* Call once, after the last add. `rename` is NULL if all workers used the report's own ids. */
LS_MUST_USE struct ls_error *ls_call_chains_merge(struct ls_call_chains *chains,
                                                  ls_call_row_fn *rename, void *context);
