/*
 * Joins the workers' rows where they lie, with no copying. Rows are dealt into shards by their
 * hash, and each shard, small enough for the cache, finds its equal keys alone.
 */
#include "analysis/report/state.h"
#include "base/pool.h"

enum {
    SHARD_ROWS = 8192,
    MAX_SHARD_BITS = 12,
};

struct hashed_row {
    uint64_t hash;
    uint64_t *row;
};

struct merger {
    const struct ls_sheet *sheet;
    unsigned workers;
    size_t shard_count;
    LS_VECTOR(struct hashed_row) *shards; /* for each worker, for each shard */
    struct ls_hash *seen;                 /* for each worker */
};

void ls_row_absorb(const struct ls_sheet *sheet, uint64_t *row, uint64_t *other)
{
    const struct ls_plan *plan = &sheet->state->plan;
    for (unsigned word = ls_sum_word(plan, 0, 0); word < sheet->row_words; word++)
        row[word] += other[word];
    struct ls_witness *first = ls_row_witness(plan, row);
    const struct ls_witness *rival = ls_row_witness(plan, other);
    uint16_t longest_chain = LS_MAX(first->longest_chain, rival->longest_chain);
    if (ls_witness_precedes(rival, first))
        *first = *rival;
    first->longest_chain = longest_chain;
}

static struct ls_error *deal_rows(void *context, unsigned worker, size_t owner)
{
    (void)worker;
    const struct merger *merger = context;
    const struct ls_hash *rows = &merger->sheet->gathered[owner];
    for (size_t i = 0; i < rows->count; i++) {
        uint64_t *row = ls_hash_at(rows, i);
        uint64_t hash = ls_hash_key(rows, row);
        size_t shard = (hash >> (64 - MAX_SHARD_BITS)) & (merger->shard_count - 1);
        LS_NEED(LS_PUSH(&merger->shards[owner * merger->shard_count + shard],
                        (struct hashed_row){hash, row}));
    }
    return NULL;
}

/* Other keys that have the same hash are filed under the hashes that follow it. */
static struct ls_error *join_row(const struct ls_sheet *sheet, struct ls_hash *seen,
                                 struct hashed_row item)
{
    const struct ls_plan *plan = &sheet->state->plan;
    for (;; item.hash++) {
        struct hashed_row *known = ls_hash_put(seen, &item.hash);
        LS_NEED(known);
        if (!known->row) {
            known->row = item.row;
            return NULL;
        }
        if (memcmp(known->row, item.row, plan->key_words * sizeof(uint64_t)) == 0) {
            ls_row_absorb(sheet, known->row, item.row);
            *ls_row_witness(plan, item.row) =
                (struct ls_witness){.heir = known->row, .merged = true};
            return NULL;
        }
    }
}

static struct ls_error *join_shard(void *context, unsigned worker, size_t shard)
{
    const struct merger *merger = context;
    struct ls_hash seen = merger->seen[worker];
    ls_hash_clear(&seen);
    struct ls_error *error = NULL;
    for (size_t owner = 0; owner < merger->workers; owner++)
        LS_FOR_EACH(item, &merger->shards[owner * merger->shard_count + shard])
            error = error ? error : join_row(merger->sheet, &seen, *item);
    merger->seen[worker] = seen;
    return error;
}

static void merger_free(struct merger *merger)
{
    for (size_t i = 0; merger->shards && i < merger->workers * merger->shard_count; i++)
        ls_vector_free(&merger->shards[i]);
    for (size_t i = 0; merger->seen && i < merger->workers; i++)
        ls_hash_free(&merger->seen[i]);
    free(merger->shards);
    free(merger->seen);
}

static struct ls_error *join_equal_rows(const struct ls_sheet *sheet, size_t row_count)
{
    unsigned workers = sheet->state->session->threads;
    LS_AUTO(merger_free) struct merger merger = {sheet, workers, 1};
    while (merger.shard_count * SHARD_ROWS < row_count &&
           merger.shard_count < LS_BIT(MAX_SHARD_BITS))
        merger.shard_count *= 2;
    merger.shards = calloc(workers * merger.shard_count, sizeof(*merger.shards));
    merger.seen = calloc(workers, sizeof(*merger.seen));
    LS_NEED(merger.shards && merger.seen);
    for (unsigned i = 0; i < workers; i++)
        merger.seen[i] = ls_hash_of(sizeof(uint64_t), sizeof(struct hashed_row));
    unsigned threads = (unsigned)LS_MIN(workers, merger.shard_count);
    LS_TRY(ls_parallel_for(threads, workers, deal_rows, &merger));
    return ls_parallel_for(threads, merger.shard_count, join_shard, &merger);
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

struct ls_error *ls_sheet_merge(struct ls_sheet *sheet)
{
    const struct ls_plan *plan = &sheet->state->plan;
    const struct ls_hash *end = sheet->gathered + sheet->state->session->threads;
    size_t count = 0;
    size_t most = 0;
    for (const struct ls_hash *rows = sheet->gathered; rows < end; rows++) {
        count += rows->count;
        most = LS_MAX(most, rows->count);
    }
    if (count > most)
        LS_TRY(join_equal_rows(sheet, count));

    sheet->list.rows = reallocarray(NULL, count + 1, sizeof(*sheet->list.rows));
    LS_NEED(sheet->list.rows);
    for (const struct ls_hash *rows = sheet->gathered; rows < end; rows++) {
        for (size_t i = 0; i < rows->count; i++) {
            uint64_t *row = ls_hash_at(rows, i);
            if (ls_row_witness(plan, row)->merged || is_empty(sheet, row))
                continue;
            sheet->list.rows[sheet->list.count++] = row;
            ls_row_absorb(sheet, sheet->totals, row);
        }
    }
    return NULL;
}
