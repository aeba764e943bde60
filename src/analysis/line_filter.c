#include "analysis/line_filter.h"

enum {
    BITS_A_LINE = 32,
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

    struct candidate {
        struct ls_place line;
        uint64_t hash;
        size_t row;
    } candidates[LS_BATCH_ROWS], *end = candidates;
    for (size_t row = 0, count = batch->count; row < count; row++) {
        struct ls_place line = ls_line_of(batch, row, own.line_bits);
        uint64_t hash = ls_hash_place(line), bit = hash >> own.shift;
        *end = (struct candidate){line, hash, row};
        end += own.bits[bit / 64] >> bit % 64 & 1;
    }

    for (const struct candidate *access = candidates; access < end; access++)
        ls_hash_prefetch(&lines, access->hash);
    size_t count = 0;
    for (const struct candidate *access = candidates; access < end; access++) {
        uint32_t number = (uint32_t)*ls_hash_probe(&lines, &access->line, access->hash);
        matches[count] = (struct ls_line_match){(uint32_t)access->row, number - 1};
        count += number != 0;
    }
    return count;
}
