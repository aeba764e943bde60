/*
 * A table on the screen, with a cursor, sorting, a filter, rows that unfold, and help. It asks only
 * for the cells that it draws, until the user sorts or filters. A key's action opens another view
 * by showing it.
 */
#pragma once

#include "analysis/table.h"
#include "base/lines.h"
#include "output/browser/terminal.h"

#define LS_VIEW_NONE SIZE_MAX

struct ls_view;

/* `row` is the table's row under the cursor. An error is shown on the bottom line. */
typedef struct ls_error *ls_view_action(struct ls_view *view, size_t row);

struct ls_view_key {
    int key;
    ls_view_action *act;
    const char *name; /* nullptr leaves it out of the help */
    const char *help;
    bool needs_row;
};

/* What a kind of view adds to its table. Each member is optional. */
struct ls_view_kind {
    const struct ls_view_key *keys; /* these come before the common ones, and end with a key of 0 */
    const char *lacking;            /* perf's keys that do nothing here */
    const char *hint;               /* for the bottom line */
    bool is_text;                   /* no headings and no sorting */
    int real_decimals;
    /* Appends text that the filter should search, besides the row's cells. */
    void (*put_words)(const struct ls_view *view, size_t row, struct ls_text *text);
};

struct ls_view_column {
    size_t index; /* in the table */
    int widest;   /* of the cells drawn so far */
    int percent_decimals;
    bool indented; /* by the row's depth */
    int x;         /* these two are from the last drawing; x is negative off the screen */
    int width;
};

/* A line of the view: 0 is the row itself, and the rest are its details. */
struct ls_view_place {
    size_t position; /* among the rows that are listed */
    size_t line;
};

struct ls_view_details {
    size_t row;
    struct ls_text text;
    struct ls_lines lines;
};

/* Keeps only the rows that have this text in a column. */
struct ls_view_zoom {
    size_t column;
    struct ls_text text;
};

/* Fill the first members, call ls_view_init, and free it even if that fails. */
struct ls_view {
    const struct ls_view_kind *kind;
    const struct ls_table *table;
    void *context;
    /* For a tree, in which each row is followed by those below it. */
    unsigned (*depth)(const struct ls_view *view, size_t row);
    /* For rows that unfold: appends whole lines. */
    struct ls_error *(*put_details)(const struct ls_view *view, size_t row, struct ls_text *text);
    bool full_names;

    struct ls_text title;
    struct ls_text message; /* takes the hint's place until the next key */
    bool closed;
    bool hides_headings;

    LS_VECTOR(struct ls_view_column) columns; /* as shown; the first never scrolls away */
    size_t scrolled;                          /* how many have, after the first */
    bool more_columns;                        /* to the right, at the last drawing */
    size_t sorted;                            /* an index into `columns`, or LS_VIEW_NONE */
    bool descending;
    struct ls_text filter;
    LS_VECTOR(struct ls_view_zoom) zooms;

    bool rearranged; /* else the list is the table's rows, and `listed` is not used */
    LS_VECTOR(size_t) listed;
    bool *unfolded; /* for each of the table's rows */
    LS_VECTOR(struct ls_view_details) details;
    struct ls_view_place top;
    struct ls_view_place cursor;
    struct ls_text scratch;
    struct ls_text cell;
};

/* The columns whose keys are in `leading`, which may be nullptr and ends with nullptr, come first.
 */
[[nodiscard]] struct ls_error *ls_view_init(struct ls_view *view, const char *const *leading);
void ls_view_free(struct ls_view *view);
/* Returns when the user leaves the view. It may be shown again. */
[[nodiscard]] struct ls_error *ls_view_show(struct ls_view *view);

/* The index in `columns` of the column with this key, or LS_VIEW_NONE. */
size_t ls_view_find_column(const struct ls_view *view, const char *key);
/* Scrolls sideways until a column is on the screen. */
void ls_view_reveal(struct ls_view *view, size_t column);
/* Keeps the rows that agree with this one in a column, or undoes that. */
[[nodiscard]] struct ls_error *ls_view_zoom(struct ls_view *view, size_t row, size_t column);
bool ls_view_can_unfold(const struct ls_view *view, size_t row);

/* Common actions that a view may give other keys. */
ls_view_action ls_view_close, ls_view_toggle_row, ls_view_toggle_names;
