/* What the registers say about where a branch went. */
#pragma once

#include "isa/code.h"

enum {
    LS_FLAGS_REGISTER = LS_REGISTERS, /* x86's, as ls_flags_for_tests gives it */
};

/* Holds if the register has any bit of the mask set, or with `if_clear`, if it has none. */
struct ls_condition {
    uint64_t mask;
    uint8_t tested;
    bool if_clear;
};

static inline bool ls_condition_holds(const struct ls_condition *condition, uint64_t value)
{
    return !(value & condition->mask) == condition->if_clear;
}

/* Adds a top bit for "less", which is SF != OF, so that every condition is a mask. */
static inline uint64_t ls_flags_for_tests(uint64_t flags)
{
    return (uint32_t)flags | (flags >> 7 ^ flags >> 11) << 63;
}

/* When a conditional branch is taken. False for aarch64's flags, which samples do not hold. */
bool ls_branch_condition(const struct ls_machine_code *code, const struct ls_instruction *branch,
                         struct ls_condition *condition);
/* The register that holds an indirect jump's target, or LS_NO_REGISTER if memory does. */
uint8_t ls_jump_register(const struct ls_machine_code *code, const struct ls_instruction *jump);
