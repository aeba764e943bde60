#include "base/text.h"

#include "base/vector.h"

#include <endian.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    SHORT_LIMIT = 100000000, /* the digits of a smaller number fit in a word */
    SHORT_WIDTH = 16,
};

#define EACH_BYTE UINT64_C(0x0101010101010101)

void ls_text_free(struct ls_text *text)
{
    free(text->bytes);
    *text = (struct ls_text){};
}

bool ls_text_grow(struct ls_text *text, size_t extra)
{
    /* The spare byte is for the NUL of ls_text_string and vsnprintf. */
    size_t wanted = LS_MAX(extra + 1, 64);
    if (!ls_vector_grow(&text->bytes, &text->capacity, text->length, wanted, 1))
        text->failed = true;
    return !text->failed;
}

static int decimal_digits(uint64_t value)
{
    int digits = 1;
    for (; value >= 10000; value /= 10000)
        digits += 4;
    return digits + (value >= 10) + (value >= 100) + (value >= 1000);
}

/* Stores a word's highest byte first. */
static void store_in_order(char *bytes, uint64_t word)
{
    word = htobe64(word);
    memcpy(bytes, &word, sizeof(word));
}

/* The eight digits of a number below 10^8, one in each byte, the last lowest. */
static uint64_t spread_decimal(uint64_t value)
{
    uint64_t fours = value / 10000 << 32 | value % 10000;
    uint64_t high = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t twos = high << 16 | (fours - high * 100);
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens << 8 | (twos - tens * 10);
}

/* Adds a number below 10^8 with no branch on its length, which is hard to predict. */
static void put_short_decimal(struct ls_text *text, uint64_t value, int width, char fill)
{
    uint64_t spread = spread_decimal(value);
    int digits = (71 - __builtin_clzll(spread | 1)) / 8;
    int length = LS_MAX(digits, width);
    char *room = ls_text_extend(text, SHORT_WIDTH + 8);
    if (!room)
        return;
    text->length -= SHORT_WIDTH + 8 - length;
    memset(room, fill, SHORT_WIDTH);
    store_in_order(room + length - digits, (spread + '0' * EACH_BYTE) << (64 - 8 * digits));
}

void ls_text_unsigned(struct ls_text *text, uint64_t value, int width, char fill)
{
    if (value < SHORT_LIMIT && width <= SHORT_WIDTH) {
        put_short_decimal(text, value, width, fill);
    } else if (value < SHORT_LIMIT) {
        ls_text_repeat(text, fill, width - SHORT_WIDTH);
        put_short_decimal(text, value, SHORT_WIDTH, fill);
    } else {
        ls_text_unsigned(text, value / SHORT_LIMIT, width - 8, fill);
        put_short_decimal(text, value % SHORT_LIMIT, 8, '0');
    }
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

/* The eight hex digits of a number, as characters, the last lowest. */
static uint64_t hex_characters(uint32_t value)
{
    uint64_t spread = ((uint64_t)value << 16 | value) & 0x0000ffff0000ffff;
    spread = (spread << 8 | spread) & 0x00ff00ff00ff00ff;
    spread = (spread << 4 | spread) & 0x0f0f0f0f0f0f0f0f;
    uint64_t letters = (spread + 6 * EACH_BYTE) >> 4 & EACH_BYTE;
    return spread + '0' * EACH_BYTE + letters * ('a' - '0' - 10);
}

void ls_text_hex(struct ls_text *text, uint64_t value, int width, char fill)
{
    ls_text_repeat(text, fill, (ptrdiff_t)width - SHORT_WIDTH);
    int digits = (67 - __builtin_clzll(value | 1)) / 4;
    int length = LS_MAX(digits, LS_MIN(width, SHORT_WIDTH));
    char *room = ls_text_extend(text, SHORT_WIDTH + 16);
    if (!room)
        return;
    text->length -= SHORT_WIDTH + 16 - length;
    memset(room, fill, SHORT_WIDTH);
    value <<= 64 - 4 * digits;
    store_in_order(room + length - digits, hex_characters((uint32_t)(value >> 32)));
    store_in_order(room + length - digits + 8, hex_characters((uint32_t)value));
}

void ls_text_fixed(struct ls_text *text, double value, int width, int decimals)
{
    /* Scaling a number below the limit errs by less than the margin. printf settles near ties. */
    const double limit = 1 << 30;
    const double margin = 1e-6;
    static const unsigned scales[] = {1, 10, 100};
    double raised = value * scales[decimals] + 0.5;
    unsigned units = value >= 0 && raised < limit ? (unsigned)raised : 0;
    if (!(value >= 0) || fabs(raised - units - 0.5) > 0.5 - margin) {
        ls_text_printf(text, "%*.*f", width, decimals, value);
    } else if (!decimals) {
        ls_text_unsigned(text, units, width, ' ');
    } else {
        ls_text_unsigned(text, units / scales[decimals], width - 1 - decimals, ' ');
        ls_text_char(text, '.');
        ls_text_unsigned(text, units % scales[decimals], decimals, '0');
    }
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

/* Copies eight bytes, and sets the top bit of some byte unless all are from ' ' to '~'. */
static uint64_t copy_checking(char *to, const char *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof(word));
    memcpy(to, &word, sizeof(word));
    return word | (word + EACH_BYTE) | (word - ' ' * EACH_BYTE);
}

/* Copies at least eight bytes, and says whether they are all printable ASCII. */
static bool copy_words(char *to, const char *from, size_t length)
{
    uint64_t marks = copy_checking(to + length - 8, from + length - 8);
    for (size_t at = 0; at + 8 < length; at += 8)
        marks |= copy_checking(to + at, from + at);
    return !(marks & 0x80 * EACH_BYTE);
}

void ls_text_printable(struct ls_text *text, const char *bytes, size_t length)
{
    char *copy = ls_text_extend(text, length);
    if (!copy || !length || (length >= 8 && copy_words(copy, bytes, length)))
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
