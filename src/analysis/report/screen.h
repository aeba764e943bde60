/* Decides which of a batch's accesses count in a report, and which of those are shown. */
#pragma once

#include "analysis/report/state.h"

enum ls_visibility {
    LS_SHOWN,
    LS_CALLERS_ONLY, /* its own code is hidden, but that of its callers may not be */
    LS_HIDDEN,       /* it counts towards the total only */
};

/* A worker's own. */
struct ls_screen {
    uint8_t visibility[LS_BATCH_ROWS]; /* of each row of the last batch */
    uint64_t accesses;                 /* in all batches, as in ls_report_state */
    uint64_t memory_accesses;
};

uint64_t ls_screen_columns(const struct ls_report_state *state);
/* Drops the accesses that do not count at all, and gives the others their visibility. */
void ls_screen_batch(struct ls_screen *screen, const struct ls_report_state *state, unsigned worker,
                     struct ls_batch *batch);
