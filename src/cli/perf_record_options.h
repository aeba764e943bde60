/* The options of perf record that are passed on unread. They fill a struct ls_passed_options. */
#pragma once

#include "cli/options.h"

extern const struct ls_option ls_perf_record_options[];
