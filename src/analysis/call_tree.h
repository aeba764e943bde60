/* One row's call chains as a tree of named frames, cut at the threshold and in order for showing.
 */
#pragma once

#include "analysis/call_chains.h"

struct ls_call_weight {
    uint64_t period;
    uint64_t count;
};

static inline void ls_call_weight_add(struct ls_call_weight *sum, struct ls_call_weight weight)
{
    sum->period += weight.period;
    sum->count += weight.count;
}

/* A run of frames in which no chain ends or branches off. */
struct ls_call_node {
    size_t first_label; /* an index into the tree's labels */
    size_t label_count;
    size_t parent;
    size_t first_child; /* the children that pass the threshold stand together, heaviest first */
    size_t child_count;
    struct ls_call_weight self;  /* of the chains that end here */
    struct ls_call_weight total; /* of those, and of all that go on, shown or not */
};

/* Zero it at first, build in it any number of times, and free it with ls_call_tree_free. */
struct ls_call_tree {
    const struct ls_call_options *options;
    uint64_t row_period;
    uint64_t report_period;
    LS_VECTOR(struct ls_call_node) nodes; /* node 0 is the root, and has no frames */
    LS_VECTOR(const char *) labels;       /* raw text, which lasts as long as the chains do */
    LS_VECTOR(size_t) ends; /* flat and folded styles: the nodes to list, heaviest first */
};

/* A row that weighs less has no tree, so the merge may drop it. */
uint64_t ls_call_least_period(const struct ls_call_options *options, uint64_t report_period);

/*
 * `row_period` is the sum of the row's periods, with or without a chain. `report_period` is that of
 * the row's table (in c2c, of its cache line). Any thread may call, passing its worker number.
 */
[[nodiscard]] struct ls_error *ls_call_tree_build(struct ls_call_chains *chains, unsigned worker,
                                                  uint64_t row, uint64_t row_period,
                                                  uint64_t report_period,
                                                  struct ls_call_tree *tree);
void ls_call_tree_free(struct ls_call_tree *tree);
