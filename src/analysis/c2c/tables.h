/* A c2c result as tables, with perf's columns. Each lasts as long as the result does. */
#pragma once

#include "analysis/c2c/c2c.h"
#include "analysis/table.h"

enum {
    LS_C2C_MOST_COLUMNS = 56,
};

/* Holds what `table` points to, so it must stay where it was filled. */
struct ls_c2c_table {
    struct ls_table table;
    const struct ls_c2c *c2c;
    size_t line;
    struct ls_table_column columns[LS_C2C_MOST_COLUMNS];
    const void *definitions[LS_C2C_MOST_COLUMNS];
};

/* These two have one row: the counts over all accesses, and over those to shared lines. */
void ls_c2c_totals_table(const struct ls_c2c *c2c, struct ls_c2c_table *table);
void ls_c2c_shared_table(const struct ls_c2c *c2c, struct ls_c2c_table *table);

/* These two have a row for each line: all of its counts, and those that head its offset table. */
void ls_c2c_line_table(const struct ls_c2c *c2c, struct ls_c2c_table *table);
void ls_c2c_heading_table(const struct ls_c2c *c2c, struct ls_c2c_table *table);

/*
 * A line's rows. Without `full_symbols`, the widths of names stop at perf's limit. With
 * `has_data_names`, one column follows perf's.
 */
void ls_c2c_offset_table(const struct ls_c2c *c2c, size_t line, bool full_symbols,
                         struct ls_c2c_table *table);
/* The same with no widths measured. A line past the last has no rows. */
void ls_c2c_bare_offset_table(const struct ls_c2c *c2c, size_t line, struct ls_c2c_table *table);
