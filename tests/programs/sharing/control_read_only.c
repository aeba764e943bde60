/*
 * Both threads read one table, which nobody writes meanwhile.
 *
 * Answer: none
 */
#include "workers.h"

enum {
    WEIGHTS = 8,
};

long weights[WEIGHTS];

static void score(void *argument)
{
    long sum = 0;
    for (unsigned i = 0; running(); i++)
        sum += weights[i % WEIGHTS];
    *(long *)argument = sum;
}

int main(void)
{
    long sums[WORKERS];
    for (int i = 0; i < WEIGHTS; i++)
        weights[i] = i;
    run_threads(score, &sums[0], score, &sums[1]);
    return 0;
}
