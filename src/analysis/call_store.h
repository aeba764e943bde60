/* The inside of ls_call_chains, shared by the files that fill it, name it and make trees of it. */
#pragma once

#include "analysis/call_steps.h"
#include "analysis/call_tree.h"

/* How much one chain counts in one row. An entry of a hash table, keyed by the first two. */
struct ls_call_tally {
    uint64_t row;
    uint64_t chain;
    struct ls_call_weight weight;
    /* The merge sets these two. */
    const struct ls_call_worker *owner;
    const struct ls_call_tally *next; /* of the same row of the report */
};

/* The tails that one worker has for one row. An entry of a hash table, keyed by the row. */
struct ls_call_tails {
    uint64_t row;
    LS_VECTOR(struct ls_call_tail) list;
    /* The merge sets these two. */
    const struct ls_call_worker *owner;
    const struct ls_call_tails *next;
};

struct ls_call_worker {
    struct ls_hash seen;       /* from a recorded chain's digest to its id in `chains` */
    struct ls_interner chains; /* arrays of uint32_t, which index `sites` */
    struct ls_hash sites;      /* struct ls_frame, each once */
    struct ls_hash tallies;
    struct ls_hash tails;
    ls_frames frames;           /* scratch */
    ls_call_ids ids;            /* scratch */
    struct ls_call_steps steps; /* for the trees that this worker builds */
    char gap[128];              /* keeps workers off each other's cache lines */
};

struct ls_call_row {
    uint64_t row;
    const struct ls_call_tally *tallies;
    const struct ls_call_tails *tails;
};

struct ls_call_chains {
    struct ls_call_options options;
    struct ls_hash rows;
    unsigned worker_count;
    struct ls_call_worker workers[];
};

/* A tally's chain, as indices into its worker's `sites`. */
static inline const uint32_t *ls_call_sites(const struct ls_call_worker *worker,
                                            const struct ls_call_tally *tally, size_t *count)
{
    const struct ls_interned *chain = ls_interned(&worker->chains, (uint32_t)tally->chain);
    *count = chain->length / sizeof(uint32_t);
    return (const void *)chain->bytes;
}
