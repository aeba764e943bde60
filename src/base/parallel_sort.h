/* A stable sort on several threads, by any comparison. */
#pragma once

#include "base/error.h"
#include "base/sort.h"

/* As qsort. It uses as many of the threads as the count is worth. */
[[nodiscard]] struct ls_error *ls_parallel_sort(unsigned threads, void *items, size_t count,
                                                size_t size, ls_compare_fn *compare);
