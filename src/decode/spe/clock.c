#include "decode/spe/clock.h"

bool ls_spe_slope_between(const struct ls_time_conversion *conversion, uint64_t first,
                          uint64_t last, uint64_t fraction, struct ls_spe_slope *slope)
{
    uint64_t span = last - first;
    uint64_t mask = conversion->mask;
    uint64_t unwrapped = ls_spe_unwrap(conversion, first);
    bool is_low_bits = !(mask & (mask + 1));
    if (!is_low_bits || span > mask - (unwrapped - conversion->cycles) ||
        span > UINT64_MAX - unwrapped)
        return false;

    uint64_t multiplier = conversion->multiplier;
    uint64_t remainder = ls_bits(unwrapped * multiplier + fraction, 0, (unsigned)conversion->shift);
    if (((unsigned __int128)span * multiplier + remainder) >> 64)
        return false;
    *slope = (struct ls_spe_slope){
        .multiplier = multiplier,
        .addend = remainder - first * multiplier,
        .shift = conversion->shift,
        .start = ls_spe_nanoseconds(conversion, first, fraction),
    };
    return ls_spe_on_slope(*slope, last) >= slope->start;
}
