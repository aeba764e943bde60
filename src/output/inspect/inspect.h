/* What a capture holds, as text: its header, its record counts, its records, and a summary. */
#pragma once

#include "analysis/survey.h"
#include "output/sink.h"

/* As `perf report --header-only` prints it. `full` is -I. */
LS_MUST_USE struct ls_error *ls_header_write(const struct ls_capture *capture, bool full,
                                             struct ls_sink *sink);
/* As `perf report --stats` prints them. */
void ls_record_stats_put(const struct ls_capture *capture, const struct ls_event_counts *counts,
                         struct ls_text *text);
/* Every record in file order, much as `perf report -D` prints it. */
LS_MUST_USE struct ls_error *ls_dump_write(const struct ls_capture *capture, struct ls_sink *sink);
/* The screen of `linesight info`. */
void ls_info_put(const struct ls_survey *survey, struct ls_text *text);
