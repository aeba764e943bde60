/* A report as the text that `perf report --stdio` prints. */
#pragma once

#include "analysis/report/report.h"
#include "output/sink.h"

struct ls_report_format {
    const char *separator; /* between columns; nullptr for two spaces */
    bool quiet;            /* rows only */
    bool after_header;     /* the capture's header was printed */
    unsigned threads;      /* no more than the report's session has */
};

[[nodiscard]] struct ls_error *ls_report_write(const struct ls_report *report,
                                               const struct ls_report_format *format,
                                               struct ls_sink *sink);
