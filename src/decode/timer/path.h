/*
 * One way in which control can have reached a sampled instruction, and the arithmetic that leads
 * from the sample's registers back to the values that they had along it.
 */
#pragma once

#include "isa/condition.h"

enum {
    LS_MAX_PATH = 24,
    LS_MAX_STEPS = 16,
    LS_MAX_GUARDS = 8,
    /* A slot holds a sampled register, by its number, or the result of a step. */
    LS_FIRST_STEP_SLOT = LS_FLAGS_REGISTER + 1,
    LS_SLOTS = LS_FIRST_STEP_SLOT + LS_MAX_STEPS,
};

/* Point N is the moment just after instruction N. So the sample was taken at point 0. */
struct ls_path {
    const struct ls_instruction *sampled;
    const struct ls_instruction *instructions[LS_MAX_PATH]; /* latest first */
    unsigned length;
    uint64_t recorded; /* a bit for each register that the sample holds */
};

/* Sums over slots, each of which fills the next slot, and tests of slots. */
struct ls_working {
    struct ls_sum_form steps[LS_MAX_STEPS];
    struct ls_condition guards[LS_MAX_GUARDS]; /* all hold if control took the path */
    uint8_t step_count;
    uint8_t guard_count;
};

/* A bit for each register that a sum reads. */
static inline uint32_t ls_sum_registers(const struct ls_sum_form *form)
{
    return (form->base < LS_REGISTERS ? 1U << form->base : 0) |
           (form->index < LS_REGISTERS ? 1U << form->index : 0);
}

/* Whether the sample holds these registers as they were at a point. */
bool ls_path_keeps(const struct ls_path *path, unsigned point, uint64_t registers);
/* Adds steps, of which the last gives what a sum came to at a point. Adds none if it cannot. */
bool ls_path_solve(const struct ls_path *path, unsigned point, const struct ls_sum_form *form,
                   struct ls_working *working);
/* Adds, if it can, the guard that a register equalled a sum at a point where both are kept. */
void ls_path_guard_equal(const struct ls_path *path, unsigned point,
                         const struct ls_assignment *equation, struct ls_working *working);
/* Adds the guards that follow from the path's branches and assignments, while there is room. */
void ls_path_guard(const struct ls_path *path, const struct ls_machine_code *code,
                   struct ls_working *working);
