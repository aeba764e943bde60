/*
 * One function's control-flow graph: its instructions, its basic blocks, and what can run just
 * before each block. It takes in the parts that the compiler moved away, such as `main.cold`, if
 * they jump back. A call does not end a block. Once built, a graph never changes.
 */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "isa/code.h"

enum {
    LS_MAX_FUNCTION_SIZE = 1 << 20,
};

struct ls_basic_block {
    uint32_t first; /* instructions */
    uint32_t last;
    uint32_t first_edge; /* those that lead here */
    uint32_t edge_count;
    /*
     * Control also arrives from outside the graph: at the function's entry, and wherever no edge
     * leads, as at a landing pad. Padding that nothing reaches is not open, and leads nowhere.
     */
    bool is_open;
};

/* Both are instructions: the last of one block, and the first of another. */
struct ls_flow_edge {
    uint32_t from;
    uint32_t to;
};

/* A zeroed graph is empty. */
struct ls_flow_graph {
    LS_VECTOR(struct ls_instruction) instructions; /* by address */
    LS_VECTOR(struct ls_basic_block) blocks;       /* by address */
    LS_VECTOR(struct ls_flow_edge) edges;          /* by `to`, then `from`; each once */
    /* A bit for each register through which a jump, whose table was not found, may go anywhere. */
    uint32_t jump_registers;
};

/* Conditional or not. */
static inline bool ls_is_direct_jump(const struct ls_instruction *instruction)
{
    return instruction->flow == LS_FLOW_BRANCH || instruction->flow == LS_FLOW_JUMP;
}

/* Leaves the graph empty if the function is too large, or holds bytes that are no instruction. */
[[nodiscard]] struct ls_error *ls_flow_graph_build(const struct ls_machine_code *code,
                                                   struct ls_code_range function,
                                                   struct ls_flow_graph *graph);
void ls_flow_graph_free(struct ls_flow_graph *graph);

/* The instruction that holds the byte at an address, or nullptr. */
const struct ls_instruction *ls_flow_graph_find(const struct ls_flow_graph *graph,
                                                uint64_t address);
/* The block that holds an instruction, given by its index. */
const struct ls_basic_block *ls_flow_graph_block(const struct ls_flow_graph *graph,
                                                 uint32_t instruction);
