/*
 * Nests a sheet's rows, the leaves, from the top down. The largest branches are split first, each
 * on all threads, and then the threads take whole subtrees. A branch with one leaf needs no row of
 * its own: the leaf is listed again at each depth.
 */
#include "analysis/report/row_sort.h"
#include "base/align.h"
#include "base/pool.h"

enum {
    TASK_LEAVES = 8192,
};

/* A row at some depth, and the leaves that it sums. */
struct branch {
    uint64_t *row;
    struct ls_row_list leaves; /* none if the row is itself the one leaf */
    unsigned depth;
};

struct listing {
    alignas(LS_APART) LS_VECTOR(uint64_t *) rows;
    LS_VECTOR(uint8_t) depths;
    struct ls_arena sums;
};

struct nester {
    struct ls_sheet *sheet;
    unsigned levels;
    struct ls_criteria grouping[LS_MAX_TERMS]; /* for each level */
    struct ls_criteria order[LS_MAX_TERMS];
    LS_VECTOR(struct branch) top; /* in order: large branches, each followed by its own */
    LS_VECTOR(size_t) task_ends;  /* in `top` */
    struct listing *drafts;       /* for each worker */
    struct listing whole;
};

static bool is_large(size_t leaves)
{
    return leaves > TASK_LEAVES;
}

/* Large lists come up only while no other thread is at work. */
static struct ls_error *sort(const struct ls_criteria *criteria, unsigned worker,
                             struct ls_row_list list)
{
    if (is_large(list.count))
        return ls_rows_sort_on_all_threads(criteria, list);
    return list.count > 1 ? ls_rows_sort(criteria, worker, list, list.rows) : nullptr;
}

/* The row of a branch is followed by the list of its leaves. */
static struct ls_row_list *leaves_after(const struct ls_sheet *sheet, uint64_t *row)
{
    return (struct ls_row_list *)(row + sheet->row_words);
}

static struct branch branch_of(const struct ls_sheet *sheet, uint64_t *row, unsigned depth)
{
    bool is_sum = ls_row_witness(&sheet->state->plan, row)->sums_leaves;
    return (struct branch){row, is_sum ? *leaves_after(sheet, row) : (struct ls_row_list){}, depth};
}

/* nullptr when memory runs out. */
static uint64_t *sum_up(const struct ls_sheet *sheet, struct ls_row_list leaves,
                        struct ls_arena *arena)
{
    if (leaves.count == 1)
        return leaves.rows[0];
    size_t size = sheet->row_words * sizeof(uint64_t);
    uint64_t *row = ls_arena_array(arena, 1, size + sizeof(leaves));
    if (!row)
        return nullptr;
    memcpy(row, leaves.rows[0], size);
    for (size_t i = 1; i < leaves.count; i++) {
        ls_sheet_prefetch(sheet, leaves, i);
        ls_row_absorb(sheet, row, leaves.rows[i]);
    }
    ls_row_witness(&sheet->state->plan, row)->sums_leaves = true;
    *leaves_after(sheet, row) = leaves;
    return row;
}

static void list_free(struct ls_row_list *list)
{
    free(list->rows);
}

/* Gives the rows at `depth` that some leaves make, in order. `parent` sums them all, or is nullptr.
 */
