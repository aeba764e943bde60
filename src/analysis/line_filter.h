/*
 * Picks out the accesses to a chosen set of cache lines. A bit for each line's hash stays in the
 * cache, and spares most other accesses a look-up. Any thread may use a filter.
 */
#pragma once

#include "decode/batch.h"

struct ls_line_filter {
    const struct ls_hash *lines;
    unsigned line_bits;
    unsigned shift; /* from a hash to the number of a bit */
    uint64_t *bits;
};

struct ls_line_match {
    uint32_t row;
    uint32_t line; /* an index into the filter's lines */
};

/* The place of an access's line. Those with no address all share one. Needs LS_PLACE_COLUMNS. */
static inline struct ls_place ls_line_of(const struct ls_batch *batch, size_t row,
                                         unsigned line_bits)
{
    struct ls_place line = ls_batch_line(batch, row, line_bits);
    return (struct ls_place){ls_select(batch->addr[row], line.memory, 0), line.offset};
}

/* `lines` is keyed on ls_place, hashed by ls_hash_place, and must outlast the filter unchanged. */
[[nodiscard]] struct ls_error *ls_line_filter_init(struct ls_line_filter *filter,
                                                   const struct ls_hash *lines, unsigned line_bits);
void ls_line_filter_free(struct ls_line_filter *filter);

/* Lists the rows that are on the lines, in order, and returns how many. Needs LS_PLACE_COLUMNS. */
size_t ls_line_filter_match(const struct ls_line_filter *filter, const struct ls_batch *batch,
                            struct ls_line_match matches[static LS_BATCH_ROWS]);
