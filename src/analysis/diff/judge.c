/*
 * Tells a change from noise. No one measure of a cost is fair: a share rises when another finding
 * is fixed, and a sum rises in a longer run. So a cost is held against several yardsticks, and has
 * changed only if it has against every one.
 */
#include "analysis/diff/stages.h"
#include "analysis/explain/thresholds.h"

#include <math.h>

#define LEAST_DEVIATIONS 3.0
/* Of a sum of n latencies, in units of 1/n: they vary, and some samples have none. */
#define LATENCY_VARIANCE 3.0
/* Time also varies with the machine's load, which matters when little else is sampled. */
#define LEAST_TIME_SHARE_CHANGE 0.05
/* The most that a finding can cost and still be too small for the finders. */
#define UNSEEN_SHARE (fmax(LS_LEAST_SHARING_PERCENT, LS_LEAST_STALL_PERCENT) / 100)

static constexpr double YARDSTICK_SAMPLES = 30;

/* An amount, and the number of samples that it rests on. */
struct quantity {
    double amount;
    double samples;
};

struct test {
    const struct ls_diff *diff;
    const struct ls_change *change;
    enum ls_cost_unit unit;
    double least_factor;
    struct quantity costs[LS_SIDES];
    struct quantity totals[LS_SIDES];
    /* Over the yardsticks so far. */
    bool grew;
    bool shrank;
    double least;
    double most;
};

static struct quantity quantity_of(struct ls_cost cost, enum ls_cost_unit unit)
{
    return (struct quantity){(double)ls_cost_amount(cost, unit), (double)cost.samples};
}

static struct quantity total_of(const struct ls_explanation *side, enum ls_cost_unit unit)
{
    LS_FOR_EACH(finding, &side->findings.list) {
        if (finding->unit != unit)
            continue;
        struct quantity total = quantity_of(finding->total, unit);
        if (unit != LS_COST_NANOSECONDS)
            return total;
        /* The time spent computing is part of the yardstick. */
        double samples = (double)(ls_survey_timer_samples(&side->survey) -
                                  side->survey.timer_samples[LS_UNRESOLVED_KERNEL]);
        return (struct quantity){total.amount * samples / total.samples, samples};
    }
    /* With no findings only shares are taken, so the unit does not matter. */
    return (struct quantity){(double)side->samples, (double)side->samples};
}

static double variance_of(enum ls_cost_unit unit)
{
    return unit == LS_COST_CYCLES || unit == LS_COST_ABORT_CYCLES ? LATENCY_VARIANCE : 1;
}

/* The most that a capture may hold of a finding that it does not report. */
static struct quantity unseen_cost(const struct ls_finding *finding, const struct ls_survey *survey,
                                   struct quantity total)
{
    uint64_t measured = finding->measured.samples, unseen = LS_FEWEST_SNOOPS;
    if (ls_is_sharing(finding->kind))
        unseen = LS_MIN(unseen, ls_traits_sum(survey->traits, LS_TRAITS_HITM | LS_TRAITS_PEER));
    uint64_t for_evidence = measured ? unseen * finding->cost.samples / measured : 0;
    double samples = (double)LS_MAX(LS_FEWEST_SAMPLES, for_evidence);
    /* Its samples would be as costly, beside the rest, as they are where it is seen. */
    double dearness =
        ls_finding_share(finding) * (double)finding->total.samples / (double)finding->cost.samples;
    double share = fmax(UNSEEN_SHARE, samples * dearness / total.samples);
    /* It is a count, which has no latencies to vary. */
    return (struct quantity){fmin(share, 1) * total.amount,
                             fmax(samples, UNSEEN_SHARE * total.samples) *
                                 variance_of(finding->unit)};
}

