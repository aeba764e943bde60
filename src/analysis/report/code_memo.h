/*
 * Most accesses come from a few thousand instructions. A memo keeps the parts that one key gave
 * them, so closely packed that an access costs one cache line.
 */
#pragma once

#include "analysis/report/key.h"

/* A worker's own. A zeroed one is empty. */
struct ls_code_memo {
    void *block;
};

/* Stands in for the `fill` of a key that has none. False when memory runs out. */
[[nodiscard]] bool ls_code_memo_fill(struct ls_code_memo *memo, const struct ls_key *key,
                                     const struct ls_key_context *context,
                                     const struct ls_batch *batch, ls_key_column *parts);
void ls_code_memo_free(struct ls_code_memo *memo);
