#include "decode/timer/recipe.h"

enum {
    /* Instructions that may stand between an access and the sample, having retired with it. */
    MAX_SKID = 3,
    MAX_OUTCOMES = 16,
    MAX_RETURNS = 4,
    X86_COUNT_REGISTER = 2,
};

struct draft {
    struct ls_outcome outcome;
    struct ls_working working;
};

struct search {
    const struct ls_machine_code *code;
    struct ls_graphs *graphs;
    const struct ls_flow_graph *graph; /* of the path's earliest instruction */
    bool in_callee;
    struct ls_error *error;
    struct ls_path path;
    struct draft drafts[MAX_OUTCOMES + 1]; /* the last takes all that do not fit */
    unsigned count;
};

static const struct ls_instruction *earliest(const struct ls_path *path)
{
    return path->length ? path->instructions[path->length - 1] : path->sampled;
}

static const struct ls_basic_block *block_of(const struct ls_flow_graph *graph,
                                             const struct ls_instruction *instruction)
{
    return ls_flow_graph_block(graph, (uint32_t)(instruction - graph->instructions.items));
}

/* The one instruction that can run just before another, or nullptr. */
static const struct ls_instruction *only_predecessor(const struct ls_flow_graph *graph,
                                                     const struct ls_instruction *instruction)
{
    const struct ls_basic_block *block = block_of(graph, instruction);
    if (graph->jump_registers)
        return nullptr;
    if (instruction != &graph->instructions.items[block->first])
        return instruction - 1;
    if (block->is_open || block->edge_count != 1)
        return nullptr;
    return &graph->instructions.items[graph->edges.items[block->first_edge].from];
}

/* The path so far, and before it whatever must have run. */
static struct ls_path whole_path(const struct search *search)
{
    struct ls_path path = search->path;
    while (path.length < LS_MAX_PATH) {
        const struct ls_instruction *before = only_predecessor(search->graph, earliest(&path));
        if (!before || ls_is_any_call(before))
            break;
        path.instructions[path.length++] = before;
    }
    return path;
}

static struct draft *add_draft(struct search *search, enum ls_unresolved unresolved)
{
    struct draft *draft = &search->drafts[LS_MIN(search->count, MAX_OUTCOMES)];
    search->count++;
    *draft = (struct draft){.outcome.unresolved = (uint8_t)unresolved};
    return draft;
}

static struct draft *add_dead_end(struct search *search, const struct ls_path *path,
                                  enum ls_unresolved unresolved)
{
    struct draft *draft = add_draft(search, unresolved);
    ls_path_guard(path, search->code, &draft->working);
    return draft;
}

/* Of two, the one that is not a stack slot, or else the one that is written. */
static const struct ls_memory_operand *main_operand(const struct ls_instruction *instruction)
{
    const struct ls_memory_operand *operands = instruction->operands;
    if (instruction->operand_count == 1 || operands[1].implicit)
        return operands;
    return &operands[operands[0].implicit || operands[1].writes];
}

/* Fills in an access whose address is what `form` came to at a point. */
static void solve_access(const struct ls_path *path, unsigned point,
                         const struct ls_instruction *instruction, const struct ls_sum_form *form,
                         struct draft *draft)
{
    const struct ls_memory_operand *operand = main_operand(instruction);
    if (operand->opaque)
        draft->outcome.unresolved = LS_UNRESOLVED_OPAQUE;
    else if (!ls_path_solve(path, point, form, &draft->working))
        draft->outcome.unresolved = ls_sum_registers(form) & ~path->recorded
                                        ? LS_UNRESOLVED_REGISTERS
                                        : LS_UNRESOLVED_OVERWRITTEN;
    else
        draft->outcome = (struct ls_outcome){
            .address_slot = (uint8_t)(LS_FIRST_STEP_SLOT + draft->working.step_count - 1),
            .width = operand->width,
            .reads = operand->reads,
            .writes = operand->writes,
            .atomic = operand->atomic,
            .instruction = instruction->address,
        };
}

