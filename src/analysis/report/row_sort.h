/* Sorts rows. */
#pragma once

#include "analysis/report/criteria.h"

/* Fastest while the rows fit the cache. `sorted` has room for the list's rows, and may be the
 * list's own array. */
[[nodiscard]] struct ls_error *ls_rows_sort(const struct ls_criteria *criteria, unsigned worker,
                                            struct ls_row_list list, uint64_t **sorted);
[[nodiscard]] struct ls_error *ls_rows_sort_on_all_threads(const struct ls_criteria *criteria,
                                                           struct ls_row_list list);
