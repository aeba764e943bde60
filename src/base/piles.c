#include "base/piles.h"

#include "base/hash.h"
#include "base/pool.h"

enum {
    PARTS_A_THREAD = 4,
};

struct dealer {
    const struct ls_piles *job;
    size_t part_count;
    uint16_t *piles; /* of each item */
    size_t *places;  /* by part, then pile: first a count, then where its next item goes */
    char *dealt;
};

static void dealer_free(struct dealer *dealer)
{
    free(dealer->piles);
    free(dealer->places);
    free(dealer->dealt);
}

static size_t start_of(const struct dealer *dealer, size_t part)
{
    return dealer->job->count * part / dealer->part_count;
}

static size_t *places_of(const struct dealer *dealer, size_t part)
{
    return dealer->places + part * dealer->job->pile_count;
}

static struct ls_error *count_part(void *context, unsigned worker, size_t part)
{
    const struct dealer *dealer = context;
    size_t first = start_of(dealer, part), end = start_of(dealer, part + 1);
    dealer->job->choose(dealer->job->context, worker, first, end, dealer->piles);
    size_t *counts = places_of(dealer, part);
    for (size_t i = first; i < end; i++)
        counts[dealer->piles[i]]++;
    return nullptr;
}

static void turn_counts_into_places(const struct dealer *dealer)
{
    size_t total = 0;
    for (size_t pile = 0; pile < dealer->job->pile_count; pile++) {
        for (size_t part = 0; part < dealer->part_count; part++) {
            size_t *place = &places_of(dealer, part)[pile];
            size_t count = *place;
            *place = total;
            total += count;
        }
    }
}

/* Inlined, so that a pointer is copied without a call. */
[[gnu::always_inline]] static inline void deal(const struct dealer *dealer, size_t part,
                                               size_t size)
{
    const char *items = dealer->job->items;
    size_t *places = places_of(dealer, part);
    for (size_t i = start_of(dealer, part), end = start_of(dealer, part + 1); i < end; i++)
        memcpy(dealer->dealt + places[dealer->piles[i]]++ * size, items + i * size, size);
}

static struct ls_error *deal_part(void *context, unsigned, size_t part)
{
    const struct dealer *dealer = context;
    if (dealer->job->size == sizeof(void *))
        deal(dealer, part, sizeof(void *));
    else
        deal(dealer, part, dealer->job->size);
    return nullptr;
}

static struct ls_error *sort_pile(void *context, unsigned worker, size_t pile)
{
    const struct dealer *dealer = context;
    const struct ls_piles *job = dealer->job;
    /* Dealing has left the last part's places at the piles' ends. */
    const size_t *ends = places_of(dealer, dealer->part_count - 1);
    size_t first = pile ? ends[pile - 1] : 0;
    return job->sort(job->context, worker, dealer->dealt + first * job->size, ends[pile] - first,
                     (char *)job->items + first * job->size);
}

struct ls_error *ls_sort_in_piles(const struct ls_piles *job)
{
    size_t parts = LS_MIN((size_t)job->threads * PARTS_A_THREAD, job->pile_count);
    LS_AUTO(dealer_free) struct dealer dealer = {job, parts};
    dealer.piles = reallocarray(nullptr, job->count, sizeof(*dealer.piles));
    dealer.places = calloc(parts * job->pile_count, sizeof(*dealer.places));
    dealer.dealt = reallocarray(nullptr, job->count, job->size);
    LS_NEED(dealer.piles && dealer.places && dealer.dealt);
    ls_prefer_huge_pages(dealer.dealt, job->count * job->size);

    LS_TRY(ls_parallel_for(job->threads, parts, count_part, &dealer));
    turn_counts_into_places(&dealer);
    LS_TRY(ls_parallel_for(job->threads, parts, deal_part, &dealer));
    return ls_parallel_for(job->threads, job->pile_count, sort_pile, &dealer);
}
