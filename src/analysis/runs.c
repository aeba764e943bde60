#include "analysis/runs.h"

#include "base/sort.h"

enum {
    TILE_ROWS = 64, /* their packed cells stay in the L1 cache from one column to the next */
    READ_ROWS = 256,
};

/* Rows of a run, among which, or just after which, a slice starts. */
struct search {
    const struct ls_sorted_row *first;
    size_t count;
};

struct ls_sorter {
    size_t row_size;
    LS_VECTOR(struct ls_sorted_row) rows, spare;
    LS_VECTOR(size_t) ends; /* of the stretches that ascend, in the rows to be sorted */
    LS_VECTOR(struct search) searches;
    size_t next;
    struct ls_batch batch;
    struct ls_locator locator;
};

struct ls_sorter *ls_sorter_create(const struct ls_timeline *timeline, uint64_t columns)
{
    struct ls_sorter *sorter = calloc(1, sizeof(*sorter));
    if (!sorter)
        return nullptr;
    ls_locator_init(&sorter->locator, timeline);
    sorter->batch.locator = &sorter->locator;
    sorter->batch.columns = columns | ls_columns_to_decode(columns);
#define X(type, member, NAME)                                                                      \
    sorter->row_size += sorter->batch.columns & LS_COLUMN(NAME) ? sizeof(type) : 0;
    LS_BATCH_COLUMNS(X)
#undef X
    return sorter;
}

void ls_sorter_destroy(struct ls_sorter *sorter)
{
    if (!sorter)
        return;
    ls_vector_free(&sorter->rows);
    ls_vector_free(&sorter->spare);
    ls_vector_free(&sorter->ends);
    ls_vector_free(&sorter->searches);
    free(sorter);
}

static ls_moment moment_of(const struct ls_sorted_row *row)
{
    return ls_moment_of(row->when, row->order);
}

/* Merging asks only whether the left one is earlier. */
static int compare_rows(const void *left, const void *right)
{
    return -(moment_of(left) < moment_of(right));
}

/* Merges neighbouring stretches until one is left. False when memory runs out. */
static bool sort_rows(struct ls_sorter *sorter, struct ls_sorted_row *rows, size_t row_count)
{
    if (!LS_RESERVE(&sorter->spare, row_count))
        return false;
    struct ls_sorted_row *from = rows, *to = sorter->spare.items;
    size_t *ends = sorter->ends.items;
    for (size_t count = sorter->ends.count; count > 1; count = (count + 1) / 2) {
        for (size_t i = 0, start = 0; i < count; i += 2) {
            size_t end = ends[LS_MIN(i + 1, count - 1)];
            ls_merge_runs((char *)(from + start), (char *)(from + ends[i]), (char *)(from + end),
                          (char *)(to + start), sizeof(*from), compare_rows);
            ends[i / 2] = start = end;
        }
        struct ls_sorted_row *filled = to;
        to = from;
        from = filled;
    }
    if (from != rows)
        memcpy(rows, from, row_count * sizeof(*rows));
    return true;
}

static size_t count_words(const struct ls_batch *batch, uint64_t columns)
{
    size_t words = 0;
    for (size_t row = 0; columns & LS_COLUMN(CALLCHAIN) && row < batch->count; row++)
        words += batch->callchain[row].count;
    for (size_t row = 0; columns & LS_COLUMN(BRANCHES) && row < batch->count; row++)
        words += batch->branches[row].count * LS_BRANCH_WORDS;
    return words;
}

static void move_words(const uint64_t **words, size_t count, uint64_t **room)
{
    if (count)
        *words = memcpy(*room, *words, count * sizeof(**words));
    *room += count;
}

/* What cells point to is the decoder's, and does not last. */
static void keep_words(struct ls_batch *batch, uint64_t columns, uint64_t *room)
{
    for (size_t row = 0; columns & LS_COLUMN(CALLCHAIN) && row < batch->count; row++)
        move_words(&batch->callchain[row].ips, batch->callchain[row].count, &room);
    for (size_t row = 0; columns & LS_COLUMN(BRANCHES) && row < batch->count; row++)
        move_words(&batch->branches[row].words, batch->branches[row].count * LS_BRANCH_WORDS,
                   &room);
}

/* These two are inlined, so that each column's copy has a constant size. */
__attribute__((always_inline)) static inline uint8_t *
pack_column(const void *column, size_t size, size_t count, uint8_t *cells, size_t row_size)
{
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++)
        memcpy(cells + row * row_size, (const uint8_t *)column + row * size, size);
    return cells + size;
}

__attribute__((always_inline)) static inline size_t unpack_column(void *column, size_t size,
                                                                  size_t count,
                                                                  const struct ls_sorted_row *rows,
                                                                  size_t offset)
{
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++)
        memcpy((uint8_t *)column + row * size, rows[row].cells + offset, size);
    return offset + size;
}

