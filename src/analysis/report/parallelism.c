#include "analysis/report/parallelism.h"

bool ls_parallelism_recorded(const struct ls_capture *capture)
{
    LS_FOR_EACH(event, &capture->events)
        if (event->attr.flags & LS_ATTR_CONTEXT_SWITCH)
            return true;
    return false;
}

static int change_of(const struct ls_record *record)
{
    if (record->type == LS_RECORD_SWITCH || record->type == LS_RECORD_SWITCH_CPU_WIDE)
        return record->misc & LS_MISC_SWITCH_OUT ? -1 : 1;
    return record->type == LS_RECORD_EXIT ? -1 : 0;
}

struct ls_error *ls_parallelism_build(const struct ls_capture *capture,
                                      struct ls_parallelism *parallelism)
{
    /* No record switches the first thread in. */
    int64_t running = 1;
    int64_t cpus = (int64_t)capture->machine.cpus.count;
    uint16_t last = 1;
    LS_NEED(LS_PUSH(&parallelism->moments, 0) && LS_PUSH(&parallelism->threads, last));
    LS_FOR_EACH(record, &capture->records) {
        running += change_of(record);
        uint16_t threads = (uint16_t)LS_MAX(1, LS_MIN(running, cpus));
        if (threads != last)
            LS_NEED(LS_PUSH(&parallelism->moments, record->when) &&
                    LS_PUSH(&parallelism->threads, threads));
        last = threads;
    }
    return nullptr;
}

void ls_parallelism_free(struct ls_parallelism *parallelism)
{
    ls_vector_free(&parallelism->moments);
    ls_vector_free(&parallelism->threads);
}

unsigned ls_parallelism_at(const struct ls_parallelism *parallelism, uint64_t when, size_t *hint)
{
    const uint64_t *moments = parallelism->moments.items;
    size_t count = parallelism->moments.count;
    size_t low = moments[*hint] <= when ? *hint : 0;
    size_t step = 1;
    for (; low + step < count && moments[low + step] <= when; step *= 2)
        low += step;
    for (; step; step /= 2)
        if (low + step < count && moments[low + step] <= when)
            low += step;
    *hint = low;
    return parallelism->threads.items[low];
}
