/* Colour for text reports, put around text that is already laid out. */
#pragma once

#include "base/text.h"

enum ls_colour {
    LS_COLOUR_NONE,
    LS_COLOUR_BOLD,
    LS_COLOUR_RED,
    LS_COLOUR_GREEN,
};

/* As in perf: red from 5%, and green above 0.5%. */
enum ls_colour ls_percent_colour(double percent);
/* Colours what was added since length `start`, but for a last newline. Returns the bytes added. */
size_t ls_colour_since(struct ls_text *text, size_t start, enum ls_colour colour);
