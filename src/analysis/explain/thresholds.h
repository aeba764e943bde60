/* What it takes to be reported. `diff` needs this too, to tell what a capture may hold unseen. */
#pragma once

enum {
    LS_FEWEST_SAMPLES = 20,
    LS_FEWEST_SNOOPS = 10, /* they prove sharing, so fewer will do */
    /* Of the capture's cost. */
    LS_LEAST_SHARING_PERCENT = 1,
    LS_LEAST_STALL_PERCENT = 2,
};
