/*
 * Groups a session's accesses into rows by sort keys, as perf report does: a table for each event,
 * or group of events, that has samples. A report never changes once built, and any thread may read.
 */
#pragma once

#include "analysis/call_tree.h"
#include "analysis/report/bit_field.h"
#include "analysis/report/options.h"
#include "analysis/session.h"
#include "analysis/table.h"

/* Follows the name of an inlined function, beyond the width of its column if need be. */
#define LS_INLINED_MARK " (inlined)"

/* How perf lays out a column's cells. */
enum ls_report_style {
    LS_STYLE_SUMS,      /* a number to the right for each event of the table */
    LS_STYLE_BREAKDOWN, /* a share for each class of access, under a heading of its own */
    LS_STYLE_PLAIN,     /* this and the rest are keys, which have one cell */
    LS_STYLE_PADDED,    /* even at the end of a line */
    LS_STYLE_CLIPPED,
    LS_STYLE_FITTED, /* padded or clipped */
    LS_STYLE_SYMBOL, /* a function's name is clipped, an address is not */
    LS_STYLE_RIGHT,
    LS_STYLE_CPU,
    LS_STYLE_SOCKET,
};

/* One key or field, and the run of the table's columns that holds its cells. */
struct ls_report_item {
    const char *title;
    enum ls_report_style style;
    size_t first_column;
    size_t column_count;
    int width;
    unsigned level; /* in a hierarchy, the depth of the rows that have this key */
    bool elided;    /* the filter allows one value only, which ls_report.elided names */
};

struct ls_report_table {
    struct ls_table table;
    const char *name;
    bool leads_group; /* its first event does, even if the others have their own tables */
    uint64_t samples; /* this and the total include what the filter hides */
    uint64_t total;
    enum ls_weight_unit weight_unit;
    const struct ls_report_item *items;
    size_t item_count;
    uint64_t *const *rows;
    /* For each column, the bits of a row that alone decide the cell, if it has one. May be none. */
    const struct ls_bit_field *bases;
};

struct ls_elided_key {
    const char *name;
    const char *value;
};

struct ls_report {
    struct ls_report_options options;
    LS_VECTOR(struct ls_report_table) tables;
    LS_VECTOR(struct ls_elided_key) elided;
    const char *sort_order; /* nullptr when the fields alone give it */
    unsigned levels;        /* of the hierarchy; 0 when the report is flat */
    bool has_calls;
    bool symbol_first; /* the first key is the symbol, and no fields were chosen */
    uint64_t lost_samples;
    uint64_t other_samples; /* by latency: those left out, as neither load nor store */
    const char *why_empty;  /* with no tables: what the capture lacks, and what to do about it */
    struct ls_report_state *state;
};

/* The session, and the strings of the options, must outlast the report. */
[[nodiscard]] struct ls_error *ls_report_build(struct ls_session *session,
                                               const struct ls_report_options *options,
                                               struct ls_report **report);
void ls_report_destroy(struct ls_report *report);
LS_DEFINE_CLEANUP(ls_report)

/* Call before each row when reading them in order: they lie scattered, and this fetches ahead. */
void ls_report_read_ahead(const struct ls_report_table *table, size_t row);

/* In a hierarchy, each row is followed by those below it. Keys of other levels have empty cells. */
unsigned ls_report_depth(const struct ls_report_table *table, size_t row);

/* The code address and mapping of a row's first access. The row needs a key that names code. */
uint64_t ls_report_code(const struct ls_report_table *table, size_t row, uint32_t *mapping);

/* Needs has_calls. In a hierarchy, only the deepest rows have chains. */
[[nodiscard]] struct ls_error *ls_report_calls(const struct ls_report_table *table, unsigned worker,
                                               size_t row, struct ls_call_tree *tree);
