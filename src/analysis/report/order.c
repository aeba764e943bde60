/*
 * Puts rows in order on all threads. A sorted sample gives the bounds of buckets that fit the
 * cache, every row is dealt into its bucket, and each bucket is sorted alone.
 */
#include "analysis/report/row_sort.h"
#include "base/pool.h"

enum {
    BUCKET_ROWS = 2048,
    MAX_BUCKETS = 4096,
    SAMPLES_A_BUCKET = 8,
    BLOCKS_A_THREAD = 4,
    LEADING_NUMBERS = 2,
    ABREAST = 16, /* rows that look for their buckets together, so that their steps overlap */
};

/* A row, with the numbers of the first criteria at hand. */
struct mark {
    uint64_t leading[LEADING_NUMBERS];
    uint64_t *row;
};

struct dealer {
    struct ls_criteria criteria;
    size_t leading_count;
    struct ls_row_list list;
    size_t bucket_count; /* a power of two */
    size_t block_count;
    struct mark *bounds; /* the least row of each bucket; that of the first is not used */
    uint16_t *bucket_of; /* each listed row */
    size_t *places;      /* for each block, for each bucket: a count, and then a place in `dealt` */
    uint64_t **dealt;
};

static inline struct mark mark_of(const struct dealer *dealer, uint64_t *row)
{
    const struct ls_criterion *criteria = dealer->criteria.list.items;
    return (struct mark){{dealer->leading_count > 0 ? ls_criterion_number(&criteria[0], row) : 0,
                          dealer->leading_count > 1 ? ls_criterion_number(&criteria[1], row) : 0},
                         row};
}

static struct ls_error *choose_bounds(struct dealer *dealer)
{
    size_t count = dealer->bucket_count * SAMPLES_A_BUCKET;
    ls_auto_free uint64_t **sample = calloc(count, sizeof(*sample));
    LS_NEED(sample);
    for (size_t i = 0; i < count; i++)
        sample[i] = dealer->list.rows[i * (dealer->list.count / count)];
    LS_TRY(ls_rows_sort(&dealer->criteria, 0, (struct ls_row_list){sample, count}, sample));
    for (size_t bucket = 0; bucket < dealer->bucket_count; bucket++)
        dealer->bounds[bucket] = mark_of(dealer, sample[bucket * SAMPLES_A_BUCKET]);
    return nullptr;
}

static inline unsigned __int128 leading_of(const struct mark *mark)
{
    return (unsigned __int128)mark->leading[0] << 64 | mark->leading[1];
}

/* For a row whose leading numbers are those of a bucket's bound, and of no later one. */
static uint32_t settle_bucket(const struct dealer *dealer, unsigned worker, const struct mark *mark,
                              uint32_t last)
{
    uint32_t first = 0;
    while (first < last) {
        uint32_t middle = (first + last + 1) / 2;
        const struct mark *bound = &dealer->bounds[middle];
        if (leading_of(bound) == leading_of(mark) &&
            ls_row_precedes(&dealer->criteria, worker, dealer->leading_count, mark->row,
                            bound->row))
            last = middle - 1;
        else
            first = middle;
    }
    return first;
}

static size_t block_start(const struct dealer *dealer, size_t block)
{
    return dealer->list.count * block / dealer->block_count;
}

static struct ls_error *find_buckets(void *context, unsigned worker, size_t block)
{
    const struct dealer *dealer = context;
    size_t *counts = &dealer->places[block * dealer->bucket_count];
    size_t end = block_start(dealer, block + 1);
    for (size_t start = block_start(dealer, block); start < end; start += ABREAST) {
        size_t count = LS_MIN(ABREAST, end - start);
        struct mark marks[ABREAST];
        uint32_t buckets[ABREAST] = {};
        for (size_t i = 0; i < count; i++) {
            ls_sheet_prefetch(dealer->criteria.sheet, dealer->list, start + i);
            marks[i] = mark_of(dealer, dealer->list.rows[start + i]);
        }
        for (uint32_t step = (uint32_t)dealer->bucket_count / 2; step; step /= 2)
            for (size_t i = 0; i < count; i++)
                buckets[i] += step * (leading_of(&marks[i]) >=
                                      leading_of(&dealer->bounds[buckets[i] + step]));
        for (size_t i = 0; i < count; i++) {
            if (leading_of(&marks[i]) == leading_of(&dealer->bounds[buckets[i]]))
                buckets[i] = settle_bucket(dealer, worker, &marks[i], buckets[i]);
            dealer->bucket_of[start + i] = (uint16_t)buckets[i];
            counts[buckets[i]]++;
        }
    }
    return nullptr;
}

