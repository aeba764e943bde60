/* A table's headings and rows, laid out as in perf's c2c report. */
#pragma once

#include "analysis/table.h"
#include "output/drafts.h"

/* Sets off what we add after perf's columns. */
#define LS_C2C_REMARK "  # "

/* `indent` is a first column that the table itself lacks, and `remark` a last title; or nullptr. */
void ls_c2c_put_headings(const struct ls_table *table, const struct ls_table_column *indent,
                         const char *remark, struct ls_text *text);
/* Text that is aligned left is cut to its column's width, except in the last column. No newline. */
void ls_c2c_put_row(const struct ls_table *table, size_t row, bool colour, struct ls_draft *draft);
