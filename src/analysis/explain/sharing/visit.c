/* Spreads work on the candidate lines over the threads. */
#include "analysis/explain/sharing/stages.h"

enum {
    TASKS_A_THREAD = 32, /* lines differ widely in their work */
};

struct job {
    const struct ls_sharing *sharing;
    const ls_line_list *listed; /* nullptr for all */
    size_t count;
    ls_line_fn *visit;
    void *context;
    size_t lines_a_task;
};

static struct ls_error *run_task(void *context, unsigned worker, size_t task)
{
    const struct job *job = context;
    size_t end = LS_MIN((task + 1) * job->lines_a_task, job->count);
    for (size_t i = task * job->lines_a_task; i < end; i++)
        LS_TRY(job->visit(job->context, worker,
                          job->listed ? job->listed->items[i] : &job->sharing->lines.items[i]));
    return nullptr;
}

static struct ls_error *run(struct job job)
{
    unsigned threads = job.sharing->session->threads;
    job.lines_a_task = job.count / threads / TASKS_A_THREAD + 1;
    return ls_parallel_for(threads, (job.count + job.lines_a_task - 1) / job.lines_a_task, run_task,
                           &job);
}

struct ls_error *ls_visit_lines(const struct ls_sharing *sharing, ls_line_fn *visit, void *context)
{
    return run((struct job){sharing, nullptr, sharing->lines.count, visit, context});
}

struct ls_error *ls_visit_listed_lines(const struct ls_sharing *sharing, const ls_line_list *lines,
                                       ls_line_fn *visit, void *context)
{
    return run((struct job){sharing, lines, lines->count, visit, context});
}
