/* Sampled branches and branch stacks, and their text in `script`. */
#pragma once

#include "base/text.h"

/* What a sampled operation is, if it is a branch; otherwise 0. */
enum ls_jump {
    LS_JUMP = 1 << 0,
    LS_JUMP_CALL = 1 << 1,
    LS_JUMP_RETURN = 1 << 2,
    LS_JUMP_CONDITIONAL = 1 << 3,
    LS_JUMP_MISPREDICTED = 1 << 4,
    LS_JUMP_NOT_TAKEN = 1 << 5,
    LS_JUMP_IN_TRANSACTION = 1 << 6,
};

/* The flags of a stack's entry, as a little-endian kernel lays them out. */
enum ls_branch_flag {
    LS_BRANCH_MISPREDICTED = 1 << 0,
    LS_BRANCH_PREDICTED = 1 << 1,
    LS_BRANCH_IN_TRANSACTION = 1 << 2,
    LS_BRANCH_ABORTED = 1 << 3,
    LS_BRANCH_CYCLES_SHIFT = 4,
    LS_BRANCH_TYPE_SHIFT = 20,
    LS_BRANCH_SPECULATION_SHIFT = 24,
    LS_BRANCH_NEW_TYPE_SHIFT = 26,
    LS_BRANCH_NOT_TAKEN_SHIFT = 33,
};

/* The kernel's numbers, for the types that a decoder makes up. */
enum ls_branch_type {
    LS_BRANCH_TYPE_UNKNOWN = 0,
    LS_BRANCH_TYPE_CONDITIONAL = 1,
    LS_BRANCH_TYPE_UNCONDITIONAL = 2,
    LS_BRANCH_TYPE_CALL = 4,
    LS_BRANCH_TYPE_RETURN = 6,
    LS_BRANCH_TYPE_CONDITIONAL_CALL = 9,
    LS_BRANCH_TYPE_CONDITIONAL_RETURN = 10,
    LS_BRANCH_TYPE_NEW = 15,
};

enum ls_branch_word {
    LS_BRANCH_FROM,
    LS_BRANCH_TO,
    LS_BRANCH_FLAGS,
    LS_BRANCH_WORDS,
};

/* Newest first. */
struct ls_branch_stack {
    const uint64_t *words; /* LS_BRANCH_WORDS for each; valid as long as the batch's rows are */
    size_t count;
};

/* Puts the flags that a big-endian kernel wrote, loaded as one word, in our order. */
uint64_t ls_branch_flags_reorder(uint64_t flags);

/* perf's `flags` field. */
void ls_put_jump(struct ls_text *text, unsigned jump);
/* What follows an entry's addresses in perf's `brstack` field. */
void ls_put_branch_flags(struct ls_text *text, uint64_t flags);
