/* Runs numbered tasks on several threads. */
#pragma once

#include "base/error.h"

enum {
    LS_MAX_THREADS = 1024,
};

/* `worker` is below the thread count, and no two tasks with the same `worker` run at once. */
typedef struct ls_error *ls_task_fn(void *context, unsigned worker, size_t task);

/*
 * Runs tasks 0 to count - 1, starting them in order; the calling thread is worker 0. After a
 * failure no more are started, and the error returned is that of the lowest task that failed.
 */
[[nodiscard]] struct ls_error *ls_parallel_for(unsigned threads, size_t count, ls_task_fn *task,
                                               void *context);

/*
 * The same, but after each task its worker runs `finish` for it, one at a time and in task order.
 * This is how work is prepared in parallel and written in sequence.
 */
[[nodiscard]] struct ls_error *ls_parallel_ordered(unsigned threads, size_t count, ls_task_fn *task,
                                                   ls_task_fn *finish, void *context);

/* The number of CPUs that this process may run on. */
unsigned ls_available_threads(void);
