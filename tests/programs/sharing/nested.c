/*
 * The members lie deep in nested structs, in one element of an array.
 *
 * Answer: false-sharing server.shards[].stats.reads server.shards[].stats.writes
 */
#include <stdatomic.h>

#include "workers.h"

struct stats {
    atomic_int reads;
    atomic_int writes;
};

struct shard {
    char name[24];
    struct stats stats;
};

struct server {
    long started;
    struct shard shards[4];
};

struct server server;

static void serve_reads(void *unused)
{
    (void)unused;
    while (running())
        atomic_fetch_add_explicit(&server.shards[3].stats.reads, 1, memory_order_relaxed);
}

static void serve_writes(void *unused)
{
    (void)unused;
    while (running())
        atomic_fetch_add_explicit(&server.shards[3].stats.writes, 1, memory_order_relaxed);
}

int main(void)
{
    run_threads(serve_reads, NULL, serve_writes, NULL);
    return 0;
}
