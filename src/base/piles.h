/*
 * The frame of a sort on all threads: each item is dealt into one of many piles, whose ranges of
 * keys rise, and each pile is then sorted alone, in the cache.
 */
#pragma once

#include "base/error.h"

enum {
    LS_MOST_PILES = 4096,
    LS_SAMPLES_A_PILE = 8, /* enough for bounds that give even piles */
};

struct ls_piles {
    unsigned threads;
    void *items;
    size_t count;
    size_t size; /* of an item */
    size_t pile_count;
    const void *context;
    /* Sets piles[i] for each item i from `first` up to `end`. */
    void (*choose)(const void *context, unsigned worker, size_t first, size_t end, uint16_t *piles);
    /* Puts a pile's items in order at `sorted`. They are in their first order, and may be moved. */
    struct ls_error *(*sort)(const void *context, unsigned worker, void *pile, size_t count,
                             void *sorted);
};

[[nodiscard]] struct ls_error *ls_sort_in_piles(const struct ls_piles *job);
