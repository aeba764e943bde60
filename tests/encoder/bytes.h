/* Appends binary values to a buffer. Every integer in a capture is written through store(). */
#pragma once

#include "line.h"

#include <endian.h>

/* The capture's byte order. The encoder writes one capture, so this is set once. */
extern bool big_endian;

static inline void store(char *at, uint64_t value, size_t size)
{
    uint64_t ordered = big_endian ? htobe64(value << (64 - 8 * size)) : htole64(value);
    memcpy(at, &ordered, size);
}

static inline void put(struct ls_text *out, uint64_t value, size_t size)
{
    char *room = ls_text_extend(out, size);
    NEED(room);
    store(room, value, size);
}

static inline void put16(struct ls_text *out, uint64_t value)
{
    put(out, value, 2);
}

static inline void put32(struct ls_text *out, uint64_t value)
{
    put(out, value, 4);
}

static inline void put64(struct ls_text *out, uint64_t value)
{
    put(out, value, 8);
}

static inline void put_zeros(struct ls_text *out, size_t count)
{
    ls_text_repeat(out, 0, (ptrdiff_t)count);
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

/* The text, then at least one NUL, to a multiple of `multiple` bytes. */
static inline void put_padded(struct ls_text *out, const char *text, size_t multiple)
{
    ls_text_put(out, text);
    put_zeros(out, round_up(strlen(text) + 1, multiple) - strlen(text));
}
