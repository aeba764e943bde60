/*
 * A producer and a consumer each advance their own end of a queue on the heap.
 *
 * Answer: false-sharing queue.head queue.tail
 */
#include <stdatomic.h>

#include "workers.h"

struct queue {
    atomic_size_t head;
    atomic_size_t tail;
    size_t capacity;
};

static void push(struct queue *queue)
{
    atomic_fetch_add(&queue->head, 1);
}

static void pop(struct queue *queue)
{
    atomic_fetch_add(&queue->tail, 1);
}

static void produce(void *argument)
{
    struct queue *queue = argument;
    while (running())
        push(queue);
}

static void consume(void *argument)
{
    struct queue *queue = argument;
    while (running())
        pop(queue);
}

int main(void)
{
    struct queue *queue = malloc(sizeof(*queue));
    *queue = (struct queue){.capacity = 1024};
    run_threads(produce, queue, consume, queue);
    free(queue);
    return 0;
}