static void pack_tile(const struct ls_sorter *sorter, const struct ls_batch *batch, size_t first,
                      uint8_t *cells)
{
    size_t count = LS_MIN(batch->count - first, TILE_ROWS);
#define X(type, member, NAME)                                                                      \
    if (sorter->batch.columns & LS_COLUMN(NAME))                                                   \
        cells = pack_column(batch->member + first, sizeof(type), count, cells, sorter->row_size);
    LS_BATCH_COLUMNS(X)
#undef X
}

static void unpack_tile(struct ls_batch *batch, size_t first, const struct ls_sorted_row *rows)
{
    size_t count = LS_MIN(batch->count - first, TILE_ROWS), offset = 0;
#define X(type, member, NAME)                                                                      \
    if (batch->columns & LS_COLUMN(NAME))                                                          \
        offset = unpack_column(batch->member + first, sizeof(type), count, rows, offset);
    LS_BATCH_COLUMNS(X)
#undef X
}

bool ls_sorter_pack(struct ls_sorter *sorter, struct ls_batch *batch, struct ls_sorted_run *run)
{
    size_t count = batch->count, row_size = sorter->row_size;
    size_t word_count = count_words(batch, sorter->batch.columns);
    ls_auto_free struct ls_sorted_row *rows =
        /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): glibc allows 0 bytes. */
        malloc(count * (sizeof(*rows) + row_size) + word_count * sizeof(uint64_t));
    sorter->ends.count = 0;
    if (!rows || !LS_RESERVE(&sorter->ends, count))
        return false;
    uint64_t *words = (uint64_t *)(rows + count);
    uint8_t *cells = (uint8_t *)(words + word_count);
    keep_words(batch, sorter->batch.columns, words);
    for (size_t first = 0; first < count; first += TILE_ROWS)
        pack_tile(sorter, batch, first, cells + first * row_size);

    for (size_t row = 0; row < count; row++) {
        rows[row] =
            (struct ls_sorted_row){batch->when[row], batch->order[row], cells + row * row_size};
        if (row && moment_of(&rows[row]) < moment_of(&rows[row - 1]))
            sorter->ends.items[sorter->ends.count++] = row;
    }
    sorter->ends.items[sorter->ends.count++] = count;
    if (!sort_rows(sorter, rows, count))
        return false;
    *run = (struct ls_sorted_run){moment_of(rows), moment_of(&rows[count - 1]), rows, count};
    rows = nullptr;
    return true;
}

/* Halves all the runs in step, and with no branch, so that their cache misses overlap. */
static bool find_starts(struct ls_sorter *sorter, const struct ls_slice *slice)
{
    sorter->searches.count = 0;
    LS_FOR_EACH(run, &slice->runs)
        if (!LS_PUSH(&sorter->searches, (struct search){run->rows, run->count}))
            return false;
    for (size_t most = LS_BATCH_ROWS; most > 1; most -= most / 2) {
        LS_FOR_EACH(search, &sorter->searches) {
            size_t half = search->count / 2;
            search->first += (moment_of(search->first + half) < slice->from) * half;
            search->count -= half;
            __builtin_prefetch(search->first + search->count / 2);
        }
    }
    return true;
}

bool ls_sorter_seek(struct ls_sorter *sorter, const struct ls_slice *slice)
{
    sorter->rows.count = sorter->ends.count = sorter->next = 0;
    if (!find_starts(sorter, slice))
        return false;
    for (size_t i = 0; i < slice->runs.count; i++) {
        const struct ls_sorted_run *run = &slice->runs.items[i];
        const struct ls_sorted_row *row = sorter->searches.items[i].first;
        row += moment_of(row) < slice->from;
        if (!LS_RESERVE(&sorter->rows, run->count))
            return false;
        size_t count = sorter->rows.count;
        for (; row < run->rows + run->count && moment_of(row) < slice->to; row++) {
            __builtin_prefetch(row->cells);
            __builtin_prefetch(row->cells + sorter->row_size / 2);
            sorter->rows.items[count++] = *row;
        }
        if (count > sorter->rows.count && !LS_PUSH(&sorter->ends, count))
            return false;
        sorter->rows.count = count;
    }
    return sort_rows(sorter, sorter->rows.items, sorter->rows.count);
}

const struct ls_batch *ls_sorter_next(struct ls_sorter *sorter)
{
    struct ls_batch *batch = &sorter->batch;
    batch->count = LS_MIN(sorter->rows.count - sorter->next, READ_ROWS);
    if (!batch->count)
        return nullptr;
    for (size_t first = 0; first < batch->count; first += TILE_ROWS)
        unpack_tile(batch, first, sorter->rows.items + sorter->next + first);
    sorter->next += batch->count;
    return batch;
}
