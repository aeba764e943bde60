/* The packed key of each access in a batch, as it would stand at the start of a row. */
#pragma once

#include "analysis/report/code_memo.h"
#include "analysis/report/state.h"

/* A worker's own. */
struct ls_batch_keys {
    ls_key_column parts[LS_KEY_PARTS];
    uint64_t hashes[LS_BATCH_ROWS];
    struct ls_code_memo memos[LS_MAX_TERMS];
    uint64_t *words; /* room for the plan's key words, for each row of a batch */
};

/* Those of an access's groups that are among `groups` become part of its key. */
[[nodiscard]] struct ls_error *ls_batch_keys_make(struct ls_batch_keys *keys,
                                                  const struct ls_report_state *state,
                                                  unsigned worker, const struct ls_batch *batch,
                                                  uint16_t groups);
void ls_batch_keys_free(struct ls_batch_keys *keys);
