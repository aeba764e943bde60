/*
 * Two unrelated globals, which the linker puts side by side.
 *
 * Answer: false-sharing next_id bytes_logged
 */
#include <stdatomic.h>

#include "workers.h"

atomic_int next_id;
atomic_int bytes_logged;

static void make_ids(void *unused)
{
    (void)unused;
    while (running())
        atomic_fetch_add(&next_id, 1);
}

static void write_log(void *unused)
{
    (void)unused;
    while (running())
        atomic_fetch_add(&bytes_logged, 80);
}

int main(void)
{
    run_threads(make_ids, NULL, write_log, NULL);
    return 0;
}
