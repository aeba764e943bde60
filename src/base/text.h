/*
 * A growable run of text, with number formatting that is much faster than printf's. A zeroed text
 * is empty. When memory runs out, appends do nothing and `failed` stays set: check it once.
 */
#pragma once

#include "base/util.h"

#include <string.h>

enum {
    LS_TEXT_BLOCK = 64,
};

struct ls_text {
    char *bytes; /* not NUL-terminated */
    size_t length;
    size_t capacity;
    bool failed;
};

void ls_text_free(struct ls_text *text);
bool ls_text_grow(struct ls_text *text, size_t extra);

/* Lengthens the text by `length` bytes for the caller to fill. nullptr when memory runs out. */
static inline char *ls_text_extend(struct ls_text *text, size_t length)
{
    if (LS_UNLIKELY(text->capacity - text->length <= length) && !ls_text_grow(text, length))
        return nullptr;
    text->length += length;
    return text->bytes + text->length - length;
}

static inline void ls_text_bytes(struct ls_text *text, const void *bytes, size_t length)
{
    char *room = ls_text_extend(text, length);
    if (room && length)
        memcpy(room, bytes, length);
}

/* Lets a block be read past the text's end, as ls_text_blocks does. False once it has failed. */
static inline bool ls_text_pad(struct ls_text *text)
{
    if (ls_text_extend(text, LS_TEXT_BLOCK))
        text->length -= LS_TEXT_BLOCK;
    return !text->failed;
}

/* Appends bytes of a padded text. For short ones, whole blocks are faster than memcpy. */
static inline void ls_text_blocks(struct ls_text *text, const char *bytes, size_t length)
{
    char *room = ls_text_extend(text, length + LS_TEXT_BLOCK);
    if (!room)
        return;
    text->length -= LS_TEXT_BLOCK;
    for (size_t done = 0; done < length; done += LS_TEXT_BLOCK)
        memcpy(room + done, bytes + done, LS_TEXT_BLOCK);
}

/* Takes away the spaces at the end. */
static inline void ls_text_trim(struct ls_text *text)
{
    while (text->length && text->bytes[text->length - 1] == ' ')
        text->length--;
}

static inline void ls_text_put(struct ls_text *text, const char *string)
{
    ls_text_bytes(text, string, strlen(string));
}

static inline void ls_text_char(struct ls_text *text, char character)
{
    ls_text_bytes(text, &character, 1);
}

/* A count below 1 adds nothing. */
static inline void ls_text_repeat(struct ls_text *text, char character, ptrdiff_t count)
{
    char *room = count > 0 ? ls_text_extend(text, count) : nullptr;
    if (room)
        memset(room, character, count);
}

/* Seven bits a byte, lowest first, as Thrift and Protocol Buffers have it. */
static inline void ls_text_varint(struct ls_text *text, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        ls_text_char(text, (char)(value | 0x80));
    ls_text_char(text, (char)value);
}

/* Numbers, filled on the left to at least `width` characters. Hex is lower case with no prefix. */
void ls_text_unsigned(struct ls_text *text, uint64_t value, int width, char fill);
void ls_text_signed(struct ls_text *text, int64_t value, int width, char fill);
void ls_text_hex(struct ls_text *text, uint64_t value, int width, char fill);
/* printf's "%*.*f", for up to two decimals and a width that is not negative. */
void ls_text_fixed(struct ls_text *text, double value, int width, int decimals);

/*
 * Pads what was added since length `start` with spaces, as printf's `%*s` does: on the left for a
 * positive width, on the right for a negative one.
 */
void ls_text_align(struct ls_text *text, size_t start, int width);

/*
 * Text from a capture or a binary, made safe for a terminal or a line-based reader: each byte of a
 * control character or of invalid UTF-8 becomes '?', so the length does not change.
 */
void ls_text_printable(struct ls_text *text, const char *bytes, size_t length);

LS_PRINTF(2) void ls_text_printf(struct ls_text *text, const char *format, ...);

/* The text as a C string, valid until the next append. Empty after a failure. */
const char *ls_text_string(struct ls_text *text);

/* The length of the valid UTF-8 character at `bytes`, or 0. `left` is at least 1. */
size_t ls_utf8_length(const char *bytes, size_t left);
