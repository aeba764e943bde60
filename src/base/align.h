#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * The first place in a block that has an alignment. With a longer block from calloc, this gives
 * zeroed, aligned memory whose pages stay untouched until they are used.
 */
static inline void *ls_align_up(void *block, size_t alignment)
{
    return (char *)block + -(uintptr_t)block % alignment;
}
