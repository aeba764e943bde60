#include "output/colour.h"

#define RESET "\033[m"

enum ls_colour ls_percent_colour(double percent)
{
    if (percent >= 5)
        return LS_COLOUR_RED;
    return percent > 0.5 ? LS_COLOUR_GREEN : LS_COLOUR_NONE;
}

static void insert(struct ls_text *text, size_t at, const char *string)
{
    size_t length = strlen(string);
    size_t tail = text->length - at;
    if (!ls_text_extend(text, length))
        return;
    memmove(text->bytes + at + length, text->bytes + at, tail);
    for (size_t i = 0; i < length; i++)
        text->bytes[at + i] = string[i];
}

size_t ls_colour_since(struct ls_text *text, size_t start, enum ls_colour colour)
{
    static const char *const codes[] = {
        [LS_COLOUR_BOLD] = "\033[1m",
        [LS_COLOUR_RED] = "\033[31m",
        [LS_COLOUR_GREEN] = "\033[32m",
    };
    size_t end = text->length;
    if (colour == LS_COLOUR_NONE || start >= end)
        return 0;
    insert(text, end - (text->bytes[end - 1] == '\n'), RESET);
    insert(text, start, codes[colour]);
    return text->length - end;
}
