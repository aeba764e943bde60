/* Sorts the paths of all workers into one list. */
#include "analysis/call_store.h"
#include "base/parallel_sort.h"
#include "base/pool.h"

struct mover {
    struct ls_call_chains *chains;
    size_t *starts; /* in the list, by worker */
};

bool ls_call_paths_add(struct ls_call_chains *chains, unsigned owner, size_t tally, uint64_t group)
{
    struct ls_call_worker *worker = &chains->workers[owner];
    const struct ls_call_tally *counted = ls_hash_at(&worker->tallies, tally);
    const struct ls_interned *chain = ls_interned(&worker->chains, (uint32_t)counted->chain);
    return LS_PUSH(&worker->unsorted, (struct ls_call_path){
                                          .group = group,
                                          .sites = (const void *)chain->bytes,
                                          .length = (uint16_t)(chain->length / sizeof(uint32_t)),
                                          .owner = (uint16_t)owner,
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

static struct ls_error *move_paths(void *context, unsigned, size_t owner)
{
    const struct mover *mover = context;
    ls_call_paths *unsorted = &mover->chains->workers[owner].unsorted;
    struct ls_call_path *to = mover->chains->paths.items + mover->starts[owner];
    LS_FOR_EACH(path, unsorted)
        *to++ = *path;
    ls_vector_free(unsorted);
    return nullptr;
}

struct ls_error *ls_call_paths_sort(struct ls_call_chains *chains)
{
    ls_call_paths *paths = &chains->paths;
    ls_auto_free size_t *starts = calloc(chains->worker_count, sizeof(*starts));
    LS_NEED(starts);
    size_t first = paths->count, count = 0;
    for (unsigned i = 0; i < chains->worker_count; i++) {
        starts[i] = first + count;
        count += chains->workers[i].unsorted.count;
    }
    if (!count)
        return nullptr;
    LS_NEED(first + count < UINT32_MAX && LS_RESERVE(paths, count));
    unsigned threads = ls_call_threads_for(chains, count);
    LS_TRY(ls_parallel_for(threads, chains->worker_count, move_paths,
                           &(struct mover){chains, starts}));
    paths->count += count;
    LS_TRY(ls_parallel_sort(threads, paths->items + first, count, sizeof(*paths->items),
                            compare_paths));
    for (size_t i = LS_MAX(first, 1); i < paths->count; i++)
        ls_call_weight_add(&paths->items[i].sum, paths->items[i - 1].sum);
    return nullptr;
}
