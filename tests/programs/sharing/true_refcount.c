/*
 * Both threads take and drop references to one object on the heap.
 *
 * Answer: true-sharing buffer.references
 */
#include <stdatomic.h>

#include "workers.h"

struct buffer {
    size_t length;
    atomic_int references;
};

static void borrow(void *argument)
{
    struct buffer *buffer = argument;
    while (running()) {
        atomic_fetch_add(&buffer->references, 1);
        atomic_fetch_sub(&buffer->references, 1);
    }
}

int main(void)
{
    struct buffer *buffer = calloc(1, sizeof(*buffer));
    run_threads(borrow, buffer, borrow, buffer);
    free(buffer);
    return 0;
}
