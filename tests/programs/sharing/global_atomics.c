/*
 * Two threads count in atomic members of one global.
 *
 * Answer: false-sharing stats.hits stats.misses
 */
#include <stdatomic.h>

#include "workers.h"

struct stats {
    atomic_long hits;
    atomic_long misses;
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
