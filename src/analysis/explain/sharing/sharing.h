/*
 * Finds false, true, mixed and adjacent-line sharing, from which threads read and wrote which bytes
 * at overlapping times.
 */
#pragma once

#include "analysis/explain/describe.h"

/*
 * Appends findings, complete but for their advice, in the same order on any thread count. `rider`
 * is another analysis's pass, which is made together with the first of this one's two. Its visitor
 * gets whole batches, without auxiliary events, and must not change them.
 */
[[nodiscard]] struct ls_error *ls_find_sharing(struct ls_describer *describer,
                                               const struct ls_pass *rider);
