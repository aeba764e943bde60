/* Bare hardware data, with no perf.data container around it. */
#pragma once

#include "base/error.h"

enum ls_raw_format {
    LS_RAW_NONE, /* a perf.data file */
    LS_RAW_SPE,
    LS_RAW_PEBS1,
    LS_RAW_PEBS2,
    LS_RAW_PEBS3,
    LS_RAW_PEBS_ADAPTIVE,
    LS_RAW_FORMATS,
};

/* The events among which PEBS records are divided. */
enum ls_raw_pebs_event {
    LS_RAW_PEBS_LOADS,
    LS_RAW_PEBS_STORES,
    LS_RAW_PEBS_ABORTS,
    LS_RAW_PEBS_OTHERS,
};

static inline bool ls_raw_is_pebs(enum ls_raw_format format)
{
    return format >= LS_RAW_PEBS1 && format <= LS_RAW_PEBS_ADAPTIVE;
}

/* Reads the value of --raw. */
[[nodiscard]] struct ls_error *ls_raw_format_parse(const char *name, enum ls_raw_format *format);

struct ls_capture;
struct ls_extent;

/* Gives a capture made-up events, one AUX buffer that is all of `file`, and no records. */
[[nodiscard]] struct ls_error *ls_raw_describe(struct ls_capture *capture, struct ls_extent file);
