/*
 * The Children column. While samples are gathered, each worker only counts distinct pairs of a row
 * and a call chain. Afterwards those are sorted, and all that begin with the same frames are added
 * to the rows of those frames at once.
 */
#pragma once

#include "analysis/report/caller_keys.h"
#include "base/align.h"

/* The samples of one row that have one chain. */
struct ls_origin {
    struct ls_witness first;
    uint64_t latency;
};

/* A worker's, by the number of their tally among its call chains. */
struct ls_origins {
    LS_VECTOR(struct ls_origin) list;
    /* Once gathered, for each: its row's packed id, then the row's key. */
    LS_VECTOR(uint64_t) rows;
    char gap[LS_APART]; /* keeps workers off each other's cache lines */
};

/*
 * Notes an access under the tally that ls_call_chains_add gave it. Accesses must come in the same
 * order as they did there. False when memory runs out.
 */
[[nodiscard]] bool ls_origins_add(struct ls_origins *origins, const struct ls_plan *plan,
                                  const struct ls_access *access, uint8_t member, uint32_t tally);
void ls_origins_free(struct ls_origins *origins);

/* Call between gathering and merging. `origins` has an entry for each worker. */
[[nodiscard]] struct ls_error *ls_report_add_callers(struct ls_report_state *state,
                                                     struct ls_origins *origins);

/* The last stage of that: spreads a range of the sorted paths over one worker's rows. */
[[nodiscard]] struct ls_error *ls_report_spread(struct ls_report_state *state,
                                                const struct ls_origins *origins,
                                                const struct ls_caller_keys *keys, unsigned worker,
                                                size_t first, size_t end);
