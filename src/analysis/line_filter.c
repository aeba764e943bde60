#include "analysis/line_filter.h"

enum {
    BITS_A_LINE = 16,
    LEAST_WIDTH = 16, /* of a bit's number */
    MOST_WIDTH = 24,
};

struct ls_error *ls_line_filter_init(struct ls_line_filter *filter, const struct ls_hash *lines,
                                     unsigned line_bits)
{
    unsigned width = LEAST_WIDTH;
    while (width < MOST_WIDTH && LS_BIT(width) < lines->count * BITS_A_LINE)
        width++;
    *filter = (struct ls_line_filter){lines, line_bits, 64 - width};
    LS_NEED(filter->bits = calloc(LS_BIT(width) / 64, sizeof(*filter->bits)));
    for (size_t i = 0; i < lines->count; i++) {
        const struct ls_place *line = ls_hash_at(lines, i);
        uint64_t bit = ls_hash_place(*line) >> filter->shift;
        filter->bits[bit / 64] |= LS_BIT(bit % 64);
    }
    return nullptr;
}

void ls_line_filter_free(struct ls_line_filter *filter)
{
    free(filter->bits);
}

size_t ls_line_filter_match(const struct ls_line_filter *filter, const struct ls_batch *batch,
                            struct ls_line_match matches[static LS_BATCH_ROWS])
{
    /* Local copies, and a constant key length, let the compiler keep the loops short. */
    const struct ls_line_filter own = *filter;
    struct ls_hash lines = *own.lines;
    lines.key_words = sizeof(struct ls_place) / sizeof(uint64_t);

    /* Each step has its own loop, so that its cache misses overlap. */
    struct ls_place places[LS_BATCH_ROWS];
    uint64_t hashes[LS_BATCH_ROWS];
    size_t row_count = batch->count;
    for (size_t row = 0; row < row_count; row++) {
        places[row] = ls_line_of(batch, row, own.line_bits);
        hashes[row] = ls_hash_place(places[row]);
        __builtin_prefetch(&own.bits[(hashes[row] >> own.shift) / 64]);
    }
    size_t passed = 0;
    for (size_t row = 0; row < row_count; row++) {
        uint64_t bit = hashes[row] >> own.shift;
        matches[passed].row = (uint32_t)row;
        passed += own.bits[bit / 64] >> bit % 64 & 1;
    }
    for (size_t i = 0; i < passed; i++)
        ls_hash_prefetch(&lines, hashes[matches[i].row]);
    for (size_t i = 0; i < passed; i++)
        ls_hash_prefetch_entry(&lines, hashes[matches[i].row]);
    size_t count = 0;
    for (size_t i = 0; i < passed; i++) {
        uint32_t row = matches[i].row;
        uint32_t number = (uint32_t)*ls_hash_probe(&lines, &places[row], hashes[row]);
        if (number)
            matches[count++] = (struct ls_line_match){row, number - 1};
    }
    return count;
}