static struct ls_error *split(const struct nester *nester, unsigned worker, uint64_t *parent,
                              struct ls_row_list leaves, unsigned depth, struct ls_row_list *rows)
{
    const struct ls_criteria *grouping = &nester->grouping[depth];
    LS_TRY(sort(grouping, worker, leaves));
    LS_NEED(rows->rows = reallocarray(nullptr, leaves.count + 1, sizeof(*rows->rows)));
    for (size_t start = 0, end; start < leaves.count; start = end) {
        for (end = start + 1; end < leaves.count; end++) {
            ls_sheet_prefetch(nester->sheet, leaves, end);
            if (ls_row_precedes(grouping, worker, 0, leaves.rows[start], leaves.rows[end]))
                break;
        }
        struct ls_row_list run = {leaves.rows + start, end - start};
        uint64_t *row = parent && run.count == leaves.count
                            ? parent
                            : sum_up(nester->sheet, run, &nester->drafts[worker].sums);
        LS_NEED(row);
        rows->rows[rows->count++] = row;
    }
    return sort(&nester->order[depth], worker, *rows);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than there are keys */
static struct ls_error *split_top(struct nester *nester, uint64_t *parent,
                                  struct ls_row_list leaves, unsigned depth)
{
    LS_AUTO(list_free) struct ls_row_list rows = {};
    LS_TRY(split(nester, 0, parent, leaves, depth, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        ls_sheet_prefetch(nester->sheet, rows, i);
        struct branch branch = branch_of(nester->sheet, rows.rows[i], depth);
        LS_NEED(LS_PUSH(&nester->top, branch));
        if (is_large(branch.leaves.count))
            LS_TRY(split_top(nester, branch.row, branch.leaves, depth + 1));
    }
    return nullptr;
}

/* Lists a branch, and unless it is large, all below it. */
/* NOLINTNEXTLINE(misc-no-recursion): as above */
static struct ls_error *list_branch(const struct nester *nester, unsigned worker,
                                    struct branch branch)
{
    struct listing *draft = &nester->drafts[worker];
    unsigned end = branch.leaves.count ? branch.depth + 1 : nester->levels;
    for (unsigned depth = branch.depth; depth < end; depth++)
        LS_NEED(LS_PUSH(&draft->rows, branch.row) && LS_PUSH(&draft->depths, (uint8_t)depth));
    if (!branch.leaves.count || is_large(branch.leaves.count))
        return nullptr;
    LS_AUTO(list_free) struct ls_row_list rows = {};
    LS_TRY(split(nester, worker, branch.row, branch.leaves, end, &rows));
    for (size_t i = 0; i < rows.count; i++)
        LS_TRY(list_branch(nester, worker, branch_of(nester->sheet, rows.rows[i], end)));
    return nullptr;
}

static struct ls_error *cut_tasks(struct nester *nester)
{
    size_t leaves = 0;
    for (size_t i = 0; i < nester->top.count; i++) {
        leaves += LS_MAX(nester->top.items[i].leaves.count, 1);
        if (leaves >= TASK_LEAVES || i + 1 == nester->top.count) {
            LS_NEED(LS_PUSH(&nester->task_ends, i + 1));
            leaves = 0;
        }
    }
    return nullptr;
}

static struct ls_error *draft_task(void *context, unsigned worker, size_t task)
{
    const struct nester *nester = context;
    const size_t *ends = nester->task_ends.items;
    for (size_t i = task ? ends[task - 1] : 0; i < ends[task]; i++)
        LS_TRY(list_branch(nester, worker, nester->top.items[i]));
    return nullptr;
}

static struct ls_error *append_draft(void *context, unsigned worker, size_t)
{
    struct nester *nester = context;
    struct listing *draft = &nester->drafts[worker];
    LS_NEED(LS_APPEND(&nester->whole.rows, &draft->rows) &&
            LS_APPEND(&nester->whole.depths, &draft->depths));
    draft->rows.count = draft->depths.count = 0;
    return nullptr;
}

static void listing_free(struct listing *listing, struct ls_arena *heir)
{
    ls_vector_free(&listing->rows);
    ls_vector_free(&listing->depths);
    ls_arena_adopt(heir, &listing->sums);
}

static void nester_free(struct nester *nester)
{
    struct ls_report_state *state = nester->sheet->state;
    for (unsigned depth = 0; depth < nester->levels; depth++) {
        ls_criteria_free(&nester->grouping[depth]);
        ls_criteria_free(&nester->order[depth]);
    }
    ls_vector_free(&nester->top);
    ls_vector_free(&nester->task_ends);
    for (unsigned worker = 0; nester->drafts && worker < state->session->threads; worker++)
        listing_free(&nester->drafts[worker], &state->arena);
    free(nester->drafts);
    listing_free(&nester->whole, &state->arena);
}

struct ls_error *ls_sheet_nest(struct ls_sheet *sheet)
{
    unsigned threads = sheet->state->session->threads;
    LS_AUTO(nester_free) struct nester nester = {sheet, sheet->state->plan.levels};
    nester.drafts = ls_calloc_apart(threads, sizeof(*nester.drafts));
    LS_NEED(nester.drafts);
    for (unsigned depth = 0; depth < nester.levels; depth++) {
        LS_TRY(ls_criteria_group(sheet, depth, &nester.grouping[depth]));
        LS_TRY(ls_criteria_choose(sheet, depth, &nester.order[depth]));
    }
    LS_TRY(split_top(&nester, nullptr, sheet->list, 0));
    LS_TRY(cut_tasks(&nester));
    LS_TRY(ls_parallel_ordered(threads, nester.task_ends.count, draft_task, append_draft, &nester));

    free(sheet->list.rows);
    sheet->list = (struct ls_row_list){LS_STEAL(nester.whole.rows.items), nester.whole.rows.count};
    sheet->depths = LS_STEAL(nester.whole.depths.items);
    return nullptr;
}
