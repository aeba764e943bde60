#include "decode/timer/path.h"

enum {
    MAX_DEPTH = 4,
    MAX_TRIES = 256,
};

struct solver {
    const struct ls_path *path;
    struct ls_working *working;
    unsigned depth;
    unsigned tries;
};

/* A register at a point. `is_small` if its use shows that 32 bits hold it. */
struct unknown {
    unsigned point;
    uint8_t number;
    bool is_small;
};

bool ls_path_keeps(const struct ls_path *path, unsigned point, uint64_t registers)
{
    uint64_t lost = ~path->recorded;
    for (unsigned i = 0; i < point; i++)
        lost |= path->instructions[i]->written;
    return !(registers & lost);
}

static bool add_step(struct ls_working *working, struct ls_sum_form step, uint8_t *slot)
{
    if (working->step_count == LS_MAX_STEPS)
        return false;
    *slot = LS_FIRST_STEP_SLOT + working->step_count;
    working->steps[working->step_count++] = step;
    return true;
}

static bool solve_register(struct solver *solver, struct unknown unknown, uint8_t *slot);

/* The base may be taken at another point than the index. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it */
static bool solve_sum(struct solver *solver, unsigned base_point, unsigned index_point,
                      struct ls_sum_form form, uint8_t *slot)
{
    if (solver->depth == MAX_DEPTH || solver->tries++ >= MAX_TRIES)
        return false;
    uint8_t before = solver->working->step_count;
    struct unknown base = {base_point, form.base, form.narrow};
    struct unknown index = {index_point, form.index,
                            form.narrow || form.extension != LS_INDEX_WHOLE};
    solver->depth++;
    bool solved = solve_register(solver, base, &form.base) &&
                  solve_register(solver, index, &form.index) &&
                  add_step(solver->working, form, slot);
    solver->depth--;
    if (!solved)
        solver->working->step_count = before;
    return solved;
}

/* From an instruction that added to the register or copied it, by subtracting again. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool solve_from_use(struct solver *solver, struct unknown unknown, unsigned user,
                           uint8_t *slot)
{
    const struct ls_instruction *instruction = solver->path->instructions[user];
    for (unsigned i = 0; i < instruction->assignment_count; i++) {
        struct ls_sum_form form = instruction->assignments[i].value;
        if (form.base != unknown.number || form.index == unknown.number || form.from_pc ||
            (form.narrow && !unknown.is_small))
            continue;
        form.base = instruction->assignments[i].target;
        form.scale = -form.scale;
        form.displacement = (int64_t)(0 - (uint64_t)form.displacement);
        if (solve_sum(solver, user, user + 1, form, slot))
            return true;
    }
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool solve_register(struct solver *solver, struct unknown unknown, uint8_t *slot)
{
    const struct ls_path *path = solver->path;
    *slot = unknown.number;
    if (unknown.number == LS_NO_REGISTER ||
        ls_path_keeps(path, unknown.point, LS_BIT(unknown.number)))
        return true;

    unsigned writer = unknown.point;
    while (writer < path->length && !(path->instructions[writer]->written >> unknown.number & 1))
        writer++;
    for (unsigned user = writer; user--;) {
        if (solve_from_use(solver, unknown, user, slot))
            return true;
        if (path->instructions[user]->written >> unknown.number & 1)
            break;
    }
    for (unsigned i = 0; writer < path->length && i < path->instructions[writer]->assignment_count;
         i++) {
        const struct ls_assignment *assignment = &path->instructions[writer]->assignments[i];
        if (assignment->target == unknown.number)
            return solve_sum(solver, writer + 1, writer + 1, assignment->value, slot);
    }
    return false;
}

bool ls_path_solve(const struct ls_path *path, unsigned point, const struct ls_sum_form *form,
                   struct ls_working *working)
{
    struct solver solver = {path, working};
    uint8_t slot;
    return solve_sum(&solver, point, point, *form, &slot);
}

static void add_guard(struct ls_working *working, struct ls_condition guard)
{
    if (working->guard_count < LS_MAX_GUARDS)
        working->guards[working->guard_count++] = guard;
}

void ls_path_guard_equal(const struct ls_path *path, unsigned point,
                         const struct ls_assignment *equation, struct ls_working *working)
{
    struct ls_sum_form difference = {.base = equation->target, .scale = -1};
    struct ls_condition is_zero = {UINT64_MAX, .if_clear = true};
    if (ls_path_keeps(path, point, LS_BIT(equation->target) | ls_sum_registers(&equation->value)) &&
        add_step(working, equation->value, &difference.index) &&
        add_step(working, difference, &is_zero.tested))
        add_guard(working, is_zero);
}

static void guard_branch(const struct ls_path *path, const struct ls_machine_code *code,
                         unsigned point, bool flags_kept, struct ls_working *working)
{
    const struct ls_instruction *branch = path->instructions[point];
    const struct ls_instruction *next = point ? path->instructions[point - 1] : path->sampled;
    struct ls_condition condition;
    if (branch->target == branch->address + branch->length ||
        !ls_branch_condition(code, branch, &condition) ||
        !ls_path_keeps(path, point, LS_BIT(condition.tested)) ||
        (condition.tested == LS_FLAGS_REGISTER && !flags_kept))
        return;
    condition.if_clear ^= next->address != branch->target;
    add_guard(working, condition);
}

void ls_path_guard(const struct ls_path *path, const struct ls_machine_code *code,
                   struct ls_working *working)
{
    bool flags_kept = true;
    for (unsigned point = 0; point < path->length; point++) {
        const struct ls_instruction *instruction = path->instructions[point];
        if (ls_is_any_call(instruction))
            return;
        if (instruction->flow == LS_FLOW_BRANCH)
            guard_branch(path, code, point, flags_kept, working);
        for (unsigned i = 0; i < instruction->assignment_count; i++)
            if (!(ls_sum_registers(&instruction->assignments[i].value) & instruction->written))
                ls_path_guard_equal(path, point, &instruction->assignments[i], working);
        flags_kept &= instruction->is_padding || instruction->flow != LS_FLOW_NEXT;
    }
}