static void turn_counts_into_places(const struct dealer *dealer)
{
    size_t place = 0;
    for (size_t bucket = 0; bucket < dealer->bucket_count; bucket++) {
        for (size_t block = 0; block < dealer->block_count; block++) {
            size_t *cell = &dealer->places[block * dealer->bucket_count + bucket];
            size_t count = *cell;
            *cell = place;
            place += count;
        }
    }
}

static struct ls_error *deal_block(void *context, unsigned, size_t block)
{
    const struct dealer *dealer = context;
    size_t *places = &dealer->places[block * dealer->bucket_count];
    for (size_t i = block_start(dealer, block), end = block_start(dealer, block + 1); i < end; i++)
        dealer->dealt[places[dealer->bucket_of[i]]++] = dealer->list.rows[i];
    return nullptr;
}

static struct ls_error *sort_bucket(void *context, unsigned worker, size_t bucket)
{
    const struct dealer *dealer = context;
    /* Dealing has left the last block's places at the buckets' ends. */
    const size_t *ends = &dealer->places[(dealer->block_count - 1) * dealer->bucket_count];
    size_t start = bucket ? ends[bucket - 1] : 0;
    struct ls_row_list rows = {dealer->dealt + start, ends[bucket] - start};
    return ls_rows_sort(&dealer->criteria, worker, rows, dealer->list.rows + start);
}

static struct ls_error *sort_in_buckets(struct dealer *dealer)
{
    const struct ls_criteria *criteria = &dealer->criteria;
    while (dealer->leading_count < LS_MIN(LEADING_NUMBERS, criteria->list.count) &&
           !criteria->list.items[dealer->leading_count].compared)
        dealer->leading_count++;
    unsigned threads = criteria->sheet->state->session->threads;
    dealer->block_count = LS_MIN((size_t)threads * BLOCKS_A_THREAD, dealer->bucket_count);
    dealer->bounds = calloc(dealer->bucket_count, sizeof(*dealer->bounds));
    dealer->places = calloc(dealer->block_count * dealer->bucket_count, sizeof(*dealer->places));
    dealer->bucket_of = reallocarray(nullptr, dealer->list.count, sizeof(*dealer->bucket_of));
    dealer->dealt = reallocarray(nullptr, dealer->list.count, sizeof(*dealer->dealt));
    LS_NEED(dealer->bounds && dealer->places && dealer->bucket_of && dealer->dealt);
    ls_prefer_huge_pages(dealer->dealt, dealer->list.count * sizeof(*dealer->dealt));

    LS_TRY(choose_bounds(dealer));
    LS_TRY(ls_parallel_for(threads, dealer->block_count, find_buckets, dealer));
    turn_counts_into_places(dealer);
    LS_TRY(ls_parallel_for(threads, dealer->block_count, deal_block, dealer));
    return ls_parallel_for(threads, dealer->bucket_count, sort_bucket, dealer);
}

static void dealer_free(struct dealer *dealer)
{
    free(dealer->bounds);
    free(dealer->places);
    free(dealer->bucket_of);
    free(dealer->dealt);
}

struct ls_error *ls_rows_sort_on_all_threads(const struct ls_criteria *criteria,
                                             struct ls_row_list list)
{
    LS_AUTO(dealer_free) struct dealer dealer = {*criteria, .list = list, .bucket_count = 1};
    while (dealer.bucket_count * BUCKET_ROWS < list.count && dealer.bucket_count < MAX_BUCKETS)
        dealer.bucket_count *= 2;
    return dealer.bucket_count > 1 ? sort_in_buckets(&dealer)
                                   : ls_rows_sort(criteria, 0, list, list.rows);
}

struct ls_error *ls_sheet_order(struct ls_sheet *sheet)
{
    LS_AUTO(ls_criteria_free) struct ls_criteria criteria = {};
    LS_TRY(ls_criteria_choose(sheet, 0, &criteria));
    return ls_rows_sort_on_all_threads(&criteria, sheet->list);
}
