#include "analysis/concurrency.h"

/* The samples of one tick, or of one thread. */
struct count {
    uint64_t key;
    uint64_t samples;
    int32_t runner; /* a CPU, else a thread */
    bool several;
};

struct ls_ticks ls_ticks_empty(void)
{
    struct ls_hash counts = ls_hash_of(sizeof(uint64_t), sizeof(struct count));
    return (struct ls_ticks){counts, counts};
}

void ls_ticks_free(struct ls_ticks *ticks)
{
    ls_hash_free(&ticks->ticks);
    ls_hash_free(&ticks->threads);
}

static struct ls_error *add(struct ls_hash *counts, const struct count *part)
{
    struct count *sum = ls_hash_put(counts, part);
    LS_NEED(sum);
    sum->several |= part->several || (sum->samples && sum->runner != part->runner);
    sum->runner = part->runner;
    sum->samples += part->samples;
    return nullptr;
}

struct ls_error *ls_ticks_add(struct ls_ticks *ticks, const struct ls_source *source,
                              const struct ls_batch *batch)
{
    for (size_t row = 0; source->has_timers && row < batch->count; row++) {
        int32_t tid = batch->tid[row], cpu = batch->cpu[row];
        if (!ls_event_weighs_time(source, batch->event[row]) || tid <= 0 || !batch->weight[row])
            continue;
        LS_TRY(add(&ticks->ticks, &(struct count){batch->time[row] / batch->weight[row], 1,
                                                  cpu >= 0 ? cpu : ~tid}));
        LS_TRY(add(&ticks->threads, &(struct count){(uint64_t)tid, 1}));
    }
    return nullptr;
}

struct ls_error *ls_ticks_merge(struct ls_ticks *into, const struct ls_ticks *from)
{
    for (size_t i = 0; i < from->ticks.count; i++)
        LS_TRY(add(&into->ticks, ls_hash_at(&from->ticks, i)));
    for (size_t i = 0; i < from->threads.count; i++)
        LS_TRY(add(&into->threads, ls_hash_at(&from->threads, i)));
    return nullptr;
}

struct ls_concurrency ls_ticks_concurrency(const struct ls_ticks *ticks)
{
    uint64_t together = 0, total = 0, most = 0;
    for (size_t i = 0; i < ticks->ticks.count; i++) {
        const struct count *tick = ls_hash_at(&ticks->ticks, i);
        together += tick->several ? tick->samples : 0;
        total += tick->samples;
    }
    for (size_t i = 0; i < ticks->threads.count; i++) {
        const struct count *thread = ls_hash_at(&ticks->threads, i);
        most = LS_MAX(most, thread->samples);
    }
    return (struct ls_concurrency){together, total - most};
}
