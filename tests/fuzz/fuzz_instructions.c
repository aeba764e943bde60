/*
 * A byte that picks the instruction set, an address, a register value and the sizes of two
 * functions. Then come the functions, and any jump tables.
 */
#include "harness.h"

#include "decode/timer/recipe.h"

struct binary {
    struct ls_cursor bytes;
    uint64_t start;
    uint64_t end;
    struct ls_code_range functions[2];
};

static struct ls_cursor bytes_at(const void *context, uint64_t address)
{
    const struct binary *binary = context;
    if (address < binary->start || address >= binary->end)
        return (struct ls_cursor){};
    return ls_cursor_over(binary->bytes.at + (address - binary->start), binary->end - address,
                          false);
}

static bool function_at(const void *context, uint64_t address, struct ls_code_range *range)
{
    const struct binary *binary = context;
    *range = binary->functions[address >= binary->functions[1].start];
    return address >= range->start && address < range->end;
}

static void check_graph(const struct ls_flow_graph *graph)
{
    for (uint32_t i = 0; i < graph->instructions.count; i++) {
        const struct ls_instruction *instruction = &graph->instructions.items[i];
        assert(ls_flow_graph_find(graph, instruction->address) == instruction);
        const struct ls_basic_block *block = ls_flow_graph_block(graph, i);
        assert(block->first <= i && i <= block->last);
    }
    LS_FOR_EACH(edge, &graph->edges)
        assert(ls_flow_graph_block(graph, edge->to)->first == edge->to &&
               ls_flow_graph_block(graph, edge->from)->last == edge->from);
}

/* Takes a timer sample at each instruction. */
static struct ls_error *sample(const struct ls_machine_code *code, struct ls_graphs *graphs,
                               const struct ls_flow_graph *graph, uint64_t value)
{
    LS_AUTO(ls_arena_free) struct ls_arena arena = {};
    LS_FOR_EACH(instruction, &graph->instructions) {
        struct ls_recipe recipe;
        LS_TRY(ls_recipe_make(code, graphs, instruction->address, LS_BIT(LS_FIRST_STEP_SLOT) - 1,
                              &arena, &recipe));
        uint64_t slots[LS_SLOTS];
        for (size_t i = 0; i < LS_SLOTS; i++)
            slots[i] = value * (i + 1);
        struct ls_resolution resolution = ls_recipe_follow(&recipe, slots, 0);
        assert(resolution.access || resolution.unresolved != LS_RESOLVED);
    }
    return nullptr;
}

struct ls_error *fuzz(struct ls_cursor input)
{
    struct binary binary;
    struct ls_machine_code code = {ls_cursor_u8(&input) % 2, &binary, bytes_at, function_at};
    binary.start = ls_cursor_u64(&input);
    uint64_t value = ls_cursor_u64(&input);
    uint16_t first_size = ls_cursor_u16(&input);
    uint16_t second_size = ls_cursor_u16(&input);
    binary.bytes = input;
    if (ckd_add(&binary.end, binary.start, ls_cursor_left(&input)))
        return nullptr;
    uint64_t split = binary.start + LS_MIN(first_size, binary.end - binary.start);
    binary.functions[0] = (struct ls_code_range){binary.start, split};
    binary.functions[1] =
        (struct ls_code_range){split, split + LS_MIN(second_size, binary.end - split)};

    LS_AUTO(ls_graphs_free) struct ls_graphs graphs = ls_graphs_empty();
    struct ls_flow_graph graph;
    LS_TRY(ls_graphs_find(&graphs, &code, binary.start, &graph));
    check_graph(&graph);
    return sample(&code, &graphs, &graph, value);
}
