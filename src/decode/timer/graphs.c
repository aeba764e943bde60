#include "decode/timer/graphs.h"

enum {
    MAX_INSTRUCTIONS = 1 << 18,
};

struct function_key {
    uint64_t binary;
    struct ls_code_range range;
};

struct function {
    struct function_key key;
    struct ls_flow_graph graph;
};

struct ls_graphs ls_graphs_empty(void)
{
    return (struct ls_graphs){ls_hash_of(sizeof(struct function_key), sizeof(struct function))};
}

void ls_graphs_free(struct ls_graphs *graphs)
{
    for (size_t i = 0; i < graphs->functions.count; i++)
        ls_flow_graph_free(&((struct function *)ls_hash_at(&graphs->functions, i))->graph);
    ls_hash_free(&graphs->functions);
    *graphs = ls_graphs_empty();
}

void ls_graphs_trim(struct ls_graphs *graphs)
{
    if (graphs->instruction_count > MAX_INSTRUCTIONS)
        ls_graphs_free(graphs);
}

struct ls_error *ls_graphs_find(struct ls_graphs *graphs, const struct ls_machine_code *code,
                                uint64_t address, struct ls_flow_graph *graph)
{
    *graph = (struct ls_flow_graph){};
    struct function_key key = {(uintptr_t)code->binary};
    if (!code->function_at(code->binary, address, &key.range))
        return nullptr;
    struct function *function = ls_hash_find(&graphs->functions, &key);
    if (!function) {
        LS_NEED(function = ls_hash_put(&graphs->functions, &key));
        LS_TRY(ls_flow_graph_build(code, key.range, &function->graph));
        graphs->instruction_count += function->graph.instructions.capacity;
    }
    *graph = function->graph;
    return nullptr;
}
