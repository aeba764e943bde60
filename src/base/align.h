/* Where memory lies against the cache lines of the machine that we run on. */
#pragma once

#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    LS_HOST_LINE = 64,
    LS_APART = 128, /* aligns what one thread writes: some CPUs fetch lines in pairs */
};

/* As calloc, for items that are aligned to LS_APART. */
static inline void *ls_calloc_apart(size_t count, size_t size)
{
    size_t total;
    void *block = ckd_mul(&total, count, size) ? nullptr : aligned_alloc(LS_APART, total);
    return block ? memset(block, 0, total) : nullptr;
}

/*
 * The first place in a block that has an alignment. With a longer block from calloc, this gives
 * zeroed, aligned memory whose pages stay untouched until they are used.
 */
static inline void *ls_align_up(void *block, size_t alignment)
{
    return (char *)block + -(uintptr_t)block % alignment;
}
