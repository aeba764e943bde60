/*
 * The Children column. While samples are gathered, each worker only counts distinct pairs of a row
 * and a call chain. Afterwards, each pair is added once to the row of every function on its chain.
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

/* Counts an access that has a chain, in the worker's stacks. False when memory runs out. */
LS_MUST_USE bool ls_stacks_add(struct ls_stacks *stacks, const struct ls_report_state *state,
                               unsigned worker, const struct ls_access *access,
                               struct ls_gathered_id id);

/* Call between gathering and merging. `stacks` has an entry for each worker. */
LS_MUST_USE struct ls_error *ls_report_add_callers(struct ls_report_state *state,
                                                   const struct ls_stacks *stacks);
