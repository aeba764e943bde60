/* Joins the workers' rows where they lie, and lists those that are left. */
#include "analysis/report/state.h"
#include "base/join.h"
#include "base/pool.h"

enum {
    BLOCK_ROWS = 8192,
};

/* Some of a worker's rows, and those of them that are listed. */
struct block {
    const struct ls_hash *rows;
    size_t start;
    struct ls_row_list list;
    uint64_t *totals; /* a row */
};

struct lister {
    const struct ls_sheet *sheet;
    LS_VECTOR(struct block) blocks;
};

static void add_sums(const struct ls_sheet *sheet, uint64_t *row, const uint64_t *other)
{
    size_t end = sheet->row_words;
    for (size_t word = ls_sum_word(&sheet->state->plan, 0, 0); word < end; word++)
        row[word] += other[word];
}

void ls_row_absorb(const struct ls_sheet *sheet, uint64_t *row, uint64_t *other)
{
    const struct ls_plan *plan = &sheet->state->plan;
    add_sums(sheet, row, other);
    struct ls_witness *first = ls_row_witness(plan, row);
    const struct ls_witness *rival = ls_row_witness(plan, other);
    uint16_t longest_chain = LS_MAX(first->longest_chain, rival->longest_chain);
    if (ls_witness_precedes(rival, first))
        *first = *rival;
    first->longest_chain = longest_chain;
}

static void hand_over(const void *context, void *heir, void *row)
{
    const struct ls_sheet *sheet = context;
    ls_row_absorb(sheet, heir, row);
    *ls_row_witness(&sheet->state->plan, row) = (struct ls_witness){.heir = heir, .merged = true};
}

struct ls_error *ls_sheet_join(const struct ls_sheet *sheet)
{
    return ls_join_tables(&(struct ls_join){sheet->state->session->threads, sheet->gathered,
                                            sizeof(*sheet->gathered), hand_over, sheet});
}

static size_t count_rows(const struct ls_sheet *sheet)
{
    size_t count = 0;
    for (unsigned worker = 0; worker < sheet->state->session->threads; worker++)
        count += sheet->gathered[worker].count;
    return count;
}

/* A sample that counts towards its callers only leaves an empty row behind. */
static bool is_empty(const struct ls_sheet *sheet, const uint64_t *row)
{
    const struct ls_plan *plan = &sheet->state->plan;
    for (unsigned word = ls_sum_word(plan, 0, 0); word < sheet->row_words; word++)
        if (row[word])
            return false;
    return true;
}

static struct ls_error *list_block(void *context, unsigned, size_t number)
{
    const struct lister *lister = context;
    const struct ls_sheet *sheet = lister->sheet;
    struct block *block = &lister->blocks.items[number];
    uint64_t *totals = block->totals = calloc(sheet->row_words, sizeof(uint64_t));
    LS_NEED(totals);
    struct ls_row_list list = block->list;
    for (size_t i = block->start; i < LS_MIN(block->start + BLOCK_ROWS, block->rows->count); i++) {
        uint64_t *row = ls_hash_at(block->rows, i);
        if (ls_row_witness(&sheet->state->plan, row)->merged || is_empty(sheet, row))
            continue;
        list.rows[list.count++] = row;
        add_sums(sheet, totals, row);
    }
    block->list = list;
    return nullptr;
}

static void lister_free(struct lister *lister)
{
    LS_FOR_EACH(block, &lister->blocks)
        free(block->totals);
    ls_vector_free(&lister->blocks);
}

struct ls_error *ls_sheet_merge(struct ls_sheet *sheet)
{
    LS_TRY(ls_sheet_join(sheet));
    size_t row_count = count_rows(sheet);
    unsigned threads = sheet->state->session->threads;
    LS_AUTO(lister_free) struct lister lister = {sheet};
    uint64_t **room = sheet->list.rows = reallocarray(nullptr, row_count + 1, sizeof(*room));
    LS_NEED(room);
    ls_prefer_huge_pages(room, row_count * sizeof(*room));
    for (const struct ls_hash *rows = sheet->gathered; rows < sheet->gathered + threads; rows++) {
        for (size_t start = 0; start < rows->count; start += BLOCK_ROWS)
            LS_NEED(LS_PUSH(&lister.blocks, (struct block){rows, start, {room + start}}));
        room += rows->count;
    }
    LS_TRY(ls_parallel_for(threads, lister.blocks.count, list_block, &lister));
    LS_FOR_EACH(block, &lister.blocks) {
        memmove(sheet->list.rows + sheet->list.count, block->list.rows,
                block->list.count * sizeof(*room));
        sheet->list.count += block->list.count;
        add_sums(sheet, sheet->totals, block->totals);
    }
    return nullptr;
}
