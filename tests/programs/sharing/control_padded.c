/*
 * Each thread's counter has a line to itself.
 *
 * Answer: none
 */
#include <stdatomic.h>

#include "workers.h"

struct stats {
    alignas(64) atomic_long hits;
    alignas(64) atomic_long misses;
};

struct stats stats;

static void count_hits(void *unused)
{
    (void)unused;
    while (running())
        stats.hits++;
}

static void count_misses(void *unused)
{
    (void)unused;
    while (running())
        stats.misses++;
}

int main(void)
{
    run_threads(count_hits, NULL, count_misses, NULL);
    return 0;
}
