/*
 * A radix sort, one criterion at a time: each gives a number to the rows that those before it left
 * tied. For a key that has its own comparison, that is the rank among the values that they have.
 */
#include "analysis/report/row_sort.h"

enum {
    FEW_NUMBERS = 16, /* are sorted by insertion */
    FEW_ROWS = 4,     /* are not worth ranking */
    MAX_PILE_BITS = 11,
};

struct item {
    uint64_t number;
    uint64_t *row;
};

/* Items that go by their numbers, and then by the criteria from `next` on. */
struct range {
    struct item *items;
    size_t count;
    size_t next;
};

struct sorter {
    const struct ls_criteria *criteria;
    unsigned worker;
    struct item *items;
    struct item *spare;
    LS_VECTOR(struct range) waiting;
};

/* One of a key's values. Its parts are its key in a hash table. */
struct ranked {
    struct ls_key_value value;
    uint64_t rank;
};

struct ranker {
    const struct ls_criterion *criterion;
    struct ls_key_context context;
};

static int compare_ranked(const void *left, const void *right, void *context)
{
    const struct ranker *ranker = context;
    const struct ranked *const *a = left;
    const struct ranked *const *b = right;
    return ls_criterion_compare(ranker->criterion, &ranker->context, &(*a)->value, &(*b)->value);
}

static bool rank_values(struct ranker *ranker, const struct ls_hash *values)
{
    ls_auto_free struct ranked **sorted =
        reallocarray(nullptr, values->count, sizeof(struct ranked *));
    if (!sorted)
        return false;
    for (size_t i = 0; i < values->count; i++)
        sorted[i] = ls_hash_at(values, i);
    qsort_r(sorted, values->count, sizeof(struct ranked *), compare_ranked, ranker);
    for (size_t i = 1; i < values->count; i++)
        sorted[i]->rank =
            sorted[i - 1]->rank + (compare_ranked(&sorted[i - 1], &sorted[i], ranker) != 0);
    return true;
}

static bool number_by_rank(const struct sorter *sorter, const struct ls_criterion *criterion,
                           struct range range)
{
    const struct ls_report_state *state = sorter->criteria->sheet->state;
    LS_AUTO(ls_hash_free)
    struct ls_hash values = ls_hash_of(LS_KEY_PARTS * sizeof(uint64_t), sizeof(struct ranked));
    if (!ls_hash_reserve(&values, range.count))
        return false;
    for (size_t i = 0; i < range.count; i++) {
        struct ls_key_value value =
            ls_row_key(&state->plan, criterion->compared, range.items[i].row);
        struct ranked *ranked = ls_hash_put(&values, value.parts);
        ranked->value = value;
        range.items[i].number = (uint64_t)(ranked - (struct ranked *)ls_hash_at(&values, 0));
    }
    if (!rank_values(&(struct ranker){criterion, ls_key_context_of(state, sorter->worker)},
                     &values))
        return false;
    for (size_t i = 0; i < range.count; i++)
        range.items[i].number = ((struct ranked *)ls_hash_at(&values, range.items[i].number))->rank;
    return true;
}

struct comparer {
    const struct sorter *sorter;
    size_t first;
};

static int compare_items(const void *left, const void *right, void *context)
{
    const struct comparer *comparer = context;
    const struct item *a = left;
    const struct item *b = right;
    return ls_row_precedes(comparer->sorter->criteria, comparer->sorter->worker, comparer->first,
                           a->row, b->row)
               ? -1
               : 1;
}

/* Sorts a range whose numbers are equal, or gives it new ones and lets it wait. */
static bool break_tie(struct sorter *sorter, struct range range)
{
    const struct ls_criteria *criteria = sorter->criteria;
    if (range.next == criteria->list.count && criteria->leaves_ties)
        return true;
    if (range.count <= FEW_ROWS || range.next == criteria->list.count) {
        qsort_r(range.items, range.count, sizeof(struct item), compare_items,
                &(struct comparer){sorter, range.next});
        return true;
    }
    struct ls_criterion criterion = criteria->list.items[range.next++];
    if (criterion.compared && !number_by_rank(sorter, &criterion, range))
        return false;
    for (size_t i = 0; !criterion.compared && i < range.count; i++)
        range.items[i].number = ls_criterion_number(&criterion, range.items[i].row);
    return LS_PUSH(&sorter->waiting, range);
}

