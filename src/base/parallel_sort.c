/* A sorted sample of the items gives the bounds of even piles. */
#include "base/parallel_sort.h"

#include "base/piles.h"

enum {
    ITEMS_A_THREAD = 2048,
    ITEMS_A_PILE = 1024, /* with what they point to, they stay in the L2 cache */
};

struct sorter {
    struct ls_piles piles;
    ls_compare_fn *compare;
    const char *sample;
};

static void choose_piles(const void *context, unsigned, size_t first, size_t end, uint16_t *piles)
{
    const struct sorter *sorter = context;
    size_t size = sorter->piles.size;
    for (size_t i = first; i < end; i++) {
        const char *item = (const char *)sorter->piles.items + i * size;
        size_t low = 0;
        for (size_t high = sorter->piles.pile_count; high - low > 1;) {
            size_t middle = (low + high) / 2;
            if (sorter->compare(item, sorter->sample + middle * LS_SAMPLES_A_PILE * size) < 0)
                high = middle;
            else
                low = middle;
        }
        piles[i] = (uint16_t)low;
    }
}

static struct ls_error *sort_pile(const void *context, unsigned, void *pile, size_t count,
                                  void *sorted)
{
    const struct sorter *sorter = context;
    memcpy(sorted, pile, count * sorter->piles.size);
    LS_NEED(ls_sort(sorted, count, sorter->piles.size, sorter->compare));
    return nullptr;
}

struct ls_error *ls_parallel_sort(unsigned threads, void *items, size_t count, size_t size,
                                  ls_compare_fn *compare)
{
    if (count < ITEMS_A_THREAD) {
        LS_NEED(ls_sort(items, count, size, compare));
        return nullptr;
    }
    size_t pile_count = LS_MIN(count / ITEMS_A_PILE, LS_MOST_PILES);
    size_t sampled = pile_count * LS_SAMPLES_A_PILE;
    ls_auto_free char *sample = reallocarray(nullptr, sampled, size);
    LS_NEED(sample);
    for (size_t i = 0; i < sampled; i++)
        memcpy(sample + i * size, (const char *)items + i * count / sampled * size, size);
    LS_NEED(ls_sort(sample, sampled, size, compare));

    threads = (unsigned)LS_MIN(threads, count / ITEMS_A_THREAD);
    struct sorter sorter = {
        {threads, items, count, size, pile_count, &sorter, choose_piles, sort_pile},
        compare,
        sample,
    };
    return ls_sort_in_piles(&sorter.piles);
}