/* What is left of the total without the findings, or without only those that both sides have. */
static struct quantity rest_of(const struct test *test, enum ls_side side, bool only_matched)
{
    /* Findings of different kinds may count the same samples, so take the largest kind. */
    struct quantity sums[LS_TSX_ABORTS + 1] = {};
    struct quantity largest = {};
    LS_FOR_EACH(change, &test->diff->changes) {
        const struct ls_finding *finding = change->findings[side];
        if (!finding || finding->unit != test->unit ||
            (only_matched && !change->findings[!side] && change != test->change))
            continue;
        struct quantity *sum = &sums[ls_is_sharing(finding->kind) ? 0 : finding->kind];
        sum->amount += (double)ls_cost_amount(change->costs[side], test->unit);
        sum->samples += (double)change->costs[side].samples;
    }
    for (size_t kind = 1; kind < LS_COUNT(sums); kind++)
        if (sums[kind].amount > largest.amount)
            largest = sums[kind];
    struct quantity total = test->totals[side];
    return (struct quantity){total.amount - sums[0].amount - largest.amount,
                             total.samples - sums[0].samples - largest.samples};
}

/* A z-test on the logarithm of the ratio of two Poisson rates. */
static void hold_against(struct test *test, struct quantity before, struct quantity after)
{
    const struct quantity *costs = test->costs;
    double factor =
        costs[LS_AFTER].amount / after.amount / (costs[LS_BEFORE].amount / before.amount);
    double variance = 1 / costs[LS_BEFORE].samples + 1 / costs[LS_AFTER].samples +
                      1 / before.samples + 1 / after.samples;
    variance *= variance_of(test->unit);
    double least = LS_MAX(test->least_factor, exp(LEAST_DEVIATIONS * sqrt(variance)));
    test->grew &= factor >= least;
    test->shrank &= factor <= 1 / least;
    test->least = fmin(test->least, factor);
    test->most = fmax(test->most, factor);
}

static struct quantity exactly(double amount)
{
    return (struct quantity){amount, INFINITY};
}

/* The part of the program's accesses that was sampled. */
static double sampling_rate(const struct ls_explanation *side, enum ls_cost_unit unit)
{
    if (unit == LS_COST_NANOSECONDS)
        return 1;
    enum ls_ability ability = unit == LS_COST_CYCLES    ? LS_ABILITY_LATENCY
                              : unit == LS_COST_SAMPLES ? LS_ABILITY_ADDRESSES
                                                        : LS_ABILITY_ABORTS;
    const struct ls_support *support = &side->survey.supports[ability];
    double rate = support->periods ? (double)support->samples / (double)support->periods : 1;
    /* A trace's records do not carry the hardware's interval. */
    for (size_t i = 0; i < side->session->capture->events.count; i++) {
        const struct ls_attr *attr = &side->session->capture->events.items[i].attr;
        if (side->survey.events[i].traced && attr->period && !(attr->flags & LS_ATTR_FREQ))
            return rate / (double)attr->period;
    }
    return rate;
}

/* Both the whole cost, which a longer run raises, and the cost per second, which a fix raises. */
static void hold_against_the_clock(struct test *test)
{
    double rates[LS_SIDES];
    double spans[LS_SIDES];
    for (enum ls_side side = 0; side < LS_SIDES; side++) {
        const struct ls_explanation *explanation = test->diff->sides[side];
        rates[side] = sampling_rate(explanation, test->unit);
        spans[side] = (double)(explanation->survey.last_time - explanation->survey.first_time);
    }
    hold_against(test, exactly(rates[LS_BEFORE]), exactly(rates[LS_AFTER]));
    if (spans[LS_BEFORE] > 0 && spans[LS_AFTER] > 0)
        hold_against(test, exactly(rates[LS_BEFORE] * spans[LS_BEFORE]),
                     exactly(rates[LS_AFTER] * spans[LS_AFTER]));
    else
        hold_against(test, test->totals[LS_BEFORE], test->totals[LS_AFTER]);
}

static bool can_serve(struct quantity yardstick)
{
    return yardstick.amount > 0 && yardstick.samples >= YARDSTICK_SAMPLES;
}

static void hold_against_the_rest(struct test *test)
{
    struct quantity before = rest_of(test, LS_BEFORE, false);
    struct quantity after = rest_of(test, LS_AFTER, false);
    if (!can_serve(before) || !can_serve(after)) {
        hold_against_the_clock(test);
        return;
    }
    hold_against(test, before, after);
    /* Work that was a finding in only one of the runs is among the rest in the other. */
    hold_against(test, rest_of(test, LS_BEFORE, true), rest_of(test, LS_AFTER, true));
}

