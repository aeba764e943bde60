/*
 * Mappings that give every address the same name, as those of forked processes do. With one
 * standing for them all, there are fewer keys to describe, and the tables stay in the cache.
 */
#pragma once

#include "analysis/names.h"
#include "base/hash.h"

/* It starts zeroed. */
struct ls_twins {
    struct ls_hash firsts;
    uint32_t *by_mapping; /* 0 until it is met */
};

/* Gives for each mapping the first of its twins that was met. False when memory runs out. */
[[nodiscard]] bool ls_twins_find(struct ls_twins *twins, const struct ls_timeline *timeline,
                                 const uint32_t *mappings, uint32_t *found, size_t count);
/* Also leaves them empty, and fit for more use. */
void ls_twins_free(struct ls_twins *twins);
