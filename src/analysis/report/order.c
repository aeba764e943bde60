/*
 * Puts rows in order: runs are sorted on all threads, and then merged in pairs. The first few
 * numbers that decide the order are copied beside each row's address, so that few comparisons have
 * to fetch the row.
 */
#include "analysis/report/state.h"
#include "base/pool.h"

enum {
    LEADING_WORDS = 3,
    RUN_ROWS = 8192,
};

/* Rows go by some of their bits, or by a key's own comparison. */
struct criterion {
    struct ls_bit_field bits;
    const struct ls_term *compared;
    bool descending;
};

struct item {
    uint64_t leading[LEADING_WORDS];
    uint64_t *row;
};

struct sorter {
    const struct ls_sheet *sheet;
    const struct ls_plan *plan;
    LS_VECTOR(struct criterion) criteria;
    size_t leading_count;
    struct ls_row_list list;
    struct item *items;
    struct item *spare;
    size_t sorted_length;
};

static bool add_sum(struct sorter *sorter, unsigned member, unsigned sum)
{
    struct ls_bit_field bits = {ls_sum_word(sorter->plan, member, sum), 0, UINT64_MAX};
    return LS_PUSH(&sorter->criteria, (struct criterion){bits, .descending = true});
}

/* Of two rows that have the same children, the caller comes first. */
static bool add_chain_length(struct sorter *sorter)
{
    size_t offset = offsetof(struct ls_witness, longest_chain);
    struct ls_bit_field bits = {sorter->plan->key_words + (unsigned)(offset / sizeof(uint64_t)),
                                offset % sizeof(uint64_t) * 8, UINT16_MAX};
    bool callers_first = sorter->sheet->state->options->calls.order == LS_CALLS_CALLER;
    return LS_PUSH(&sorter->criteria, (struct criterion){bits, .descending = callers_first});
}

static struct ls_error *add_term(struct sorter *sorter, const struct ls_term *term)
{
    const struct ls_key *key = term->key;
    if (term->field) {
        unsigned sum = term->field->kind == LS_FIELD_BREAKDOWN ? LS_SUM_COST : term->sum;
        for (unsigned member = 0; member < sorter->sheet->member_count; member++)
            LS_NEED(add_sum(sorter, member, sum));
        const struct ls_report_state *state = sorter->sheet->state;
        if (term->field->needs_children && state->chains &&
            state->options->calls.style != LS_CALLS_NONE)
            LS_NEED(add_chain_length(sorter));
    } else if (key->compare) {
        LS_NEED(LS_PUSH(&sorter->criteria, (struct criterion){{0}, term, key->descending}));
    } else {
        for (unsigned i = 0; i < term->part_count; i++)
            LS_NEED(LS_PUSH(&sorter->criteria,
                            (struct criterion){term->parts[i], NULL, key->descending}));
    }
    return NULL;
}

/* perf's order, except that once sums have decided all they can, addresses come before other keys.
 */
static struct ls_error *choose_criteria(struct sorter *sorter)
{
    const struct ls_report_state *state = sorter->sheet->state;
    const struct ls_term *terms = sorter->plan->terms;
    unsigned count = sorter->plan->count;
    unsigned sums = 0;
    for (; sums < count && terms[sums].field; sums++)
        if (ls_term_is_used(state, &terms[sums]))
            LS_TRY(add_term(sorter, &terms[sums]));
    for (unsigned i = sums; sums && i < count; i++)
        if (!terms[i].field && terms[i].key->is_address)
            LS_TRY(add_term(sorter, &terms[i]));
    for (unsigned i = sums; i < count; i++)
        if (!sums || terms[i].field || !terms[i].key->is_address)
            LS_TRY(add_term(sorter, &terms[i]));

    while (sorter->leading_count < LS_MIN(LEADING_WORDS, sorter->criteria.count) &&
           !sorter->criteria.items[sorter->leading_count].compared)
        sorter->leading_count++;
    return NULL;
}

static uint64_t ascending_bits(const struct criterion *criterion, const uint64_t *row)
{
    uint64_t bits = ls_row_bits(row, &criterion->bits);
    return criterion->descending ? ~bits : bits;
}

static int compare_by(const struct sorter *sorter, unsigned worker,
                      const struct criterion *criterion, uint64_t *a, uint64_t *b)
{
    const struct ls_term *term = criterion->compared;
    if (!term)
        return LS_COMPARE(ascending_bits(criterion, a), ascending_bits(criterion, b));
    struct ls_key_value left = ls_row_key(sorter->plan, term, criterion->descending ? b : a);
    struct ls_key_value right = ls_row_key(sorter->plan, term, criterion->descending ? a : b);
    if (memcmp(left.parts, right.parts, sizeof(left.parts)) == 0)
        return 0;
    struct ls_key_context context = ls_key_context_of(sorter->sheet->state, worker);
    return term->key->compare(&context, &left, &right);
}

