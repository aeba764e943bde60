/*
 * One thread takes a mutex, while another counts in the member before it.
 *
 * Answer: false-sharing cache.lookups cache.lock
 * Some of the accesses are the C library's.
 */
#include <stdatomic.h>

#include "workers.h"

struct cache {
    atomic_long lookups;
    pthread_mutex_t lock;
};

alignas(64) struct cache cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void look_up(void *unused)
{
    (void)unused;
    while (running())
        cache.lookups++;
}

static void evict(void *unused)
{
    (void)unused;
    while (running()) {
        pthread_mutex_lock(&cache.lock);
        pthread_mutex_unlock(&cache.lock);
    }
}

int main(void)
{
    run_threads(look_up, NULL, evict, NULL);
    return 0;
}
