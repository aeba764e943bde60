/* What each frame of a report's call chains puts in a row's key, in place of the sample's code. */
#pragma once

#include "analysis/report/state.h"

/* The functions that run at one frame. */
struct ls_caller_site {
    const uint64_t *keys; /* the plan's key words for each, in the graph's order */
    uint32_t count;
    bool allowed; /* by the filter */
};

/* Zero it at first. */
struct ls_caller_keys {
    uint64_t code_mask[LS_MAX_KEY_WORDS]; /* the bits of a row's key that a frame replaces */
    struct ls_caller_site *sites;         /* one for each of the chains' */
    struct ls_arena arena;
};

/* The state's chains must be united. */
[[nodiscard]] struct ls_error *ls_caller_keys_make(const struct ls_report_state *state,
                                                   struct ls_caller_keys *keys);
void ls_caller_keys_free(struct ls_caller_keys *keys);
