/* Arm SPE timestamps, which are counter ticks, as perf's nanoseconds. */
#pragma once

#include "capture/capture.h"

static inline uint64_t ls_spe_unwrap(const struct ls_time_conversion *conversion, uint64_t ticks)
{
    return conversion->cycles + ((ticks - conversion->cycles) & conversion->mask);
}

/* `fraction` is a part of one tick, in units of 1 / multiplier. */
static inline uint64_t ls_spe_nanoseconds(const struct ls_time_conversion *conversion,
                                          uint64_t ticks, uint64_t fraction)
{
    unsigned __int128 scaled =
        (unsigned __int128)ls_spe_unwrap(conversion, ticks) * conversion->multiplier + fraction;
    return conversion->zero + (uint64_t)(scaled >> conversion->shift % 64);
}

/* The conversion over a short span of ticks, where 64 bits suffice and nothing wraps around. */
struct ls_spe_slope {
    uint64_t multiplier;
    uint64_t addend;
    uint64_t shift;
    uint64_t start;
};

/* False if no slope gives ls_spe_nanoseconds from `first` to `last`. A slope never falls. */
bool ls_spe_slope_between(const struct ls_time_conversion *conversion, uint64_t first,
                          uint64_t last, uint64_t fraction, struct ls_spe_slope *slope);

static inline uint64_t ls_spe_on_slope(struct ls_spe_slope slope, uint64_t ticks)
{
    return slope.start + ((ticks * slope.multiplier + slope.addend) >> slope.shift);
}
