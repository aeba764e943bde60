/* Puts rows in order on all threads. A sorted sample gives the bounds of the piles. */
#include "analysis/report/row_sort.h"
#include "base/piles.h"

enum {
    PILE_ROWS = 2048,
    LEADING_NUMBERS = 2,
    ABREAST = 16, /* rows that look for their piles together, so that their steps overlap */
};

/* A row, with the numbers of the first criteria at hand. */
struct mark {
    uint64_t leading[LEADING_NUMBERS];
    uint64_t *row;
};

struct sorter {
    struct ls_criteria criteria;
    size_t leading_count;
    struct ls_row_list list;
    size_t pile_count;   /* a power of two */
    struct mark *bounds; /* the least row of each pile; that of the first is not used */
};

static inline struct mark mark_of(const struct sorter *sorter, uint64_t *row)
{
    const struct ls_criterion *criteria = sorter->criteria.list.items;
    return (struct mark){{sorter->leading_count > 0 ? ls_criterion_number(&criteria[0], row) : 0,
                          sorter->leading_count > 1 ? ls_criterion_number(&criteria[1], row) : 0},
                         row};
}

static struct ls_error *choose_bounds(struct sorter *sorter)
{
    size_t count = sorter->pile_count * LS_SAMPLES_A_PILE;
    ls_auto_free uint64_t **sample = calloc(count, sizeof(*sample));
    LS_NEED(sample);
    for (size_t i = 0; i < count; i++)
        sample[i] = sorter->list.rows[i * (sorter->list.count / count)];
    LS_TRY(ls_rows_sort(&sorter->criteria, 0, (struct ls_row_list){sample, count}, sample));
    for (size_t pile = 0; pile < sorter->pile_count; pile++)
        sorter->bounds[pile] = mark_of(sorter, sample[pile * LS_SAMPLES_A_PILE]);
    return nullptr;
}

static inline unsigned __int128 leading_of(const struct mark *mark)
{
    return (unsigned __int128)mark->leading[0] << 64 | mark->leading[1];
}

/* For a row whose leading numbers are those of a pile's bound, and of no later one. */
static uint32_t settle_pile(const struct sorter *sorter, unsigned worker, const struct mark *mark,
                            uint32_t last)
{
    uint32_t first = 0;
    while (first < last) {
        uint32_t middle = (first + last + 1) / 2;
        const struct mark *bound = &sorter->bounds[middle];
        if (leading_of(bound) == leading_of(mark) &&
            ls_row_precedes(&sorter->criteria, worker, sorter->leading_count, mark->row,
                            bound->row))
            last = middle - 1;
        else
            first = middle;
    }
    return first;
}

static void choose_piles(const void *context, unsigned worker, size_t first, size_t end,
                         uint16_t *chosen)
{
    const struct sorter *sorter = context;
    for (size_t start = first; start < end; start += ABREAST) {
        size_t count = LS_MIN(ABREAST, end - start);
        struct mark marks[ABREAST];
        uint32_t piles[ABREAST] = {};
        for (size_t i = 0; i < count; i++) {
            ls_sheet_prefetch(sorter->criteria.sheet, sorter->list, start + i);
            marks[i] = mark_of(sorter, sorter->list.rows[start + i]);
        }
        for (uint32_t step = (uint32_t)sorter->pile_count / 2; step; step /= 2)
            for (size_t i = 0; i < count; i++)
                piles[i] +=
                    step * (leading_of(&marks[i]) >= leading_of(&sorter->bounds[piles[i] + step]));
        for (size_t i = 0; i < count; i++) {
            if (leading_of(&marks[i]) == leading_of(&sorter->bounds[piles[i]]))
                piles[i] = settle_pile(sorter, worker, &marks[i], piles[i]);
            chosen[start + i] = (uint16_t)piles[i];
        }
    }
}

static struct ls_error *sort_pile(const void *context, unsigned worker, void *rows, size_t count,
                                  void *sorted)
{
    const struct sorter *sorter = context;
    return ls_rows_sort(&sorter->criteria, worker, (struct ls_row_list){rows, count}, sorted);
}

static struct ls_error *sort_in_piles(struct sorter *sorter)
{
    const struct ls_criteria *criteria = &sorter->criteria;
    while (sorter->leading_count < LS_MIN(LEADING_NUMBERS, criteria->list.count) &&
           !criteria->list.items[sorter->leading_count].compared)
        sorter->leading_count++;
    ls_auto_free struct mark *bounds = calloc(sorter->pile_count, sizeof(*bounds));
    LS_NEED(sorter->bounds = bounds);
    LS_TRY(choose_bounds(sorter));
    return ls_sort_in_piles(&(struct ls_piles){
        .threads = criteria->sheet->state->session->threads,
        .items = sorter->list.rows,
        .count = sorter->list.count,
        .size = sizeof(*sorter->list.rows),
        .pile_count = sorter->pile_count,
        .context = sorter,
        .choose = choose_piles,
        .sort = sort_pile,
    });
}

struct ls_error *ls_rows_sort_on_all_threads(const struct ls_criteria *criteria,
                                             struct ls_row_list list)
{
    struct sorter sorter = {*criteria, .list = list, .pile_count = 1};
    while (sorter.pile_count * PILE_ROWS < list.count && sorter.pile_count < LS_MOST_PILES)
        sorter.pile_count *= 2;
    return sorter.pile_count > 1 ? sort_in_piles(&sorter)
                                 : ls_rows_sort(criteria, 0, list, list.rows);
}

struct ls_error *ls_sheet_order(struct ls_sheet *sheet)
{
    LS_AUTO(ls_criteria_free) struct ls_criteria criteria = {};
    LS_TRY(ls_criteria_choose(sheet, 0, &criteria));
    return ls_rows_sort_on_all_threads(&criteria, sheet->list);
}
