/*
 * A sample of the items gives the bounds of even slices. Each thread deals a part of the items into
 * those, and each slice is then sorted alone.
 */
#include "base/parallel_sort.h"

#include "base/pool.h"

enum {
    ITEMS_A_THREAD = 2048,
    ITEMS_A_SLICE = 1024, /* with what they point to, they stay in the L2 cache */
    MOST_SLICES = 4096,
    SAMPLES_A_SLICE = 8,
};

struct sorter {
    char *items;
    size_t count;
    size_t size;
    ls_compare_fn *compare;
    size_t part_count;
    size_t slice_count;
    char *sample;
    uint16_t *slices; /* of each item */
    size_t *places;   /* by part, then slice: first a count, then where its next item goes */
    char *dealt;
};

static void sorter_free(struct sorter *sorter)
{
    free(sorter->sample);
    free(sorter->slices);
    free(sorter->places);
    free(sorter->dealt);
}

static bool take_sample(struct sorter *sorter)
{
    size_t count = sorter->slice_count * SAMPLES_A_SLICE, size = sorter->size;
    sorter->sample = malloc(count * size);
    if (!sorter->sample)
        return false;
    for (size_t i = 0; i < count; i++)
        memcpy(sorter->sample + i * size, sorter->items + i * sorter->count / count * size, size);
    return ls_sort(sorter->sample, count, size, sorter->compare);
}

static size_t slice_of(const struct sorter *sorter, const void *item)
{
    size_t low = 0;
    for (size_t high = sorter->slice_count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (sorter->compare(item, sorter->sample + middle * SAMPLES_A_SLICE * sorter->size) < 0)
            high = middle;
        else
            low = middle;
    }
    return low;
}

static size_t start_of_part(const struct sorter *sorter, size_t part)
{
    return sorter->count * part / sorter->part_count;
}

static struct ls_error *count_part(void *context, unsigned, size_t part)
{
    const struct sorter *sorter = context;
    size_t first = start_of_part(sorter, part), end = start_of_part(sorter, part + 1);
    for (size_t i = first; i < end; i++)
        sorter->slices[i] = (uint16_t)slice_of(sorter, sorter->items + i * sorter->size);
    for (size_t i = first; i < end; i++)
        sorter->places[part * sorter->slice_count + sorter->slices[i]]++;
    return nullptr;
}

static void turn_counts_into_places(const struct sorter *sorter)
{
    size_t total = 0;
    for (size_t slice = 0; slice < sorter->slice_count; slice++) {
        for (size_t part = 0; part < sorter->part_count; part++) {
            size_t *place = &sorter->places[part * sorter->slice_count + slice];
            size_t count = *place;
            *place = total;
            total += count;
        }
    }
}

static struct ls_error *deal_part(void *context, unsigned, size_t part)
{
    const struct sorter *sorter = context;
    size_t *places = sorter->places + part * sorter->slice_count, size = sorter->size;
    for (size_t i = start_of_part(sorter, part), end = start_of_part(sorter, part + 1); i < end;
         i++)
        memcpy(sorter->dealt + places[sorter->slices[i]]++ * size, sorter->items + i * size, size);
    return nullptr;
}

static struct ls_error *sort_slice(void *context, unsigned, size_t slice)
{
    const struct sorter *sorter = context;
    const size_t *ends = sorter->places + (sorter->part_count - 1) * sorter->slice_count;
    size_t first = slice ? ends[slice - 1] : 0, count = ends[slice] - first, size = sorter->size;
    memcpy(sorter->items + first * size, sorter->dealt + first * size, count * size);
    LS_NEED(ls_sort(sorter->items + first * size, count, size, sorter->compare));
    return nullptr;
}

struct ls_error *ls_parallel_sort(unsigned threads, void *items, size_t count, size_t size,
                                  ls_compare_fn *compare)
{
    if (count < ITEMS_A_THREAD) {
        LS_NEED(ls_sort(items, count, size, compare));
        return nullptr;
    }
    threads = (unsigned)LS_MIN(threads, count / ITEMS_A_THREAD);
    LS_AUTO(sorter_free) struct sorter sorter = {items, count, size, compare, threads};
    sorter.slice_count = LS_MIN(count / ITEMS_A_SLICE, MOST_SLICES);
    sorter.slices = malloc(count * sizeof(*sorter.slices));
    sorter.places = calloc(sorter.part_count * sorter.slice_count, sizeof(*sorter.places));
    sorter.dealt = malloc(count * size);
    LS_NEED(sorter.slices && sorter.places && sorter.dealt && take_sample(&sorter));
    LS_TRY(ls_parallel_for(threads, sorter.part_count, count_part, &sorter));
    turn_counts_into_places(&sorter);
    LS_TRY(ls_parallel_for(threads, sorter.part_count, deal_part, &sorter));
    return ls_parallel_for(threads, sorter.slice_count, sort_slice, &sorter);
}
