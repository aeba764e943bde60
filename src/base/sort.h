/* A stable sort for hot paths. It is inlined, so the comparison and the copies are too. */
#pragma once

#include "base/util.h"

#include <string.h>

typedef int ls_compare_fn(const void *left, const void *right);

__attribute__((always_inline)) static inline void ls_merge_runs(const char *left,
                                                                const char *middle, const char *end,
                                                                char *to, size_t size,
                                                                ls_compare_fn *compare)
{
    const char *right = middle;
    for (; left < middle && right < end; to += size) {
        size_t right_step = compare(right, left) < 0 ? size : 0;
        memcpy(to, right_step ? right : left, size);
        right += right_step;
        left += size - right_step;
    }
    memcpy(to, left < middle ? left : right, (size_t)((middle - left) + (end - right)));
}

/* As qsort. False when memory runs out. */
[[nodiscard, gnu::always_inline]] static inline bool ls_sort(void *items, size_t count, size_t size,
                                                             ls_compare_fn *compare)
{
    if (count < 2)
        return true;
    size_t bytes = count * size;
    ls_auto_free char *spare = malloc(bytes);
    if (!spare)
        return false;
    char *from = items, *to = spare;
    for (size_t run = size; run < bytes; run *= 2) {
        for (size_t at = 0; at < bytes; at += 2 * run)
            ls_merge_runs(from + at, from + LS_MIN(at + run, bytes),
                          from + LS_MIN(at + 2 * run, bytes), to + at, size, compare);
        char *filled = to;
        to = from;
        from = filled;
    }
    if (from != items)
        memcpy(items, from, bytes);
    return true;
}
