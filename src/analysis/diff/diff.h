/* What changed between two explanations. docs/diff.md gives the matching and the test. */
#pragma once

#include "analysis/explain/explain.h"

enum ls_side {
    LS_BEFORE,
    LS_AFTER,
    LS_SIDES,
};

/* In the order in which they are listed. */
enum ls_status {
    LS_STATUS_NEW,
    LS_STATUS_WORSE,
    LS_STATUS_FIXED,
    LS_STATUS_BETTER,
    LS_STATUS_UNCHANGED,
    LS_STATUS_INCONCLUSIVE,
    LS_STATUSES,
};

/* One piece of data's trouble, in either capture or in both. */
struct ls_change {
    enum ls_status status;
    /* nullptr where there is none. Of several findings on the same members, the costliest. */
    const struct ls_finding *findings[LS_SIDES];
    struct ls_cost costs[LS_SIDES]; /* of all of them */
    bool matched_by_place;          /* for want of names */
    double factor; /* by which the cost grew, on the most cautious measure; 0 if not compared */
    const char *reason; /* why it is inconclusive; a clause with no full stop */
};

struct ls_diff {
    const struct ls_explanation *sides[LS_SIDES];
    bool comparable;                     /* the captures weigh their samples alike */
    LS_VECTOR(struct ls_change) changes; /* by status, then costliest first */
    size_t counts[LS_STATUSES];
    struct ls_arena arena;
};

/*
 * Fills in a zeroed diff, which must be freed even after a failure. A cost must grow or shrink by
 * `least_factor` to count as changed.
 */
[[nodiscard]] struct ls_error *ls_diff_compare(struct ls_explanation *before,
                                               struct ls_explanation *after, double least_factor,
                                               struct ls_diff *diff);
void ls_diff_free(struct ls_diff *diff);

static inline bool ls_diff_regressed(const struct ls_diff *diff)
{
    return diff->counts[LS_STATUS_NEW] || diff->counts[LS_STATUS_WORSE];
}

/* The later of a change's findings. */
const struct ls_finding *ls_change_subject(const struct ls_change *change);

/* Of that capture's total; 0 where the change has no finding. */
double ls_change_share(const struct ls_change *change, enum ls_side side);
