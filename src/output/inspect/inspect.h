/* What a capture holds, as text: its header, its record counts, and a summary. */
#pragma once

#include "analysis/survey.h"
#include "capture/description.h"

/* As `perf report --header-only` prints it. `full` is -I. */
void ls_header_put(const struct ls_capture *capture, const struct ls_description *description,
                   bool full, struct ls_text *text);
/* As `perf report --stats` prints them. */
void ls_record_stats_put(const struct ls_survey *survey, struct ls_text *text);
/* The screen of `linesight info`. */
void ls_info_put(const struct ls_survey *survey, struct ls_text *text);