static void judge_pair(struct test *test, struct ls_change *change)
{
    hold_against_the_rest(test);
    double before = test->costs[LS_BEFORE].amount / test->totals[LS_BEFORE].amount;
    double after = test->costs[LS_AFTER].amount / test->totals[LS_AFTER].amount;
    bool moved = test->unit != LS_COST_NANOSECONDS ||
                 fabs(after - before) >= LEAST_TIME_SHARE_CHANGE ||
                 fmax(after / before, before / after) >= test->least_factor;
    change->factor = test->least > 1 ? test->least : fmin(test->most, 1);
    change->status = moved && test->grew && after >= before     ? LS_STATUS_WORSE
                     : moved && test->shrank && after <= before ? LS_STATUS_BETTER
                                                                : LS_STATUS_UNCHANGED;
}

static struct ls_error *blame_blindness(struct ls_diff *diff, struct ls_change *change,
                                        enum ls_side side, const char *blindness)
{
    LS_NEED(change->reason = ls_arena_printf(&diff->arena, "%s cannot tell: %s",
                                             side == LS_AFTER ? "AFTER" : "BEFORE", blindness));
    return nullptr;
}

static struct ls_error *judge_single(struct ls_diff *diff, struct test *test,
                                     struct ls_change *change)
{
    enum ls_side lacking = change->findings[LS_BEFORE] ? LS_AFTER : LS_BEFORE;
    const struct ls_explanation *other = diff->sides[lacking];
    const struct ls_finding *finding = ls_change_subject(change);
    const char *name = lacking == LS_AFTER ? "AFTER" : "BEFORE";
    const char *blindness = ls_blindness(other, finding->kind);
    /* A program that had one thread had no sharing, so what it has now is new. */
    if (lacking == LS_BEFORE && ls_is_sharing(finding->kind) && other->survey.busy_threads == 1)
        blindness = ls_blindness(other, LS_SPLIT_ACCESSES);
    if (blindness)
        return blame_blindness(diff, change, lacking, blindness);
    test->costs[lacking] = unseen_cost(finding, &other->survey, test->totals[lacking]);
    hold_against(test, exactly(test->totals[LS_BEFORE].amount),
                 exactly(test->totals[LS_AFTER].amount));
    /* Other findings may have hidden it. */
    if (rest_of(test, lacking, false).samples < test->totals[lacking].samples / 2)
        hold_against_the_rest(test);
    if (lacking == LS_AFTER ? test->shrank : test->grew) {
        change->status = lacking == LS_AFTER ? LS_STATUS_FIXED : LS_STATUS_NEW;
        return nullptr;
    }
    LS_NEED(change->reason = ls_arena_printf(
                &diff->arena, "%s could hold as much and not report it; record for longer", name));
    return nullptr;
}

struct ls_error *ls_diff_judge(struct ls_diff *diff, double least_factor, struct ls_change *change)
{
    const struct ls_finding *before = change->findings[LS_BEFORE];
    const struct ls_finding *after = change->findings[LS_AFTER];
    change->status = LS_STATUS_INCONCLUSIVE;
    if (!diff->comparable || (before && after && before->unit != after->unit)) {
        change->reason = before && after ? "it is in both captures, but in different units"
                                         : "the other capture measures something else";
        return nullptr;
    }
    struct test test = {diff,
                        change,
                        ls_change_subject(change)->unit,
                        least_factor,
                        .grew = true,
                        .shrank = true,
                        .least = INFINITY};
    for (enum ls_side side = 0; side < LS_SIDES; side++) {
        test.costs[side] = quantity_of(change->costs[side], test.unit);
        test.totals[side] = total_of(diff->sides[side], test.unit);
    }
    if (!before || !after)
        return judge_single(diff, &test, change);
    for (enum ls_side side = 0; side < LS_SIDES; side++) {
        const char *blindness = ls_blindness(diff->sides[side], change->findings[side]->kind);
        if (blindness)
            return blame_blindness(diff, change, side, blindness);
    }
    judge_pair(&test, change);
    return nullptr;
}
