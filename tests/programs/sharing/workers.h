/* Runs two workers, each on a CPU of its own, for a fixed time. For C and C++. */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WORKERS = 2,
    RUN_MICROSECONDS = 150000,
};

/* It fills a pair of lines, so that it is nobody's neighbour. */
static struct {
    alignas(128) volatile sig_atomic_t rang;
} alarm_clock;

/* Under an emulator, ROUNDS takes the place of time. */
static inline bool running(void)
{
#ifdef ROUNDS
    static __thread int rounds;
    __asm__ volatile("" ::: "memory");
    return rounds++ < ROUNDS;
#else
    /* As any call would, this keeps the compiler from holding shared data in registers. */
    __asm__ volatile("" ::: "memory");
    return !alarm_clock.rang;
#endif
}

static inline void ring(int number)
{
    alarm_clock.rang = number;
}

static inline void set_alarm(void)
{
    struct itimerval timer = {{0, 0}, {0, RUN_MICROSECONDS}};
    alarm_clock.rang = 0;
    signal(SIGALRM, ring);
    setitimer(ITIMER_REAL, &timer, NULL);
}

/* Moves the caller to one of the CPUs that it may use, counting from 0. */
static inline void pin(int worker)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof(cpus), &cpus);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus) && worker-- == 0) {
            CPU_ZERO(&cpus);
            CPU_SET(cpu, &cpus);
            break;
        }
    sched_setaffinity(0, sizeof(cpus), &cpus);
}

struct job {
    void (*work)(void *);
    void *argument;
    int worker;
};

static inline void *do_job(void *argument)
{
    const struct job *job = (const struct job *)argument;
    pin(job->worker);
    job->work(job->argument);
    return NULL;
}

static inline void run_threads(void (*first)(void *), void *first_argument, void (*second)(void *),
                               void *second_argument)
{
    struct job jobs[WORKERS] = {{first, first_argument, 0}, {second, second_argument, 1}};
    pthread_t threads[WORKERS];
    set_alarm();
    for (int i = 0; i < WORKERS; i++)
        if (pthread_create(&threads[i], NULL, do_job, &jobs[i]))
            abort();
    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
}

static inline void run_processes(void (*first)(void *), void (*second)(void *), void *argument)
{
#ifdef ROUNDS
    /* The emulator traces threads apart, but not processes. */
    run_threads(first, argument, second, argument);
#else
    struct job jobs[WORKERS] = {{first, argument, 0}, {second, argument, 1}};
    for (int i = 0; i < WORKERS; i++)
        if (fork() == 0) {
            set_alarm();
            do_job(&jobs[i]);
            _exit(0);
        }
    while (wait(NULL) > 0)
        continue;
#endif
}
