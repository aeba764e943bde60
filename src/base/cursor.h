/*
 * The bounds-checked reader for all binary parsing. A read past the end yields zeros and sets
 * `overrun`, which stays set, so a parser reads a whole structure and checks once.
 */
#pragma once

#include "base/util.h"

#include <string.h>

struct ls_cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool swap; /* the data's byte order is not this machine's */
    bool overrun;
};

/* Unaligned loads, for callers that have checked the bounds of a whole record. */
static inline uint16_t ls_load16(const void *bytes, bool swap)
{
    uint16_t value;
    memcpy(&value, bytes, sizeof(value));
    return swap ? __builtin_bswap16(value) : value;
}

static inline uint32_t ls_load32(const void *bytes, bool swap)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof(value));
    return swap ? __builtin_bswap32(value) : value;
}

static inline uint64_t ls_load64(const void *bytes, bool swap)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof(value));
    return swap ? __builtin_bswap64(value) : value;
}

static inline struct ls_cursor ls_cursor_over(const void *bytes, size_t size, bool swap)
{
    const uint8_t *start = bytes ? bytes : (const void *)"";
    return (struct ls_cursor){.at = start, .end = start + size, .swap = swap};
}

static inline size_t ls_cursor_left(const struct ls_cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

/* Steps over `count` items of `size` bytes and returns the first, or nullptr on overrun. */
static inline const uint8_t *ls_cursor_take_array(struct ls_cursor *cursor, uint64_t count,
                                                  uint64_t size)
{
    uint64_t bytes;
    if (LS_UNLIKELY(ckd_mul(&bytes, count, size) || bytes > ls_cursor_left(cursor))) {
        cursor->overrun = true;
        cursor->at = cursor->end;
        return nullptr;
    }
    cursor->at += bytes;
    return cursor->at - bytes;
}

static inline const uint8_t *ls_cursor_take(struct ls_cursor *cursor, uint64_t size)
{
    return ls_cursor_take_array(cursor, 1, size);
}

/* Steps over `size` bytes and returns a cursor on them alone. */
static inline struct ls_cursor ls_cursor_slice(struct ls_cursor *cursor, uint64_t size)
{
    const uint8_t *bytes = ls_cursor_take(cursor, size);
    struct ls_cursor slice = ls_cursor_over(bytes, bytes ? size : 0, cursor->swap);
    slice.overrun = !bytes;
    return slice;
}

static inline uint8_t ls_cursor_u8(struct ls_cursor *cursor)
{
    const uint8_t *bytes = ls_cursor_take(cursor, 1);
    return bytes ? *bytes : 0;
}

static inline uint16_t ls_cursor_u16(struct ls_cursor *cursor)
{
    const uint8_t *bytes = ls_cursor_take(cursor, 2);
    return bytes ? ls_load16(bytes, cursor->swap) : 0;
}

static inline uint32_t ls_cursor_u32(struct ls_cursor *cursor)
{
    const uint8_t *bytes = ls_cursor_take(cursor, 4);
    return bytes ? ls_load32(bytes, cursor->swap) : 0;
}

static inline uint64_t ls_cursor_u64(struct ls_cursor *cursor)
{
    const uint8_t *bytes = ls_cursor_take(cursor, 8);
    return bytes ? ls_load64(bytes, cursor->swap) : 0;
}

/* The length of the text at the cursor: up to its NUL, or to the end if it has none. */
static inline size_t ls_cursor_text_length(const struct ls_cursor *cursor)
{
    return strnlen((const char *)cursor->at, ls_cursor_left(cursor));
}
