/*
 * Rides on the first pass of an explanation, and notes which cache lines may be the costliest, so
 * that the overview keeps no entry for each line of a capture. Lines share counters by a hash of
 * their address: one is passed over only if a thousand counters are above its own.
 */
#pragma once

#include "analysis/session.h"

enum {
    LS_SCOUT_BITS = 18,
};

struct ls_scout {
    unsigned line_bits;
    LS_VECTOR(uint64_t *) counters; /* of each worker */
    /* After ls_scout_pick: */
    uint64_t *picked;     /* a bit for each counter */
    uint64_t passed_over; /* lines; an estimate, unless it is 0 */
};

/* Fills in a zeroed scout, which must be freed even after a failure, and the rider that feeds it.
 */
[[nodiscard]] struct ls_error *ls_scout_start(const struct ls_session *session,
                                              struct ls_scout *scout, struct ls_pass *rider);
[[nodiscard]] struct ls_error *ls_scout_pick(struct ls_scout *scout);
void ls_scout_free(struct ls_scout *scout);

static inline size_t ls_scout_counter(const struct ls_scout *scout, uint64_t address)
{
    return ls_hash_mix(ls_hash_mix(0, address >> scout->line_bits), 0) >> (64 - LS_SCOUT_BITS);
}

static inline bool ls_scout_picked(const struct ls_scout *scout, uint64_t address)
{
    size_t counter = ls_scout_counter(scout, address);
    return scout->picked[counter / 64] >> counter % 64 & 1;
}
