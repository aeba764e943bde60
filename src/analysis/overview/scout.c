#include "analysis/overview/scout.h"

#include <math.h>

enum {
    COUNTERS = 1 << LS_SCOUT_BITS,
    MOST_PICKED = 1024,
};

struct counter {
    uint64_t cost;
    size_t index;
};

static struct ls_error *add_batch(void *context, unsigned worker, struct ls_batch *batch)
{
    const struct ls_scout *scout = context;
    uint64_t *counters = scout->counters.items[worker];
    for (size_t row = 0; row < batch->count; row++)
        __builtin_prefetch(&counters[ls_scout_counter(scout, batch->addr[row])]);
    for (size_t row = 0; row < batch->count; row++)
        if (batch->addr[row])
            counters[ls_scout_counter(scout, batch->addr[row])] += batch->weight[row] + 1;
    return nullptr;
}

struct ls_error *ls_scout_start(const struct ls_session *session, struct ls_scout *scout,
                                struct ls_pass *rider)
{
    scout->line_bits = __builtin_ctz(session->capture->machine.line_size);
    LS_NEED(LS_RESERVE(&scout->counters, session->threads));
    while (scout->counters.count < session->threads)
        LS_NEED(scout->counters.items[scout->counters.count++] =
                    calloc(COUNTERS, sizeof(uint64_t)));
    *rider = (struct ls_pass){
        .columns = LS_COLUMN(ADDR) | LS_COLUMN(WEIGHT),
        .visit = add_batch,
        .context = scout,
    };
    return nullptr;
}

static int compare_counters(const void *left, const void *right)
{
    const struct counter *a = left, *b = right;
    return a->cost != b->cost ? LS_COMPARE(b->cost, a->cost) : LS_COMPARE(a->index, b->index);
}

struct ls_error *ls_scout_pick(struct ls_scout *scout)
{
    LS_AUTO(ls_vector_free) LS_VECTOR(struct counter) best = {};
    uint64_t bar = 0;
    size_t used = 0;
    for (size_t i = 0; i < COUNTERS; i++) {
        struct counter counter = {0, i};
        LS_FOR_EACH(counters, &scout->counters)
            counter.cost += (*counters)[i];
        used += counter.cost != 0;
        LS_NEED(counter.cost <= bar || LS_PUSH(&best, counter));
        if (best.count / 2 == MOST_PICKED) {
            LS_SORT(&best, compare_counters);
            best.count = MOST_PICKED;
            bar = best.items[MOST_PICKED - 1].cost;
        }
    }
    LS_NEED(scout->picked = calloc(COUNTERS / 64, sizeof(uint64_t)));
    LS_FOR_EACH(counter, &best)
        scout->picked[counter->index / 64] |= LS_BIT(counter->index % 64);
    /* The share of counters that stay unused tells how many lines each of the others holds. */
    double lines = (double)COUNTERS * log((double)COUNTERS / (double)LS_MAX(COUNTERS - used, 1));
    scout->passed_over = used ? (uint64_t)(lines / (double)used * (double)(used - best.count)) : 0;
    return nullptr;
}

void ls_scout_free(struct ls_scout *scout)
{
    LS_FOR_EACH(counters, &scout->counters)
        free(*counters);
    ls_vector_free(&scout->counters);
    free(scout->picked);
}
