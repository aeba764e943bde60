/* The tallies of all workers, each key once. They are split by instruction, for a thread each. */
#pragma once

#include "analysis/stacks/tallies.h"
#include "base/align.h"

struct ls_stack_shard {
    struct ls_stack_tallies tallies; /* all shards have the same count of labels */
    struct ls_interner chains;       /* arrays of uint32_t, which index the united sites */
    char gap[LS_APART];              /* keeps workers off each other's cache lines */
};

typedef LS_VECTOR(struct ls_stack_shard) ls_stack_shards;

/* Uses up the workers' tallies. The pass's chains must be united. Labels are put in `texts`. */
[[nodiscard]] struct ls_error *ls_stack_shards_join(struct ls_stack_pass *pass,
                                                    struct ls_interner *texts,
                                                    ls_stack_shards *shards);
void ls_stack_shards_free(ls_stack_shards *shards);
