/* What the files that define the c2c tables share. */
#pragma once

#include "analysis/c2c/tables.h"

/* What a column needs of the options, or of the totals, to be present. */
enum ls_c2c_need {
    LS_C2C_ALWAYS,
    LS_C2C_IF_HITM,
    LS_C2C_IF_PEER,
    LS_C2C_IF_COUNTED, /* some access has one of the column's traits */
    LS_C2C_IF_PID,
    LS_C2C_IF_TID,
    LS_C2C_IF_IP,
    LS_C2C_IF_DSO,
    LS_C2C_IF_SOURCE,
    LS_C2C_IF_DATA,
};

/* The cell that is asked for. */
struct ls_c2c_query {
    const struct ls_c2c *c2c;
    size_t line;
    size_t row; /* of the table */
    uint64_t traits;
    struct ls_text *scratch;
};

struct ls_c2c_column {
    struct ls_table_column column;
    struct ls_cell (*cell)(const struct ls_c2c_query *query);
    uint64_t traits;
    enum ls_c2c_need need;
};

/* Makes a table of those of the columns that are present. There are at most LS_C2C_MOST_COLUMNS. */
void ls_c2c_table_init(struct ls_c2c_table *table, const struct ls_c2c *c2c,
                       const struct ls_c2c_column *columns, size_t column_count, size_t row_count);

static inline struct ls_cell ls_c2c_address_cell(uint64_t address)
{
    return (struct ls_cell){LS_CELL_ADDRESS, .count = address};
}

/* Divides first, as perf does outside its offset tables. The order decides how a half rounds. */
static inline struct ls_cell ls_c2c_share_cell(uint64_t part, uint64_t whole)
{
    return (struct ls_cell){LS_CELL_PERCENT,
                            .real = whole ? (double)part / (double)whole * 100 : 0};
}