static bool recurs(const struct search *search, const struct ls_instruction *access)
{
    const struct ls_instruction *sampled = search->path.sampled;
    uint32_t registers = ls_sum_registers(&main_operand(access)->address);
    if (search->in_callee || access < sampled || access - sampled > LS_MAX_PATH ||
        !ls_path_keeps(&search->path, search->path.length, registers))
        return false;
    for (const struct ls_instruction *at = sampled; at < access; at++)
        if (at->written & registers || at->flow != LS_FLOW_NEXT)
            return false;
    return true;
}

/* The path's earliest instruction touches memory. */
static void add_access(struct search *search)
{
    const struct ls_instruction *access = earliest(&search->path);
    struct ls_path path = whole_path(search);
    /* A string instruction steps either way, and a repeated one may have touched nothing. */
    if (access->is_string) {
        add_dead_end(search, &path, LS_UNRESOLVED_OVERWRITTEN);
        return;
    }
    struct draft *draft = add_draft(search, LS_RESOLVED);
    solve_access(&path, search->path.length, access, &main_operand(access)->address, draft);
    draft->outcome.recurs = recurs(search, access);
    ls_path_guard(&path, search->code, &draft->working);
}

/* A repeated string instruction is interrupted part-way, with its registers at the next element. */
static void add_interrupted_string(struct search *search)
{
    const struct ls_path *path = &search->path;
    if (!ls_path_keeps(path, 0, LS_BIT(X86_COUNT_REGISTER))) {
        add_draft(search, LS_UNRESOLVED_REGISTERS);
        return;
    }
    struct draft *draft = add_draft(search, LS_RESOLVED);
    solve_access(path, 0, path->sampled, &main_operand(path->sampled)->address, draft);
    draft->working.guards[draft->working.guard_count++] =
        (struct ls_condition){UINT64_MAX, X86_COUNT_REGISTER};
}

/* A jump through a register leaves its target there. */
static void add_unknown_jumps(struct search *search)
{
    const struct ls_path *path = &search->path;
    for (uint32_t left = search->graph->jump_registers; left; left &= left - 1) {
        struct ls_assignment equation = {
            (uint8_t)__builtin_ctz(left),
            {(int64_t)earliest(path)->address, .base = LS_NO_REGISTER, .index = LS_NO_REGISTER,
             .from_pc = true},
        };
        struct draft *draft = add_dead_end(search, path, LS_UNRESOLVED_ENTRY);
        ls_path_guard_equal(path, path->length, &equation, &draft->working);
    }
}

static void search_predecessors(struct search *search);
static void search_from(struct search *search, const struct ls_instruction *instruction);

static bool may_jump_out(const struct ls_flow_graph *graph, const struct ls_instruction *jump)
{
    return jump->flow == LS_FLOW_INDIRECT_JUMP ||
           (ls_is_direct_jump(jump) && !ls_flow_graph_find(graph, jump->target));
}

/* What runs before the instruction after a call is one of the callee's returns. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void search_callee(struct search *search, const struct ls_instruction *call)
{
    struct ls_flow_graph callee = {};
    if (call->flow == LS_FLOW_CALL && call->target && !search->in_callee && !search->error)
        search->error = ls_graphs_find(search->graphs, search->code, call->target, &callee);
    unsigned returns = 0;
    bool jumps_out = false;
    LS_FOR_EACH(block, &callee.blocks) {
        returns += callee.instructions.items[block->last].flow == LS_FLOW_RETURN;
        jumps_out |= may_jump_out(&callee, &callee.instructions.items[block->last]);
    }
    if (jumps_out || !returns || returns > MAX_RETURNS) {
        add_dead_end(search, &search->path, LS_UNRESOLVED_ENTRY);
        return;
    }
    const struct ls_flow_graph *caller = search->graph;
    search->graph = &callee;
    search->in_callee = true;
    LS_FOR_EACH(block, &callee.blocks)
        if (callee.instructions.items[block->last].flow == LS_FLOW_RETURN)
            search_from(search, &callee.instructions.items[block->last]);
    search->graph = caller;
    search->in_callee = false;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_SKID bounds it */
