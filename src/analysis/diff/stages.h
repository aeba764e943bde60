/* The steps of a comparison. */
#pragma once

#include "analysis/diff/diff.h"

/* Puts each finding of both sides in one change. */
[[nodiscard]] struct ls_error *ls_diff_match(struct ls_diff *diff);
/* Sets a change's status, with its factor or its reason. */
[[nodiscard]] struct ls_error *ls_diff_judge(struct ls_diff *diff, double least_factor,
                                             struct ls_change *change);
