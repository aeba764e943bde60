/* Two threads count in separate members that share a cache line, so each slows the other. */
#include <pthread.h>
#include <stdio.h>

enum {
    ROUNDS = 100000000,
};

static _Alignas(64) volatile struct {
    long produced;
    long consumed;
} counters;

static void *produce(void *unused)
{
    for (int i = 0; i < ROUNDS; i++)
        counters.produced++;
    return unused;
}

static void *consume(void *unused)
{
    for (int i = 0; i < ROUNDS; i++)
        counters.consumed++;
    return unused;
}

int main(void)
{
    pthread_t producer, consumer;
    if (pthread_create(&producer, NULL, produce, NULL) ||
        pthread_create(&consumer, NULL, consume, NULL))
        return 1;
    pthread_join(producer, NULL);
    pthread_join(consumer, NULL);
    printf("%ld produced, %ld consumed\n", counters.produced, counters.consumed);
    return 0;
}
