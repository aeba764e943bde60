/*
 * Each thread counts in its own element of a global array of numbers.
 *
 * Answer: false-sharing counts[]
 */
#include "workers.h"

long counts[WORKERS];

static void count(void *argument)
{
    int worker = *(int *)argument;
    while (running())
        counts[worker]++;
}

int main(void)
{
    int ids[WORKERS] = {0, 1};
    run_threads(count, &ids[0], count, &ids[1]);
    return 0;
}
