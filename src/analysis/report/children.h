/*
 * The Children column. While samples are gathered, each worker only counts distinct pairs of a row
 * and a call chain. Afterwards it sorts them, and all those that begin with the same frames are
 * added to the rows of those frames at once.
 */
#pragma once

#include "analysis/report/state.h"

/* The samples of one row that have one chain. */
struct ls_stack {
    struct ls_witness first;
    uint64_t latency;
};

/* A worker's, by the number of their tally among its call chains. */
struct ls_stacks {
    LS_VECTOR(struct ls_stack) list;
    char gap[128]; /* keeps workers off each other's cache lines */
};

/*
 * Notes an access in the stack of the tally that ls_call_chains_add gave it. Accesses must come in
 * the same order as they did there. False when memory runs out.
 */
LS_MUST_USE bool ls_stacks_add(struct ls_stacks *stacks, const struct ls_plan *plan,
                               const struct ls_access *access, uint8_t member, uint32_t tally);

/* Call between gathering and merging. `stacks` has an entry for each worker. */
LS_MUST_USE struct ls_error *ls_report_add_callers(struct ls_report_state *state,
                                                   const struct ls_stacks *stacks);
