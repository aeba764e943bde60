/* Turns the workers' tallies into sorted paths, and files those under the report's rows. */
#include "analysis/call_store.h"
#include "base/pool.h"
#include "base/sort.h"

bool ls_call_paths_add(struct ls_call_worker *worker, size_t tally, uint64_t group)
{
    const struct ls_call_tally *counted = ls_hash_at(&worker->tallies, tally);
    const struct ls_interned *chain = ls_interned(&worker->chains, (uint32_t)counted->chain);
    return LS_PUSH(&worker->paths, (struct ls_call_path){
                                       .group = group,
                                       .sites = (const void *)chain->bytes,
                                       .length = (uint32_t)(chain->length / sizeof(uint32_t)),
                                       .tally = (uint32_t)tally,
                                       .sum = counted->weight,
                                   });
}

/* Any order will do in which a path is followed by all that begin with it. */
static int compare_paths(const void *left, const void *right)
{
    const struct ls_call_path *a = left, *b = right;
    if (a->group != b->group)
        return LS_COMPARE(a->group, b->group);
    int order = memcmp(a->sites, b->sites, LS_MIN(a->length, b->length) * sizeof(*a->sites));
    return order ? order : LS_COMPARE(a->length, b->length);
}

bool ls_call_paths_sort(struct ls_call_worker *worker, size_t first)
{
    struct ls_call_path *paths = worker->paths.items;
    size_t end = worker->paths.count;
    if (first < end && !ls_sort(paths + first, end - first, sizeof(*paths), compare_paths))
        return false;
    for (size_t i = LS_MAX(first, 1); i < end; i++)
        ls_call_weight_add(&paths[i].sum, paths[i - 1].sum);
    return true;
}

struct merger {
    struct ls_call_chains *chains;
    ls_call_row_fn *rename;
    void *context;
};

static void rename_tails(const struct merger *merger, unsigned owner)
{
    struct ls_call_worker *worker = &merger->chains->workers[owner];
    size_t kept = 0;
    LS_FOR_EACH(tail, &worker->tails) {
        tail->row = merger->rename(merger->context, owner, tail->row);
        if (tail->row != LS_NO_CALL_ROW)
            worker->tails.items[kept++] = *tail;
    }
    worker->tails.count = kept;
}

/* A row's own chains become one tail, which leaves nothing out. */
static struct ls_error *add_own_tails(const struct merger *merger, unsigned owner)
{
    struct ls_call_worker *worker = &merger->chains->workers[owner];
    uint32_t first = (uint32_t)worker->paths.count;
    for (size_t i = 0; i < worker->tallies.count; i++) {
        const struct ls_call_tally *tally = ls_hash_at(&worker->tallies, i);
        uint64_t row = merger->rename(merger->context, owner, tally->row);
        LS_NEED(row == LS_NO_CALL_ROW || ls_call_paths_add(worker, i, row));
    }
    ls_hash_free(&worker->tallies);
    LS_NEED(ls_call_paths_sort(worker, first));
    const struct ls_call_path *paths = worker->paths.items;
    for (uint32_t end = first; first < worker->paths.count; first = end) {
        while (end < worker->paths.count && paths[end].group == paths[first].group)
            end++;
        LS_NEED(LS_PUSH(&worker->tails, (struct ls_call_tail){paths[first].group, first, end}));
    }
    return NULL;
}

static struct ls_error *merge_worker(void *context, unsigned thread, size_t owner)
{
    (void)thread;
    const struct merger *merger = context;
    struct ls_call_worker *worker = &merger->chains->workers[owner];
    ls_hash_free(&worker->seen);
    rename_tails(merger, (unsigned)owner);
    LS_TRY(add_own_tails(merger, (unsigned)owner));
    LS_FOR_EACH(tail, &worker->tails) {
        struct ls_call_row *row = ls_hash_put(&worker->rows, &tail->row);
        LS_NEED(row);
        tail->next = row->tails;
        row->tails = (uint32_t)(tail - worker->tails.items) + 1;
    }
    return NULL;
}

struct ls_error *ls_call_chains_merge(struct ls_call_chains *chains, ls_call_row_fn *rename,
                                      void *context)
{
    return ls_parallel_for(chains->worker_count, chains->worker_count, merge_worker,
                           &(struct merger){chains, rename, context});
}
