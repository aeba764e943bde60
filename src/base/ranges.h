/* Lists of numbers and ranges, such as "0-3,8", as the kernel and perf write CPU lists. */
#pragma once

#include "base/util.h"

struct ls_range {
    uint64_t first;
    uint64_t last;
};

/*
 * Reads the next item and steps past its comma. False at the end of the list, where `*list` is "",
 * or at text that is no item, where `*list` stays.
 */
bool ls_range_next(const char **list, struct ls_range *range);
