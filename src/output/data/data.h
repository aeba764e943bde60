/* The reports as data for other programs. docs/schemas.md describes what they hold. */
#pragma once

#include "analysis/c2c/c2c.h"
#include "analysis/report/report.h"
#include "analysis/survey.h"
#include "output/sink.h"

enum {
    LS_DATA_VERSION = 1,
};

enum ls_syntax {
    LS_SYNTAX_JSON,
    LS_SYNTAX_CSV,
};

/* `threads` is no more than the report's session has. */
[[nodiscard]] struct ls_error *ls_report_write_data(const struct ls_report *report,
                                                    unsigned threads, enum ls_syntax syntax,
                                                    struct ls_sink *sink);
[[nodiscard]] struct ls_error *ls_c2c_write_data(const struct ls_c2c *c2c, enum ls_syntax syntax,
                                                 struct ls_sink *sink);
/* What `info` shows. */
void ls_info_put_data(const struct ls_survey *survey, enum ls_syntax syntax, struct ls_text *text);
/* What --stats shows. */
void ls_record_stats_put_data(const struct ls_survey *survey, enum ls_syntax syntax,
                              struct ls_text *text);
