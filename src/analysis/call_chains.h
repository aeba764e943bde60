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
[[nodiscard]] struct ls_error *ls_call_chains_create(struct ls_session *session,
                                                     const struct ls_call_options *options,
                                                     struct ls_call_chains **chains);
void ls_call_chains_destroy(struct ls_call_chains *chains);
LS_DEFINE_CLEANUP(ls_call_chains)

/* An access that has a chain, in a batch that has LS_FRAME_COLUMNS. */
struct ls_call_access {
    size_t index; /* in the batch */
    uint64_t row;
    uint64_t period; /* what it adds to the row: its weight in `mem report` */
    /* The results, which count from 0 for each worker, in order of first appearance. */
    uint32_t chain;
    uint32_t tally; /* stands for the pair of row and chain */
};

/*
 * Counts accesses towards their rows. With many at once, their cache misses
 * overlap. False when memory runs out.
 */
[[nodiscard]] bool ls_call_chains_add(struct ls_call_chains *chains, unsigned worker,
                                      const struct ls_batch *batch, struct ls_call_access *accesses,
                                      size_t count);

/* The same, but only gives each access its `chain`. */
[[nodiscard]] bool ls_call_chains_identify(struct ls_call_chains *chains, unsigned worker,
                                           const struct ls_batch *batch,
                                           struct ls_call_access *accesses, size_t count);

/* Call after the last add. It numbers the frames of all workers' chains alike, if none has yet. */
[[nodiscard]] struct ls_error *ls_call_chains_unite(struct ls_call_chains *chains);
/* Once united: the distinct frames. */
const struct ls_frame *ls_call_chains_sites(const struct ls_call_chains *chains, size_t *count);
/* Once united: a worker's chains by their numbers, as arrays of uint32_t that index the sites. */
const struct ls_interner *ls_call_chains_of(const struct ls_call_chains *chains, unsigned worker);

/*
 * The report's id for a worker's row, or LS_NO_CALL_ROW to drop it. Many may get the same id. It is
 * called on all threads.
 */
typedef uint64_t ls_call_row_fn(void *context, unsigned worker, uint64_t row);

/* Call once, after the last add. */
[[nodiscard]] struct ls_error *ls_call_chains_merge(struct ls_call_chains *chains,
                                                    ls_call_row_fn *rename, void *context);
