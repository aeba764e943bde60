/* The columns of a batch that follow from each Arm SPE record alone. */
#pragma once

#include "decode/spe/access.h"
#include "decode/spe/facts.h"

/* One thread's state. */
struct ls_spe_filler {
    const struct ls_spe_trace *trace;
    uint64_t order;                /* of the block's first record */
    struct ls_spe_sources sources; /* of the core that wrote the block */
    uint64_t branch_words[LS_BATCH_ROWS][LS_SPE_MAX_BRANCHES * LS_BRANCH_WORDS];
};

/* How much of each record the columns need. */
enum ls_spe_detail ls_spe_detail_for(uint64_t columns);

/* Writes the block's rows after the batch's, which must leave room for a full block. */
void ls_spe_fill_columns(enum ls_spe_path path, struct ls_spe_filler *filler,
                         const struct ls_spe_block *block, struct ls_batch *batch);
/* Those that are the same in all the rows of a finished batch. */
void ls_spe_fill_constant_columns(const struct ls_spe_trace *trace, int32_t cpu,
                                  struct ls_batch *batch);

static inline uint16_t ls_spe_wanted_groups(const struct ls_spe_trace *trace, struct ls_spe_row row)
{
    unsigned key = ls_spe_event_key(ls_spe_field_of(row, LS_SPE_EVENTS));
    return trace->itrace.groups &
           (uint16_t)ls_spe_groups(&trace->meanings, ls_spe_field_of(row, LS_SPE_OPERATION), key);
}
