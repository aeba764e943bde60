/*
 * Two threads report their progress in a local variable of main.
 *
 * Answer: false-sharing progress.parsed progress.written
 */
#include <stdatomic.h>

#include "workers.h"

struct progress {
    atomic_int parsed;
    atomic_int written;
};

static void parse(void *argument)
{
    struct progress *progress = argument;
    while (running())
        progress->parsed++;
}

static void write_out(void *argument)
{
    struct progress *progress = argument;
    while (running())
        progress->written++;
}

int main(void)
{
    struct progress progress = {0};
    run_threads(parse, &progress, write_out, &progress);
    return 0;
}
