/* Some bits of a row, which is an array of words. */
#pragma once

#include <stdint.h>

struct ls_bit_field {
    unsigned word;
    unsigned shift;
    uint64_t mask; /* before the shift */
};

static inline uint64_t ls_row_bits(const uint64_t *row, const struct ls_bit_field *bits)
{
    return row[bits->word] >> bits->shift & bits->mask;
}
