/*
 * Data that stalls on DRAM, on another NUMA node or on the TLB, accesses that are split across
 * lines, and aborted transactions. The tallies ride on another analysis's pass over the capture.
 */
#pragma once

#include "analysis/explain/describe.h"

struct ls_stalls;

/* nullptr when memory runs out. */
struct ls_stalls *ls_stalls_create(struct ls_session *session);
void ls_stalls_destroy(struct ls_stalls *stalls);
LS_DEFINE_CLEANUP(ls_stalls)

/* The columns that the pass must ask for, besides its own. None of them is a located column. */
uint64_t ls_stalls_columns(const struct ls_stalls *stalls);
/* Give it each batch of one pass that skips auxiliary events, before the batch is narrowed. */
[[nodiscard]] struct ls_error *ls_stalls_add(struct ls_stalls *stalls, unsigned worker,
                                             const struct ls_batch *batch);

/* Once sharing is found: appends the findings, unranked and without advice. */
[[nodiscard]] struct ls_error *ls_find_stalls(struct ls_stalls *stalls,
                                              struct ls_describer *describer);
