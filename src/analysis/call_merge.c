/* Files tails under the report's rows: those of callers, and one for each row's own chains. */
#include "analysis/call_store.h"
#include "base/pool.h"

struct merger {
    struct ls_call_chains *chains;
    ls_call_row_fn *rename;
    void *context;
    size_t first_own; /* the paths from here on are grouped by the report's rows */
};

static struct ls_error *rename_rows(void *context, unsigned, size_t owner)
{
    const struct merger *merger = context;
    struct ls_call_worker *worker = &merger->chains->workers[owner];
    size_t kept = 0;
    LS_FOR_EACH(tail, &worker->tails) {
        tail->row = merger->rename(merger->context, (unsigned)owner, tail->row);
        if (tail->row != LS_NO_CALL_ROW)
            worker->tails.items[kept++] = *tail;
    }
    worker->tails.count = kept;

    for (size_t i = 0; i < worker->tallies.count; i++) {
        const struct ls_call_tally *tally = ls_hash_at(&worker->tallies, i);
        uint64_t row = merger->rename(merger->context, (unsigned)owner, tally->row);
        LS_NEED(row == LS_NO_CALL_ROW ||
                ls_call_paths_add(merger->chains, (unsigned)owner, i, row));
    }
    ls_hash_free(&worker->tallies);
    return nullptr;
}

/* Each worker takes an even share of the rows' own paths. */
static struct ls_error *file_tails(void *context, unsigned, size_t owner)
{
    const struct merger *merger = context;
    struct ls_call_chains *chains = merger->chains;
    struct ls_call_worker *worker = &chains->workers[owner];
    const struct ls_call_path *paths = chains->paths.items;
    size_t count = chains->paths.count - merger->first_own;
    size_t last = merger->first_own + count * (owner + 1) / chains->worker_count;
    uint32_t first = (uint32_t)(merger->first_own + count * owner / chains->worker_count);
    for (uint32_t end = first; first < last; first = end) {
        while (end < last && paths[end].group == paths[first].group)
            end++;
        LS_NEED(LS_PUSH(&worker->tails, (struct ls_call_tail){paths[first].group, first, end}));
    }

    LS_FOR_EACH(tail, &worker->tails) {
        struct ls_call_row *row = ls_hash_put(&worker->rows, &tail->row);
        LS_NEED(row);
        tail->next = row->tails;
        row->tails = (uint32_t)(tail - worker->tails.items) + 1;
    }
    return nullptr;
}

struct ls_error *ls_call_chains_merge(struct ls_call_chains *chains, ls_call_row_fn *rename,
                                      void *context)
{
    struct merger merger = {chains, rename, context, chains->paths.count};
    unsigned threads = ls_call_threads_for(chains, ls_call_tally_count(chains));
    LS_TRY(ls_call_chains_unite(chains));
    LS_TRY(ls_parallel_for(threads, chains->worker_count, rename_rows, &merger));
    LS_TRY(ls_call_paths_sort(chains));
    return ls_parallel_for(threads, chains->worker_count, file_tails, &merger);
}
