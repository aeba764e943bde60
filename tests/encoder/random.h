/* Seeded random numbers (SplitMix64), the same on every machine. */
#pragma once

#include "base/util.h"

static inline uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

static inline uint64_t random_word(uint64_t *state)
{
    return scramble(*state += UINT64_C(0x9e3779b97f4a7c15));
}

static inline uint64_t random_below(uint64_t *state, uint64_t limit)
{
    return (uint64_t)((unsigned __int128)random_word(state) * limit >> 64);
}

static inline bool random_percent(uint64_t *state, uint64_t percent)
{
    return random_below(state, 100) < percent;
}

/* Below `limit`, with each power of two about as likely as the next: close to Zipf's law. */
static inline uint64_t random_skewed(uint64_t *state, uint64_t limit)
{
    uint64_t low = LS_BIT(random_below(state, 64 - __builtin_clzll(limit)));
    return (low - 1 + random_below(state, low)) % limit;
}
