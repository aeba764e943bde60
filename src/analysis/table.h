/*
 * What an analysis hands to an output: named columns over rows of typed cells. Cells are made on
 * demand, so a table of a million rows costs no more than the analysis's own rows do.
 */
#pragma once

#include "base/text.h"

enum ls_cell_kind {
    LS_CELL_EMPTY, /* not measured */
    LS_CELL_COUNT,
    LS_CELL_INTEGER, /* signed */
    LS_CELL_ADDRESS,
    LS_CELL_REAL,
    LS_CELL_PERCENT,
    LS_CELL_TEXT,
};

struct ls_cell {
    enum ls_cell_kind kind;
    union {
        uint64_t count; /* and an address */
        int64_t integer;
        double real; /* and a percentage, 0 to 100 */
        struct {
            const char *bytes; /* raw: each output escapes it in its own way */
            size_t length;
        } text;
    };
};

/* nullptr gives an empty cell. */
static inline struct ls_cell ls_string_cell(const char *string)
{
    return string ? (struct ls_cell){LS_CELL_TEXT, .text = {string, strlen(string)}}
                  : (struct ls_cell){LS_CELL_EMPTY};
}

static inline struct ls_cell ls_count_cell(uint64_t count)
{
    return (struct ls_cell){LS_CELL_COUNT, .count = count};
}

struct ls_table_column {
    const char *key;   /* lower case, stable: perf's name for it where it has one */
    const char *title; /* perf's heading */
    const char *group; /* the heading above a run of columns, or nullptr */
    int width;         /* perf's, in characters; negative to align left */
};

struct ls_table {
    const struct ls_table_column *columns;
    size_t column_count;
    size_t row_count;
    /*
     * Any thread may call, passing its worker number. Text that has to be built goes in `scratch`,
     * which the caller empties first and leaves alone while it uses the cell.
     */
    struct ls_cell (*cell)(const struct ls_table *table, unsigned worker, size_t row, size_t column,
                           struct ls_text *scratch);
    const void *data; /* for `cell` */
};
