/*
 * Every state of every address space, as search trees that share their unchanged nodes. A state is
 * the index of its root, and 0 is the empty one. So a fork costs nothing, a new mapping costs a
 * logarithm, and any past state can be searched directly. Private to timeline/.
 */
#pragma once

#include "base/vector.h"

enum {
    LS_MAX_MAP_NODES = 1 << 26,
};

/* What is left of a mapping after later ones have covered parts of it. */
struct ls_piece {
    uint64_t start;
    uint64_t end;
    uint32_t mapping;    /* 0 for a gap */
    uint32_t generation; /* how often these addresses have become other memory */
};

/* A zeroed forest is empty. */
struct ls_map_forest {
    LS_VECTOR(struct ls_map_node) nodes;
    uint64_t salt; /* shapes the trees, and changes no answer */
    size_t frozen; /* nodes below this index belong to states that must last */
    bool failed;   /* memory ran out or LS_MAX_MAP_NODES was reached; states since are wrong */
};

struct ls_map_node {
    struct ls_piece piece;
    uint32_t children[2];
};

/* The piece or the whole gap that holds an address. The last gap ends at UINT64_MAX. */
struct ls_piece ls_map_tree_find(const struct ls_map_forest *forest, uint32_t root,
                                 uint64_t address);
/* Returns the state with `piece` over whatever was there. It may reuse unfrozen nodes of `root`. */
uint32_t ls_map_tree_put(struct ls_map_forest *forest, uint32_t root, struct ls_piece piece);

/* Keeps all states made so far as they are. */
static inline void ls_map_forest_freeze(struct ls_map_forest *forest)
{
    forest->frozen = forest->nodes.count;
}
