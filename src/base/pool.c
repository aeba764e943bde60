#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

struct job {
    ls_task_fn *task;
    ls_task_fn *finish;
    void *context;
    size_t count;
    atomic_size_t next; /* the task to be started; past the last after a failure */

    /* There are no more unfinished tasks than workers, so each can wait on a signal of its own. */
    struct worker *workers;
    size_t worker_count;

    pthread_mutex_t lock; /* guards the members below */
    size_t turn;          /* the task to be finished next */
    size_t failed_task;
    struct ls_error *error;
};

struct worker {
    struct job *job;
    unsigned index;
    pthread_t thread;
    pthread_cond_t signal;
};

static pthread_cond_t *signal_of(const struct job *job, size_t task)
{
    return &job->workers[task % job->worker_count].signal;
}

static void keep_lowest_error(struct job *job, size_t task, struct ls_error *error)
{
    if (job->error && job->failed_task < task) {
        ls_error_destroy(error);
        return;
    }
    ls_error_destroy(job->error);
    job->error = error;
    job->failed_task = task;
}

/* Called with the lock held. Gives up once an earlier task has failed. */
static struct ls_error *finish_in_turn(struct job *job, unsigned worker, size_t task)
{
    while (job->turn != task) {
        if (job->error && job->failed_task < task)
            return nullptr;
        pthread_cond_wait(signal_of(job, task), &job->lock);
    }
    pthread_mutex_unlock(&job->lock);
    struct ls_error *error = job->finish(job->context, worker, task);
    pthread_mutex_lock(&job->lock);
    if (!error)
        job->turn++;
    return error;
}

static void conclude(struct job *job, unsigned worker, size_t task, struct ls_error *error)
{
    pthread_mutex_lock(&job->lock);
    if (!error)
        error = finish_in_turn(job, worker, task);
    if (error) {
        job->next = job->count;
        keep_lowest_error(job, task, error);
    }
    for (size_t i = 0; i < (error ? job->worker_count : 1); i++)
        pthread_cond_broadcast(signal_of(job, job->turn + i));
    pthread_mutex_unlock(&job->lock);
}

static void *work(void *argument)
{
    const struct worker *worker = argument;
    struct job *job = worker->job;
    for (size_t task; (task = job->next++) < job->count;) {
        struct ls_error *error = job->task(job->context, worker->index, task);
        if (error || job->finish)
            conclude(job, worker->index, task, error);
    }
    return nullptr;
}

struct ls_error *ls_parallel_ordered(unsigned threads, size_t count, ls_task_fn *task,
                                     ls_task_fn *finish, void *context)
{
    struct job job = {
        .task = task,
        .finish = finish,
        .context = context,
        .count = count,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    size_t wanted = LS_MIN(count, threads);
    ls_auto_free struct worker *workers = calloc(wanted + 1, sizeof(*workers));
    LS_NEED(workers);
    for (unsigned i = 0; i <= wanted; i++)
        workers[i] = (struct worker){&job, i, .signal = PTHREAD_COND_INITIALIZER};
    job.workers = workers;
    job.worker_count = wanted;

    /* A thread that cannot be started leaves its share to the others. */
    unsigned started = 1;
    for (; started < wanted && job.next < count; started++)
        if (pthread_create(&workers[started].thread, nullptr, work, &workers[started]))
            break;
    work(&workers[0]);
    for (unsigned i = 1; i < started; i++)
        pthread_join(workers[i].thread, nullptr);
    return job.error;
}

struct ls_error *ls_parallel_for(unsigned threads, size_t count, ls_task_fn *task, void *context)
{
    return ls_parallel_ordered(threads, count, task, nullptr, context);
}

unsigned ls_available_threads(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof(allowed), &allowed))
        return LS_MAX_THREADS; /* the machine has more CPUs than a cpu_set_t holds */
    return (unsigned)CPU_COUNT(&allowed);
}