static void search_from(struct search *search, const struct ls_instruction *instruction)
{
    struct ls_path *path = &search->path;
    if (search->count > MAX_OUTCOMES)
        return;
    if (ls_is_any_call(instruction)) {
        search_callee(search, instruction);
        return;
    }
    path->instructions[path->length++] = instruction;
    /* A return is predicted, so nothing waits for its stack slot. */
    if (instruction->operand_count && instruction->flow != LS_FLOW_RETURN) {
        add_access(search);
    } else if (path->length > MAX_SKID || instruction->is_slow) {
        struct ls_path whole = whole_path(search);
        add_dead_end(search, &whole, LS_UNRESOLVED_NO_ACCESS);
    } else {
        search_predecessors(search);
    }
    path->length--;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void search_predecessors(struct search *search)
{
    const struct ls_flow_graph *graph = search->graph;
    const struct ls_instruction *instruction = earliest(&search->path);
    const struct ls_basic_block *block = block_of(graph, instruction);
    add_unknown_jumps(search);
    if (instruction != &graph->instructions.items[block->first]) {
        search_from(search, instruction - 1);
        return;
    }
    if (block->is_open || !block->edge_count)
        add_dead_end(search, &search->path, LS_UNRESOLVED_ENTRY);
    for (uint32_t i = 0; i < block->edge_count; i++)
        search_from(search,
                    &graph->instructions.items[graph->edges.items[block->first_edge + i].from]);
}

static const void *copy_of(struct ls_arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = ls_arena_array(arena, LS_MAX(count, 1), size);
    return copy ? memcpy(copy, items, count * size) : nullptr;
}

static struct ls_error *keep_drafts(const struct search *search, struct ls_arena *arena,
                                    struct ls_recipe *recipe)
{
    struct ls_outcome *outcomes = ls_arena_array(arena, search->count, sizeof(*outcomes));
    LS_NEED(outcomes);
    *recipe = (struct ls_recipe){outcomes, (uint8_t)search->count};
    for (unsigned i = 0; i < search->count; i++) {
        const struct ls_working *working = &search->drafts[i].working;
        struct ls_outcome *outcome = &outcomes[i];
        *outcome = search->drafts[i].outcome;
        outcome->step_count = working->step_count;
        outcome->guard_count = working->guard_count;
        outcome->steps =
            copy_of(arena, working->steps, working->step_count, sizeof(*working->steps));
        outcome->guards =
            copy_of(arena, working->guards, working->guard_count, sizeof(*working->guards));
        LS_NEED(outcome->steps && outcome->guards);
        for (unsigned step = 0; step < working->step_count; step++)
            recipe->needed |= ls_sum_registers(&working->steps[step]);
        for (unsigned guard = 0; guard < working->guard_count; guard++)
            recipe->needed |= LS_BIT(working->guards[guard].tested) & search->path.recorded;
    }
    return nullptr;
}

/* The cause that all paths share, or LS_RESOLVED. */
static enum ls_unresolved common_cause(const struct search *search)
{
    if (search->count > MAX_OUTCOMES)
        return LS_UNRESOLVED_AMBIGUOUS;
    for (unsigned i = 1; i < search->count; i++)
        if (search->drafts[i].outcome.unresolved != search->drafts[0].outcome.unresolved)
            return LS_RESOLVED;
    return search->drafts[0].outcome.unresolved;
}

struct ls_error *ls_recipe_make(const struct ls_machine_code *code, struct ls_graphs *graphs,
                                uint64_t address, uint64_t recorded, struct ls_arena *arena,
                                struct ls_recipe *recipe)
{
    struct ls_flow_graph graph;
    LS_TRY(ls_graphs_find(graphs, code, address, &graph));
    const struct ls_instruction *sampled = ls_flow_graph_find(&graph, address);
    *recipe = (struct ls_recipe){.unresolved = LS_UNRESOLVED_NO_FUNCTION};
    if (!sampled || sampled->address != address)
        return nullptr;

    struct search search = {code, graphs, &graph, .path = {sampled, .recorded = recorded}};
    if (sampled->is_string && sampled->is_repeated && sampled->operand_count)
        add_interrupted_string(&search);
    else
        search_predecessors(&search);
    LS_TRY(search.error);
    recipe->unresolved = (uint8_t)common_cause(&search);
    return recipe->unresolved ? nullptr : keep_drafts(&search, arena, recipe);
}
