/* A producer and a consumer each advance their own end of a queue. The ends share a cache line. */
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum {
    ROUNDS = 20000000,
};

struct queue {
    atomic_long head;
    atomic_long tail;
};

struct queue jobs;

/* Keeps the threads on different CPUs even when the machine is busy. */
static void start_as(const char *name, int nth_cpu)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof(cpus), &cpus);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus) && nth_cpu-- != 0)
            CPU_CLR(cpu, &cpus);
    sched_setaffinity(0, sizeof(cpus), &cpus);
    pthread_setname_np(pthread_self(), name);
}

static void *produce(void *unused)
{
    start_as("producer", 0);
    for (int i = 0; i < ROUNDS; i++)
        jobs.head++;
    return unused;
}

static void *consume(void *unused)
{
    start_as("consumer", 1);
    for (int i = 0; i < ROUNDS; i++)
        jobs.tail++;
    return unused;
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(void)
{
    double start = milliseconds();
    pthread_t producer, consumer;
    if (pthread_create(&producer, NULL, produce, NULL) ||
        pthread_create(&consumer, NULL, consume, NULL))
        return 1;
    pthread_join(producer, NULL);
    pthread_join(consumer, NULL);
    printf("%d jobs in %.0f ms\n", ROUNDS, milliseconds() - start);
    return 0;
}
