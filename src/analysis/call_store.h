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

struct ls_call_worker {
    struct ls_hash seen;       /* from a recorded chain's digest to its id in `chains` */
    struct ls_interner chains; /* arrays of uint32_t, which index `sites` */
    struct ls_hash sites;      /* struct ls_frame, each once */
    struct ls_hash tallies;
    ls_frames frames;           /* scratch */
    ls_call_ids ids;            /* scratch */
    struct ls_call_steps steps; /* for the trees that this worker builds */
    char gap[128];              /* keeps workers off each other's cache lines */
};

struct ls_call_row {
    uint64_t row;
    const struct ls_call_tally *tallies;
};

struct ls_call_chains {
    struct ls_call_options options;
    struct ls_hash rows;
    unsigned worker_count;
    struct ls_call_worker workers[];
};
