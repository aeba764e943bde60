/*
 * Each thread sums into its own element of an allocated array, as in Phoenix's linear regression.
 *
 * Answer: false-sharing partial.sum
 */
#include "workers.h"

struct partial {
    long sum;
};

static void accumulate(void *argument)
{
    struct partial *partial = argument;
    for (long x = 0; running(); x++)
        partial->sum += x * x;
}

int main(void)
{
    struct partial *partials = malloc(WORKERS * sizeof(*partials));
    for (int i = 0; i < WORKERS; i++)
        partials[i].sum = 0;
    run_threads(accumulate, &partials[0], accumulate, &partials[1]);
    free(partials);
    return 0;
}
