/* Follows a function's values to a fixed point, and keeps the answer for each memory operand. */
#include "analysis/data/operand_types.h"

#include "analysis/data/state.h"
#include "analysis/module_code.h"
#include "base/hash.h"

#include <pthread.h>

enum {
    MAX_BLOCKS = 1 << 14,
    JOIN_WORK = 8,
};

struct answer_key {
    uint64_t module;
    uint64_t address;
    uint64_t operand;
};

struct answer {
    struct answer_key key;
    const struct ls_type *type;
    const char *name;
    uint64_t offset;
    uint32_t stride;
    bool is_variable;
};

/* The same for every worker's handle. Offsets repeat among the files of split DWARF. */
struct function_key {
    uint64_t module;
    uint64_t entry_offset;
    uint64_t start;
};

struct answers {
    LS_VECTOR(struct answer) list;
};

struct ls_operand_types {
    pthread_mutex_t lock; /* of the two tables */
    struct ls_hash followed;
    struct ls_hash answers; /* only those with a type */
};

struct block {
    struct ls_state in;
    struct ls_state out;
};

/* Times count the runs of blocks; 0 is never. */
struct visit {
    uint32_t first;
    uint32_t last;
    uint32_t seen; /* when it last took in the blocks that lead to it */
};

struct solver {
    struct ls_function *function;
    struct block *blocks;
    struct visit *visits;
    uint32_t *sources; /* for each edge, the block that it leaves */
    uint32_t clock;
    /* What holds in the blocks to which no edge leads: switch cases, or else landing pads. */
    struct ls_state stray;
    bool has_stray;
};

static void note_stray(struct solver *solver, const struct ls_state *state,
                       const struct ls_instruction *instruction)
{
    bool has_cases = solver->function->graph.jump_registers;
    if (instruction->flow != (has_cases ? LS_FLOW_INDIRECT_JUMP : LS_FLOW_CALL))
        return;
    if (!solver->has_stray) {
        solver->stray = *state;
        if (!has_cases)
            ls_state_unwind(solver->function, &solver->stray);
    } else if (has_cases) {
        ls_state_join(solver->function, &solver->stray, state, instruction->address, true);
    }
    solver->has_stray = true;
}

static void run_block(struct solver *solver, size_t number)
{
    struct ls_function *function = solver->function;
    const struct ls_basic_block *block = &function->graph.blocks.items[number];
    struct ls_state *state = &solver->blocks[number].out;
    *state = solver->blocks[number].in;
    for (uint32_t i = block->first; i <= block->last; i++) {
        ls_state_seed(function, state, i);
        note_stray(solver, state, &function->graph.instructions.items[i]);
        ls_state_step(function, state, i);
    }
    solver->visits[number].last = ++solver->clock;
}

static bool arrive(struct solver *solver, size_t number, const struct ls_state *state,
                   bool around_loop)
{
    struct ls_function *function = solver->function;
    function->work_left -= JOIN_WORK;
    if (!solver->visits[number].first) {
        solver->visits[number].first = ++solver->clock;
        solver->blocks[number].in = *state;
        return true;
    }
    uint32_t first = function->graph.blocks.items[number].first;
    return ls_state_join(function, &solver->blocks[number].in, state,
                         function->graph.instructions.items[first].address, around_loop);
}

/* Takes in what has changed on the ways to a block. True if the block must run again. */
static bool gather(struct solver *solver, size_t number)
{
    const struct ls_basic_block *block = &solver->function->graph.blocks.items[number];
    struct visit *visit = &solver->visits[number];
    bool changed = false;
    if (block->is_open && block->first != solver->function->entry && solver->has_stray)
        changed = arrive(solver, number, &solver->stray, true);
    for (uint32_t i = 0; i < block->edge_count; i++) {
        uint32_t source = solver->sources[block->first_edge + i];
        const struct visit *from = &solver->visits[source];
        if (from->last > visit->seen)
            changed |=
                arrive(solver, number, &solver->blocks[source].out, from->first >= visit->first);
    }
    visit->seen = solver->clock;
    solver->function->work_left -= 1 + block->edge_count / JOIN_WORK;
    return changed;
}

static size_t block_number(const struct ls_flow_graph *graph, uint32_t instruction)
{
    return (size_t)(ls_flow_graph_block(graph, instruction) - graph->blocks.items);
}

static bool solve(struct solver *solver)
{
    struct ls_function *function = solver->function;
    const struct ls_flow_graph *graph = &function->graph;
    for (size_t i = 0; i < graph->edges.count; i++)
        solver->sources[i] = (uint32_t)block_number(graph, graph->edges.items[i].from);
    size_t entry = block_number(graph, function->entry);
    ls_state_enter(function, &solver->stray);
    arrive(solver, entry, &solver->stray, false);
    run_block(solver, entry);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < graph->blocks.count; i++) {
            if (function->work_left < 0)
                return false;
            if (gather(solver, i)) {
                run_block(solver, i);
                changed = true;
            }
        }
    }
    return true;
}

