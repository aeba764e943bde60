/*
 * Finds false, true, mixed and adjacent-line sharing, from which threads read and wrote which bytes
 * at overlapping times.
 */
#pragma once

#include "analysis/explain/describe.h"
#include "analysis/explain/riders.h"

/* Appends findings, complete but for their advice, in the same order on any thread count. */
[[nodiscard]] struct ls_error *ls_find_sharing(struct ls_describer *describer,
                                               const struct ls_riders *riders);
