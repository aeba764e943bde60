/* Bare hardware data, with no perf.data container around it. */
#pragma once

#include "base/error.h"

enum ls_raw_format {
    LS_RAW_NONE, /* a perf.data file */
    LS_RAW_SPE,
    LS_RAW_FORMATS,
};

/* Reads the value of --raw. */
LS_MUST_USE struct ls_error *ls_raw_format_parse(const char *name, enum ls_raw_format *format);

struct ls_capture;
struct ls_extent;

/* Gives a capture one made-up event, one AUX buffer that is all of `file`, and no records. */
LS_MUST_USE struct ls_error *ls_raw_describe(struct ls_capture *capture, struct ls_extent file);
