#include "base/text.h"

#include "base/vector.h"

#include <stdarg.h>
#include <stdio.h>

void ls_text_free(struct ls_text *text)
{
    free(text->bytes);
    *text = (struct ls_text){0};
}

bool ls_text_grow(struct ls_text *text, size_t extra)
{
    /* The spare byte is for the NUL of ls_text_string and vsnprintf. */
    size_t wanted = LS_MAX(extra + 1, 64);
    if (!ls_vector_grow(&text->bytes, &text->capacity, text->length, wanted, 1))
        text->failed = true;
    return !text->failed;
}

/* Adds the fill and room for `digits` more, and returns the end of that room. */
static char *extend_for_number(struct ls_text *text, int digits, int width, char fill)
{
    int length = LS_MAX(digits, width);
    char *room = ls_text_extend(text, length);
    if (!room)
        return NULL;
    if (length > digits)
        memset(room, fill, length - digits);
    return room + length;
}

static int decimal_digits(uint64_t value)
{
    int digits = 1;
    for (; value >= 10000; value /= 10000)
        digits += 4;
    return digits + (value >= 10) + (value >= 100) + (value >= 1000);
}

void ls_text_unsigned(struct ls_text *text, uint64_t value, int width, char fill)
{
    char *end = extend_for_number(text, decimal_digits(value), width, fill);
    if (!end)
        return;
    do {
        *--end = (char)('0' + value % 10);
        value /= 10;
    } while (value);
}

void ls_text_signed(struct ls_text *text, int64_t value, int width, char fill)
{
    if (value >= 0) {
        ls_text_unsigned(text, value, width, fill);
        return;
    }
    uint64_t magnitude = -(uint64_t)value;
    int spare = fill == '0' ? 0 : width - 1 - decimal_digits(magnitude);
    ls_text_repeat(text, fill, spare);
    ls_text_char(text, '-');
    ls_text_unsigned(text, magnitude, fill == '0' ? width - 1 : 0, fill);
}

void ls_text_hex(struct ls_text *text, uint64_t value, int width, char fill)
{
    char *end = extend_for_number(text, (67 - __builtin_clzll(value | 1)) / 4, width, fill);
    if (!end)
        return;
    do {
        *--end = "0123456789abcdef"[value & 15];
        value >>= 4;
    } while (value);
}

void ls_text_align(struct ls_text *text, size_t start, int width)
{
    size_t length = text->length - start;
    ptrdiff_t spare = abs(width) - (ptrdiff_t)length;
    ls_text_repeat(text, ' ', spare);
    if (width > 0 && spare > 0 && !text->failed) {
        memmove(text->bytes + start + spare, text->bytes + start, length);
        memset(text->bytes + start, ' ', spare);
    }
}

size_t ls_utf8_length(const char *bytes, size_t left)
{
    const uint8_t *at = (const uint8_t *)bytes;
    if (at[0] < 0x80)
        return 1;
    size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    if (at[0] < 0xc2 || at[0] > 0xf4 || length > left)
        return 0;

    uint32_t code = at[0] & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    static const uint32_t lowest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < lowest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

void ls_text_printable(struct ls_text *text, const char *bytes, size_t length)
{
    char *copy = ls_text_extend(text, length);
    if (!copy || !length)
        return;
    memcpy(copy, bytes, length);

    for (size_t i = 0; i < length; i++) {
        uint8_t byte = (uint8_t)copy[i];
        if (LS_LIKELY(byte >= ' ' && byte < 0x7f))
            continue;
        size_t character = ls_utf8_length(copy + i, length - i);
        bool c1_control = character == 2 && byte == 0xc2 && (uint8_t)copy[i + 1] < 0xa0;
        if (character > 1 && !c1_control)
            i += character - 1;
        else
            copy[i] = '?';
    }
}

void ls_text_printf(struct ls_text *text, const char *format, ...)
{
    while (ls_text_extend(text, 0)) {
        size_t room = text->capacity - text->length;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(text->bytes + text->length, room, format, arguments);
        va_end(arguments);

        if (length >= 0 && (size_t)length < room) {
            text->length += length;
            return;
        }
        if (length < 0 || !ls_text_grow(text, length)) {
            text->failed = true;
            return;
        }
    }
}

const char *ls_text_string(struct ls_text *text)
{
    char *end = ls_text_extend(text, 0);
    if (!end || text->failed)
        return "";
    *end = '\0';
    return text->bytes;
}
