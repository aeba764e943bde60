/* An Arm SPE record in the terms of decode/facts.h and decode/branch.h. */
#pragma once

#include "decode/branch.h"
#include "decode/spe/layout.h"

enum {
    LS_SPE_MAX_BRANCHES = 2, /* the sampled branch, and the target of the one before it */
};

uint32_t ls_spe_privilege(struct ls_spe_view view);
uint8_t ls_spe_traits(struct ls_spe_view view);
uint8_t ls_spe_simd(struct ls_spe_view view);
uint8_t ls_spe_jump(struct ls_spe_view view);
/* At most `depth` entries, in `words`, which has room for LS_SPE_MAX_BRANCHES. */
struct ls_branch_stack ls_spe_branches(struct ls_spe_view view, size_t depth, uint64_t *words);
