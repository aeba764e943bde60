/* --format and --stdio-color. A report offers them by setting `cli->format.offered` first. */
#pragma once

#include "cli/options.h"
#include "output/data/data.h"

enum ls_format {
    LS_FORMAT_TEXT,
    LS_FORMAT_JSON,
    LS_FORMAT_CSV,
    LS_FORMATS,
};

enum ls_colour_mode {
    LS_COLOUR_AUTO,
    LS_COLOUR_ALWAYS,
    LS_COLOUR_NEVER,
};

struct ls_format_choice {
    bool offered;
    bool given;
    enum ls_format chosen;
    enum ls_colour_mode colour;
};

/* Their target is an ls_format_choice. */
extern const struct ls_option ls_format_options[];

/* Whether text written to `fd` is to have colour. */
bool ls_format_has_colour(const struct ls_format_choice *choice, int fd);

/* Of a format other than text. */
static inline enum ls_syntax ls_format_syntax(const struct ls_format_choice *choice)
{
    return choice->chosen == LS_FORMAT_CSV ? LS_SYNTAX_CSV : LS_SYNTAX_JSON;
}