static bool keep_answers(struct answers *answers, struct ls_function *function,
                         const struct ls_basic_block *block, struct ls_state *state)
{
    for (uint32_t i = block->first; i <= block->last; i++) {
        const struct ls_instruction *instruction = &function->graph.instructions.items[i];
        ls_state_seed(function, state, i);
        for (unsigned n = 0; n < instruction->operand_count; n++) {
            struct ls_value place = ls_state_place(function, state, i, &instruction->operands[n]);
            struct answer_key key = {(uintptr_t)function->module, instruction->address, n};
            if (ls_value_settle(&place) &&
                !LS_PUSH(&answers->list, (struct answer){key, place.type, place.name, place.offset,
                                                         place.stride, place.is_variable}))
                return false;
        }
        ls_state_step(function, state, i);
    }
    return true;
}

static void follow(struct answers *answers, struct ls_function *function)
{
    const struct ls_flow_graph *graph = &function->graph;
    if (graph->blocks.count > MAX_BLOCKS)
        return;
    ls_auto_free struct block *blocks = malloc(graph->blocks.count * sizeof(*blocks));
    ls_auto_free struct visit *visits = calloc(graph->blocks.count, sizeof(*visits));
    ls_auto_free uint32_t *sources = calloc(graph->edges.count + 1, sizeof(*sources));
    struct solver solver = {function, blocks, visits, sources};
    if (!blocks || !visits || !sources || !solve(&solver))
        return;
    for (size_t i = 0; i < graph->blocks.count && function->work_left >= 0; i++)
        if (visits[i].first &&
            !keep_answers(answers, function, &graph->blocks.items[i], &blocks[i].in))
            return;
}

/* Copies an entry of either table into `entry`, which holds its key. False if there is none. */
static bool look_up(struct ls_operand_types *types, const struct ls_hash *table, void *entry)
{
    pthread_mutex_lock(&types->lock);
    const void *found = ls_hash_find(table, entry);
    if (found)
        memcpy(entry, found, table->entry_size);
    pthread_mutex_unlock(&types->lock);
    return found;
}

static void publish(struct ls_operand_types *types, const struct function_key *key,
                    const struct answers *answers)
{
    pthread_mutex_lock(&types->lock);
    if (ls_hash_put(&types->followed, key)) {
        LS_FOR_EACH(answer, &answers->list) {
            struct answer *kept = ls_hash_put(&types->answers, &answer->key);
            if (kept)
                *kept = *answer;
        }
    }
    pthread_mutex_unlock(&types->lock);
}

/* Workers that meet a function at the same time each follow it, so none has to wait. */
static void follow_once(struct ls_operand_types *types, unsigned worker, struct ls_module *module,
                        const struct ls_machine_code *code, uint64_t address)
{
    LS_AUTO(ls_function_free)
    struct ls_function function = {module, ls_module_debug_info(module), worker};
    Dwarf_Die entry;
    if (!ls_debug_info_function(function.info, worker, address, &entry))
        return;
    struct function_key key = {(uintptr_t)module, dwarf_dieoffset(&entry)};
    Dwarf_Addr base;
    Dwarf_Addr end;
    if (dwarf_ranges(&entry, 0, &base, &key.start, &end) <= 0 ||
        look_up(types, &types->followed, &key))
        return;
    LS_AUTO(ls_vector_free) struct answers answers = {};
    if (ls_function_load(&function, &entry, code))
        follow(&answers, &function);
    publish(types, &key, &answers);
}

struct ls_operand_types *ls_operand_types_create(void)
{
    struct ls_operand_types *types = calloc(1, sizeof(*types));
    if (!types)
        return nullptr;
    pthread_mutex_init(&types->lock, nullptr);
    types->followed = ls_hash_of(sizeof(struct function_key), sizeof(struct function_key));
    types->answers = ls_hash_of(sizeof(struct answer_key), sizeof(struct answer));
    return types;
}

void ls_operand_types_destroy(struct ls_operand_types *types)
{
    if (!types)
        return;
    ls_hash_free(&types->followed);
    ls_hash_free(&types->answers);
    pthread_mutex_destroy(&types->lock);
    free(types);
}

/* Of two, the one that goes the access's way. */
static unsigned pick_operand(const struct ls_instruction *instruction, bool is_store)
{
    const struct ls_memory_operand *first = instruction->operands;
    return instruction->operand_count > 1 && !(is_store ? first->writes : first->reads);
}

struct ls_typed_operand ls_operand_type(struct ls_operand_types *types, unsigned worker,
                                        struct ls_module *module, uint64_t address, bool is_store)
{
    struct ls_machine_code code;
    if (!ls_module_code(module, &code))
        return (struct ls_typed_operand){};
    struct ls_cursor bytes = code.bytes_at(code.binary, address);
    struct ls_instruction instruction;
    if (!ls_instruction_decode(code.isa, bytes.at, ls_cursor_left(&bytes), address, &instruction) ||
        !instruction.operand_count)
        return (struct ls_typed_operand){};

    struct answer_key key = {(uintptr_t)module, address, pick_operand(&instruction, is_store)};
    const struct ls_memory_operand *operand = &instruction.operands[key.operand];
    struct ls_typed_operand typed = {.width = operand->width,
                                     .reads = operand->reads,
                                     .writes = operand->writes,
                                     .atomic = operand->atomic,
                                     .implicit = operand->implicit};
    follow_once(types, worker, module, &code, address);
    struct answer answer = {key};
    if (look_up(types, &types->answers, &answer)) {
        typed.type = answer.type;
        typed.variable = answer.name;
        typed.through_pointer = !answer.is_variable;
        typed.offset = answer.offset;
        typed.stride = answer.stride;
    }
    return typed;
}
