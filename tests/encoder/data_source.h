/* perf's data_src word, from a list of names. */
#pragma once

#include "line.h"

/* A lone number is the word itself. Otherwise the fields that no name sets are "not available". */
uint64_t parse_data_source(const struct line *line, const char *list);