static bool sort_few(struct sorter *sorter, struct range range)
{
    struct item *items = range.items;
    for (size_t i = 1; i < range.count; i++) {
        struct item item = items[i];
        size_t place = i;
        for (; place && item.number < items[place - 1].number; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
    for (size_t start = 0, end; start < range.count; start = end) {
        for (end = start + 1; end < range.count && items[end].number == items[start].number;)
            end++;
        if (end - start > 1 &&
            !break_tie(sorter, (struct range){items + start, end - start, range.next}))
            return false;
    }
    return true;
}

/* Deals items into piles that share out the span of their numbers, which is not 0. */
static bool split(struct sorter *sorter, struct range range, uint64_t least, uint64_t span)
{
    int pile_bits = LS_MIN(63 - __builtin_clzll(range.count), MAX_PILE_BITS);
    int shift = LS_MAX(64 - __builtin_clzll(span) - pile_bits, 0);
    size_t pile_count = (span >> shift) + 1;
    size_t places[(1 << MAX_PILE_BITS) + 1];
    memset(places, 0, (pile_count + 1) * sizeof(*places));
    for (size_t i = 0; i < range.count; i++)
        places[((range.items[i].number - least) >> shift) + 1]++;
    for (size_t pile = 1; pile < pile_count; pile++)
        places[pile] += places[pile - 1];
    for (size_t i = 0; i < range.count; i++)
        sorter->spare[places[(range.items[i].number - least) >> shift]++] = range.items[i];
    memcpy(range.items, sorter->spare, range.count * sizeof(struct item));

    /* A run of small piles is nearly in order, so one insertion sort takes it all. */
    size_t run = 0;
    for (size_t pile = 0, start = 0; pile < pile_count; start = places[pile++]) {
        if (places[pile] - start <= FEW_NUMBERS)
            continue;
        if (!sort_few(sorter, (struct range){range.items + run, start - run, range.next}) ||
            !LS_PUSH(&sorter->waiting,
                     (struct range){range.items + start, places[pile] - start, range.next}))
            return false;
        run = places[pile];
    }
    return sort_few(sorter, (struct range){range.items + run, range.count - run, range.next});
}

static bool sort_range(struct sorter *sorter, struct range range)
{
    if (range.count <= FEW_NUMBERS)
        return sort_few(sorter, range);
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (size_t i = 0; i < range.count; i++) {
        least = LS_MIN(least, range.items[i].number);
        most = LS_MAX(most, range.items[i].number);
    }
    return least == most ? break_tie(sorter, range) : split(sorter, range, least, most - least);
}

static void sorter_free(struct sorter *sorter)
{
    free(sorter->items);
    ls_vector_free(&sorter->waiting);
}

struct ls_error *ls_rows_sort(const struct ls_criteria *criteria, unsigned worker,
                              struct ls_row_list list, uint64_t **sorted)
{
    LS_AUTO(sorter_free) struct sorter sorter = {criteria, worker};
    LS_NEED(sorter.items = reallocarray(nullptr, list.count + 1, 2 * sizeof(struct item)));
    sorter.spare = sorter.items + list.count;
    ls_rows_fetch(criteria->sheet, list.rows, list.count);
    for (size_t i = 0; i < list.count; i++)
        sorter.items[i] = (struct item){0, list.rows[i]};
    LS_NEED(break_tie(&sorter, (struct range){sorter.items, list.count}));
    while (sorter.waiting.count)
        LS_NEED(sort_range(&sorter, sorter.waiting.items[--sorter.waiting.count]));
    for (size_t i = 0; i < list.count; i++)
        sorted[i] = sorter.items[i].row;
    return nullptr;
}
