/*
 * The value of --time: "START,STOP" pairs in seconds, separated by spaces, or shares of the
 * recording separated by commas, as in "10%/2" (the second tenth) and "0%-10%".
 */
#pragma once

#include "base/error.h"
#include "base/ranges.h"
#include "base/vector.h"

struct ls_time_ranges {
    LS_VECTOR(struct ls_range) ranges; /* nanoseconds */
};

/* Whether parsing `text` needs the span of the recording. */
bool ls_time_ranges_are_shares(const char *text);
[[nodiscard]] struct ls_error *ls_time_ranges_parse(const char *text, struct ls_range recording,
                                                    struct ls_time_ranges *times);

static inline bool ls_time_ranges_hold(const struct ls_time_ranges *times, uint64_t time)
{
    LS_FOR_EACH(range, &times->ranges)
        if (time >= range->first && time <= range->last)
            return true;
    return !time; /* as in perf, a sample with no time is in every range */
}
