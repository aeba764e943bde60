#include "analysis/diff/stages.h"

const struct ls_finding *ls_change_subject(const struct ls_change *change)
{
    return change->findings[change->findings[LS_AFTER] ? LS_AFTER : LS_BEFORE];
}

double ls_change_share(const struct ls_change *change, enum ls_side side)
{
    if (!change->findings[side])
        return 0;
    struct ls_finding sum = *change->findings[side];
    sum.cost = change->costs[side];
    return ls_finding_share(&sum);
}

static int compare_changes(const void *left, const void *right)
{
    const struct ls_change *a = left;
    const struct ls_change *b = right;
    if (a->status != b->status)
        return LS_COMPARE(a->status, b->status);
    /* Findings lie in their lists costliest first. */
    if (!a->findings[LS_AFTER] != !b->findings[LS_AFTER])
        return a->findings[LS_AFTER] ? -1 : 1;
    return LS_COMPARE(ls_change_subject(a), ls_change_subject(b));
}

/* What a capture weighs its accesses in, whether or not it has findings. */
static enum ls_cost_unit unit_of(const struct ls_explanation *explanation)
{
    LS_FOR_EACH(finding, &explanation->findings.list)
        if (finding->unit != LS_COST_ABORT_CYCLES)
            return finding->unit;
    if (explanation->survey.supports[LS_ABILITY_LATENCY].samples)
        return LS_COST_CYCLES;
    return explanation->session->source->has_timers ? LS_COST_NANOSECONDS : LS_COST_SAMPLES;
}

struct ls_error *ls_diff_compare(struct ls_explanation *before, struct ls_explanation *after,
                                 double least_factor, struct ls_diff *diff)
{
    diff->sides[LS_BEFORE] = before;
    diff->sides[LS_AFTER] = after;
    LS_TRY(ls_explanation_survey(before));
    LS_TRY(ls_explanation_survey(after));
    diff->comparable = !before->samples || !after->samples || unit_of(before) == unit_of(after);
    LS_TRY(ls_diff_match(diff));
    LS_FOR_EACH(change, &diff->changes) {
        LS_TRY(ls_diff_judge(diff, least_factor, change));
        diff->counts[change->status]++;
    }
    LS_SORT(&diff->changes, compare_changes);
    return nullptr;
}

void ls_diff_free(struct ls_diff *diff)
{
    ls_vector_free(&diff->changes);
    ls_arena_free(&diff->arena);
}
