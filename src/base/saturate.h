/* Arithmetic on numbers from a file, where wrapping round would put an end before its start. */
#pragma once

#include "base/util.h"

static inline uint64_t ls_add_saturating(uint64_t a, uint64_t b)
{
    return a + LS_MIN(b, UINT64_MAX - a);
}
