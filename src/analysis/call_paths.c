/*
 * Sorts the paths of all workers into one list. A sample of them gives the bounds of even slices,
 * each worker deals its paths into those, and each slice is sorted alone.
 */
#include "analysis/call_store.h"
#include "base/pool.h"
#include "base/sort.h"

enum {
    SAMPLES_A_SLICE = 64,
};

struct sorter {
    struct ls_call_chains *chains;
    size_t slice_count;
    ls_call_paths sample;
    ls_call_paths *dealt; /* for each worker, for each slice */
    size_t *starts;       /* of each slice, in the list */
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

static void sorter_free(struct sorter *sorter)
{
    for (size_t i = 0; sorter->dealt && i < sorter->chains->worker_count * sorter->slice_count; i++)
        ls_vector_free(&sorter->dealt[i]);
    free(sorter->dealt);
    free(sorter->starts);
    ls_vector_free(&sorter->sample);
}

static struct ls_error *take_sample(struct sorter *sorter, size_t total)
{
    size_t stride = total / (sorter->slice_count * SAMPLES_A_SLICE) + 1;
    for (unsigned i = 0; i < sorter->chains->worker_count; i++) {
        const ls_call_paths *paths = &sorter->chains->workers[i].unsorted;
        for (size_t path = 0; path < paths->count; path += stride)
            LS_NEED(LS_PUSH(&sorter->sample, paths->items[path]));
    }
    LS_SORT(&sorter->sample, compare_paths);
    return nullptr;
}

static size_t slice_of(const struct sorter *sorter, const struct ls_call_path *path)
{
    size_t low = 0;
    for (size_t high = sorter->slice_count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        size_t bound = middle * sorter->sample.count / sorter->slice_count;
        if (compare_paths(path, &sorter->sample.items[bound]) < 0)
            high = middle;
        else
            low = middle;
    }
    return low;
}

static struct ls_error *deal_paths(void *context, unsigned, size_t owner)
{
    const struct sorter *sorter = context;
    ls_call_paths *unsorted = &sorter->chains->workers[owner].unsorted;
    LS_FOR_EACH(path, unsorted) {
        ls_call_paths *slice = &sorter->dealt[owner * sorter->slice_count + slice_of(sorter, path)];
        LS_NEED(LS_PUSH(slice, *path));
    }
    ls_vector_free(unsorted);
    return nullptr;
}

static struct ls_error *sort_slice(void *context, unsigned, size_t slice)
{
    const struct sorter *sorter = context;
    struct ls_call_path *paths = sorter->chains->paths.items + sorter->starts[slice];
    size_t count = 0;
    for (size_t owner = 0; owner < sorter->chains->worker_count; owner++) {
        ls_call_paths *dealt = &sorter->dealt[owner * sorter->slice_count + slice];
        LS_FOR_EACH(path, dealt)
            paths[count++] = *path;
        ls_vector_free(dealt);
    }
    LS_NEED(ls_sort(paths, count, sizeof(*paths), compare_paths));
    return nullptr;
}

struct ls_error *ls_call_paths_sort(struct ls_call_chains *chains)
{
    size_t total = 0;
    for (unsigned i = 0; i < chains->worker_count; i++)
        total += chains->workers[i].unsorted.count;
    if (!total)
        return nullptr;
    unsigned slices = ls_call_threads_for(chains, total);
    LS_AUTO(sorter_free) struct sorter sorter = {chains, slices};
    sorter.dealt = calloc((size_t)chains->worker_count * slices, sizeof(*sorter.dealt));
    sorter.starts = calloc(slices, sizeof(*sorter.starts));
    ls_call_paths *paths = &chains->paths;
    LS_NEED(sorter.dealt && sorter.starts && paths->count + total < UINT32_MAX &&
            LS_RESERVE(paths, total));
    LS_TRY(take_sample(&sorter, total));
    LS_TRY(ls_parallel_for(slices, chains->worker_count, deal_paths, &sorter));

    size_t first = paths->count;
    for (size_t slice = 0; slice < slices; slice++) {
        sorter.starts[slice] = paths->count;
        for (size_t owner = 0; owner < chains->worker_count; owner++)
            paths->count += sorter.dealt[owner * slices + slice].count;
    }
    LS_TRY(ls_parallel_for(slices, slices, sort_slice, &sorter));
    for (size_t i = LS_MAX(first, 1); i < paths->count; i++)
        ls_call_weight_add(&paths->items[i].sum, paths->items[i - 1].sum);
    return nullptr;
}
