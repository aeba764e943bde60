#include "analysis/c2c/stages.h"

#include "base/pool.h"

enum {
    TASKS_A_THREAD = 64,
    LEAST_RUN = 4,
};

struct visiting {
    const struct ls_c2c *c2c;
    size_t count;
    size_t run;
    ls_c2c_item_fn *visit;
};

static struct ls_error *visit_run(void *context, unsigned worker, size_t task)
{
    const struct visiting *visiting = context;
    size_t end = LS_MIN((task + 1) * visiting->run, visiting->count);
    for (size_t item = task * visiting->run; item < end; item++)
        LS_TRY(visiting->visit(visiting->c2c, worker, item));
    return nullptr;
}

struct ls_error *ls_c2c_for_each(const struct ls_c2c *c2c, size_t count, ls_c2c_item_fn *visit)
{
    unsigned threads = c2c->session->threads;
    size_t run = LS_MAX(count / threads / TASKS_A_THREAD, LEAST_RUN);
    return ls_parallel_for(threads, (count + run - 1) / run, visit_run,
                           &(struct visiting){c2c, count, run, visit});
}
