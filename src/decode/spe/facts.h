/* An Arm SPE record in the terms of decode/facts.h and decode/branch.h. */
#pragma once

#include "decode/branch.h"
#include "decode/spe/block.h"

enum {
    LS_SPE_MAX_BRANCHES = 2, /* the sampled branch, and the target of the one before it */
};

uint32_t ls_spe_privilege(struct ls_spe_row row);
uint8_t ls_spe_traits(struct ls_spe_row row);
uint8_t ls_spe_simd(struct ls_spe_row row);
uint8_t ls_spe_jump(struct ls_spe_row row);
/* At most `depth` entries, in `words`, which has room for LS_SPE_MAX_BRANCHES. */
struct ls_branch_stack ls_spe_branches(struct ls_spe_row row, size_t depth, uint64_t *words);
