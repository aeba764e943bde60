/* Sorts rows on one thread. It is fastest while they fit the cache. */
#pragma once

#include "analysis/report/criteria.h"

/* `sorted` has room for the list's rows, and may be the list's own array. */
LS_MUST_USE struct ls_error *ls_rows_sort(const struct ls_criteria *criteria, unsigned worker,
                                          struct ls_row_list list, uint64_t **sorted);
