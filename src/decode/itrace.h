/* The --itrace option: which groups of a hardware trace's records to keep, and how densely. */
#pragma once

#include "base/error.h"

/* A record may be in several groups. They stand in the order in which perf emits them. */
enum ls_group {
    LS_GROUP_L1D_MISS = 1 << 0,
    LS_GROUP_L1D_ACCESS = 1 << 1,
    LS_GROUP_LLC_MISS = 1 << 2,
    LS_GROUP_LLC_ACCESS = 1 << 3,
    LS_GROUP_TLB_MISS = 1 << 4,
    LS_GROUP_TLB_ACCESS = 1 << 5,
    LS_GROUP_BRANCH = 1 << 6,
    LS_GROUP_REMOTE_ACCESS = 1 << 7,
    LS_GROUP_MEMORY = 1 << 8,
    LS_GROUP_INSTRUCTIONS = 1 << 9,
    LS_GROUP_ALL = (1 << 10) - 1,
};

struct ls_itrace {
    uint16_t groups;       /* enum ls_group */
    uint64_t period;       /* keep every Nth record of a stream; at least 1 */
    uint16_t branch_depth; /* of the branch stack that each record is given */
    bool skip; /* the trace is not decoded at all, so its damage is not counted either */
};

/* `text` is the option's value, or nullptr for a bare --itrace. */
[[nodiscard]] struct ls_error *ls_itrace_parse(const char *text, struct ls_itrace *itrace);