static bool row_precedes(const struct sorter *sorter, unsigned worker, uint64_t *a, uint64_t *b)
{
    for (size_t i = sorter->leading_count; i < sorter->criteria.count; i++) {
        int order = compare_by(sorter, worker, &sorter->criteria.items[i], a, b);
        if (order)
            return order < 0;
    }
    return ls_witness_precedes(ls_row_witness(sorter->plan, a), ls_row_witness(sorter->plan, b));
}

/* Which word decides cannot be predicted, so this does not branch on it. */
static inline bool precedes(const struct sorter *sorter, unsigned worker, const struct item *a,
                            const struct item *b)
{
    unsigned less = 0;
    unsigned more = 0;
#pragma GCC unroll 3
    for (unsigned i = 0; i < LEADING_WORDS; i++) {
        less = less * 2 + (a->leading[i] < b->leading[i]);
        more = more * 2 + (a->leading[i] > b->leading[i]);
    }
    if (LS_UNLIKELY(less == more))
        return row_precedes(sorter, worker, a->row, b->row);
    return less > more;
}

/* Merges the two runs of `length` items that begin at `start`, or as much of them as there is. */
static void merge_pair(const struct sorter *sorter, unsigned worker, const struct item *from,
                       struct item *to, size_t start, size_t length)
{
    const struct item *middle = from + LS_MIN(start + length, sorter->list.count);
    const struct item *end = from + LS_MIN(start + 2 * length, sorter->list.count);
    const struct item *left = from + start;
    const struct item *right = middle;
    to += start;
    while (left < middle && right < end) {
        ptrdiff_t takes_right = precedes(sorter, worker, right, left);
        *to++ = left[(right - left) & -takes_right];
        right += takes_right;
        left += !takes_right;
    }
    memcpy(to, left, (middle - left) * sizeof(*to));
    memcpy(to + (middle - left), right, (end - right) * sizeof(*to));
}

static struct ls_error *sort_run(void *context, unsigned worker, size_t run)
{
    const struct sorter *sorter = context;
    size_t start = run * RUN_ROWS;
    size_t end = LS_MIN(start + RUN_ROWS, sorter->list.count);
    /* RUN_ROWS takes an odd number of rounds, which end in `items`. */
    struct item *from = sorter->spare;
    struct item *to = sorter->items;
    for (size_t i = start; i < end; i++) {
        from[i] = (struct item){.row = sorter->list.rows[i]};
        for (size_t word = 0; word < sorter->leading_count; word++)
            from[i].leading[word] = ascending_bits(&sorter->criteria.items[word], from[i].row);
    }
    for (size_t length = 1; length < RUN_ROWS; length *= 2) {
        for (size_t pair = start; pair < end; pair += 2 * length)
            merge_pair(sorter, worker, from, to, pair, length);
        struct item *merged = to;
        to = from;
        from = merged;
    }
    return NULL;
}

static struct ls_error *merge_runs(void *context, unsigned worker, size_t pair)
{
    const struct sorter *sorter = context;
    size_t length = sorter->sorted_length;
    merge_pair(sorter, worker, sorter->items, sorter->spare, pair * 2 * length, length);
    return NULL;
}

static void drop_light_rows(const struct ls_sheet *sheet, struct ls_row_list *list)
{
    const struct ls_plan *plan = &sheet->state->plan;
    unsigned word = ls_sum_word(plan, sheet->leader, plan->rank_sum);
    double total = (double)ls_sheet_total(sheet, sheet->leader, LS_SUM_COST);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if ((float)((double)list->rows[i][word] * 100 / total) >=
            sheet->state->options->percent_limit)
            list->rows[kept++] = list->rows[i];
    list->count = kept;
}

static void sorter_free(struct sorter *sorter)
{
    ls_vector_free(&sorter->criteria);
    free(sorter->items);
    free(sorter->spare);
}

struct ls_error *ls_sheet_order(const struct ls_sheet *sheet, struct ls_row_list *list)
{
    if (sheet->state->options->percent_limit > 0)
        drop_light_rows(sheet, list);
    size_t count = list->count;
    if (!count)
        return NULL;
    LS_AUTO(sorter_free) struct sorter sorter = {sheet, &sheet->state->plan, .list = *list};
    LS_TRY(choose_criteria(&sorter));
    sorter.items = reallocarray(NULL, count, sizeof(struct item));
    sorter.spare = reallocarray(NULL, count, sizeof(struct item));
    LS_NEED(sorter.items && sorter.spare);

    unsigned threads = sheet->state->session->threads;
    LS_TRY(ls_parallel_for(threads, (count - 1) / RUN_ROWS + 1, sort_run, &sorter));
    for (size_t length = RUN_ROWS; length < count; length *= 2) {
        sorter.sorted_length = length;
        LS_TRY(ls_parallel_for(threads, (count - 1) / (2 * length) + 1, merge_runs, &sorter));
        struct item *merged = sorter.spare;
        sorter.spare = sorter.items;
        sorter.items = merged;
    }
    for (size_t i = 0; i < count; i++)
        list->rows[i] = sorter.items[i].row;
    return NULL;
}
