/* The --format option. A command offers it by setting `cli->format.offered` before it parses. */
#pragma once

#include "cli/options.h"

enum ls_format {
    LS_FORMAT_TEXT,
    LS_FORMAT_JSON,
    LS_FORMATS,
};

/* A set of formats is these bits: LS_FORMAT(TEXT) | LS_FORMAT(JSON). */
#define LS_FORMAT(NAME) (1U << LS_FORMAT_##NAME)

struct ls_format_choice {
    unsigned offered;
    enum ls_format chosen;
};

/* Their target is an ls_format_choice. */
extern const struct ls_option ls_format_options[];
