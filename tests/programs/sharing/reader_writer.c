/*
 * One thread only reads a setting, which lies beside another thread's counter.
 *
 * Answer: false-sharing service.limit service.requests
 */
#include <stdatomic.h>

#include "workers.h"

struct service {
    long limit;
    atomic_long requests;
};

struct service service = {.limit = 100};

static void check(void *argument)
{
    long refused = 0;
    for (long size = 0; running(); size++)
        refused += size % 256 > service.limit;
    *(long *)argument = refused;
}

static void serve(void *unused)
{
    (void)unused;
    while (running())
        service.requests++;
}

int main(void)
{
    long refused;
    run_threads(check, &refused, serve, NULL);
    return 0;
}
