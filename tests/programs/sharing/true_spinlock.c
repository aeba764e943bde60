/*
 * Both threads take one spin lock.
 *
 * Answer: true-sharing table_lock
 */
#include <stdatomic.h>

#include "workers.h"

atomic_flag table_lock = ATOMIC_FLAG_INIT;

static void update(void *unused)
{
    (void)unused;
    while (running()) {
        while (atomic_flag_test_and_set(&table_lock))
            continue;
        atomic_flag_clear(&table_lock);
    }
}

int main(void)
{
    run_threads(update, NULL, update, NULL);
    return 0;
}
