/*
 * Two threads write neighbouring members, but one ends before the other starts.
 *
 * Answer: none
 */
#include <stdatomic.h>

#include "workers.h"

struct stages {
    atomic_long loaded;
    atomic_long saved;
};

struct stages stages;

static void load(void *unused)
{
    (void)unused;
    while (running())
        stages.loaded++;
}

static void save(void *unused)
{
    (void)unused;
    while (running())
        stages.saved++;
}

static void rest(void *unused)
{
    (void)unused;
}

int main(void)
{
    run_threads(load, NULL, rest, NULL);
    run_threads(rest, NULL, save, NULL);
    return 0;
}
