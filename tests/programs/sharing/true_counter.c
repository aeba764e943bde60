/*
 * Both threads add to the same counter.
 *
 * Answer: true-sharing totals.requests
 */
#include <stdatomic.h>

#include "workers.h"

struct totals {
    long started;
    atomic_long requests;
};

struct totals totals;

static void serve(void *unused)
{
    (void)unused;
    while (running())
        totals.requests++;
}

int main(void)
{
    run_threads(serve, NULL, serve, NULL);
    return 0;
}
