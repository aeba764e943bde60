/* The inside of ls_call_chains, shared by the files that fill it, name it and make trees of it. */
#pragma once

#include "analysis/call_steps.h"
#include "analysis/call_tree.h"
#include "base/align.h"

/* How much one chain counts in one row. An entry of a hash table, keyed by the first two. */
struct ls_call_tally {
    uint64_t row;
    uint64_t chain;
    struct ls_call_weight weight;
};

/*
 * A tally in its place in a sorted list. Within a group, the chains that begin with the same frames
 * stand together, shortest first. So a range of the list is a subtree, and is handled as one.
 */
struct ls_call_path {
    uint64_t group;
    const uint32_t *sites; /* the chain, as indices into the united `sites` */
    uint16_t length;
    uint16_t owner; /* the worker that has the tally */
    uint32_t tally;
    struct ls_call_weight sum; /* of this path and all before it */
};

typedef LS_VECTOR(struct ls_call_path) ls_call_paths;

/*
 * What a range of paths gives to a row's tree: all but their first frames, which they share, and
 * the first steps of the next frame, which they then share too.
 */
struct ls_call_tail {
    uint64_t row;
    uint32_t first;
    uint32_t end;
    uint16_t frames;
    uint16_t steps;
    uint32_t next; /* after the merge: the row's next tail plus 1, or 0 */
};

struct ls_call_row {
    uint64_t row;
    uint32_t tails; /* the first plus 1 */
};

struct ls_call_worker {
    struct ls_hash seen;       /* from a recorded chain's digest to its id in `chains` */
    struct ls_interner chains; /* arrays of uint32_t, which index `sites` */
    struct ls_hash sites;      /* struct ls_frame, each once; until the workers are united */
    struct ls_hash tallies;    /* until the merge */
    ls_call_paths unsorted;
    LS_VECTOR(struct ls_call_tail) tails;
    struct ls_hash rows;        /* after the merge, by the report's ids */
    ls_frames frames;           /* scratch */
    ls_call_ids ids;            /* scratch */
    struct ls_call_steps steps; /* for the trees that this worker builds */
    char gap[LS_APART];         /* keeps workers off each other's cache lines */
};

struct ls_call_chains {
    struct ls_call_options options;
    bool united;
    struct ls_hash sites;
    ls_call_paths paths;
    unsigned worker_count;
    struct ls_call_worker workers[];
};

/* How many threads, from 1 to all, are worth starting for so many frames, tallies or paths. */
unsigned ls_call_threads_for(const struct ls_call_chains *chains, size_t count);
size_t ls_call_tally_count(const struct ls_call_chains *chains);

/* Makes an unsorted path of a worker's tally. False when memory runs out. */
[[nodiscard]] bool ls_call_paths_add(struct ls_call_chains *chains, unsigned owner, size_t tally,
                                     uint64_t group);
/* Sorts the unsorted paths of all workers as one, and appends them to `paths`. */
[[nodiscard]] struct ls_error *ls_call_paths_sort(struct ls_call_chains *chains);

/* Of a range of sorted paths that is not empty. */
static inline struct ls_call_weight ls_call_paths_weight(const struct ls_call_chains *chains,
                                                         size_t first, size_t end)
{
    const struct ls_call_path *paths = chains->paths.items;
    struct ls_call_weight before = first ? paths[first - 1].sum : (struct ls_call_weight){};
    return (struct ls_call_weight){paths[end - 1].sum.period - before.period,
                                   paths[end - 1].sum.count - before.count};
}
