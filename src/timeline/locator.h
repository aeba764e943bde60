/* One thread's cache of timeline look-ups. Nearly every access is answered from it. */
#pragma once

#include "timeline/timeline.h"

enum {
    LS_LOCATOR_TASK_BITS = 10,
    LS_LOCATOR_SPAN_BITS = 12,
};

struct ls_locator {
    const struct ls_timeline *timeline;
    struct ls_cached_task {
        uint64_t key; /* the pid and tid that were asked about */
        struct ls_task task;
    } tasks[1 << LS_LOCATOR_TASK_BITS];
    struct ls_cached_span {
        uint64_t start;
        uint64_t last;
        uint32_t mapping;
        uint32_t maps;
    } spans[1 << LS_LOCATOR_SPAN_BITS][2]; /* newest first */
};

/* The locator must be zeroed. Its pages are then touched only as they are used. */
void ls_locator_init(struct ls_locator *locator, const struct ls_timeline *timeline);
uint32_t ls_locator_refill(struct ls_locator *locator, struct ls_cached_span *set, uint32_t maps,
                           uint64_t address);

/* The result lasts until the next call. */
static inline const struct ls_task *ls_locate_task(struct ls_locator *locator, int32_t pid,
                                                   int32_t tid, uint64_t when)
{
    uint64_t key = (uint64_t)(uint32_t)pid << 32 | (uint32_t)tid;
    struct ls_cached_task *cached = &locator->tasks[tid & (LS_BIT(LS_LOCATOR_TASK_BITS) - 1)];
    if (LS_UNLIKELY(cached->key != key || when < cached->task.from || when > cached->task.until)) {
        cached->key = key;
        cached->task = ls_timeline_task(locator->timeline, pid, tid, when);
    }
    return &cached->task;
}

/* The mapping of an address in one set of maps, or 0. */
static inline uint32_t ls_locate_in(struct ls_locator *locator, uint32_t maps, uint64_t address)
{
    uint64_t hash = ls_hash_mix(maps, address >> 22);
    struct ls_cached_span *set = locator->spans[hash >> (64 - LS_LOCATOR_SPAN_BITS)];
    for (int way = 0; way < 2; way++)
        if (set[way].maps == maps && address - set[way].start <= set[way].last - set[way].start)
            return set[way].mapping;
    return ls_locator_refill(locator, set, maps, address);
}

/* The mapping of an address for code running in `mode` (enum ls_cpu_mode), as perf finds it. */
static inline uint32_t ls_locate_code(struct ls_locator *locator, const struct ls_task *task,
                                      unsigned mode, uint64_t address)
{
    if (mode != LS_MODE_USER && mode != LS_MODE_KERNEL)
        return 0;
    return ls_locate_in(locator, mode == LS_MODE_USER ? task->maps : task->kernel_maps, address);
}

/* The mapping of an address whoever touched it: kernel code reads and writes user memory too. */
static inline uint32_t ls_locate_data(struct ls_locator *locator, const struct ls_task *task,
                                      uint64_t address)
{
    if (address < locator->timeline->kernel_start)
        return ls_locate_in(locator, task->maps, address);
    uint32_t mapping = ls_locate_in(locator, task->kernel_maps, address);
    /* x86-64 keeps [vsyscall], a user mapping, among the kernel's addresses. */
    return mapping ? mapping : ls_locate_in(locator, task->maps, address);
}
