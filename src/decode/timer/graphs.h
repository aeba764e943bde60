/* One thread's store of the functions that it has decoded. */
#pragma once

#include "base/hash.h"
#include "isa/flow_graph.h"

struct ls_graphs {
    struct ls_hash functions;
    size_t instruction_count;
};

struct ls_graphs ls_graphs_empty(void);
void ls_graphs_free(struct ls_graphs *graphs);
/* Forgets them all if they have grown large. */
void ls_graphs_trim(struct ls_graphs *graphs);

/*
 * The graph of the function that holds an address, which is empty if that is not known. It stays
 * the store's, and lasts until the next trim.
 */
[[nodiscard]] struct ls_error *ls_graphs_find(struct ls_graphs *graphs,
                                              const struct ls_machine_code *code, uint64_t address,
                                              struct ls_flow_graph *graph);
