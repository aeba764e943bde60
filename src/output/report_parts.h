/* The pieces of a report's text. Private to output/. */
#pragma once

#include "output/report.h"
#include "output/report_memo.h"

enum {
    LS_LEVEL_INDENT = 3,
};

/* A table's items as the pieces of a row. In a hierarchy, the sums lead, and then each level. */
struct ls_report_layout {
    LS_VECTOR(const struct ls_report_item *) pieces;
    size_t *level_starts; /* and one for the end */
    struct ls_memos memos;
};

struct ls_report_view {
    const struct ls_report *report;
    const struct ls_report_format *format;
    const struct ls_report_table *table;
    bool colour;
    const struct ls_report_layout *layout;
};

/* What stands before all tables. */
void ls_report_put_preamble(const struct ls_report_view *view, struct ls_text *text);
/* What stands before a table's rows. */
void ls_report_put_heading(const struct ls_report_view *view, struct ls_text *text);
[[nodiscard]] struct ls_error *ls_report_lay_out(const struct ls_report_view *view,
                                                 struct ls_report_layout *layout);
void ls_report_layout_free(struct ls_report_layout *layout);
/* One row's line. It needs the view's layout. */
void ls_report_put_row(const struct ls_report_view *view, unsigned worker, size_t row,
                       struct ls_text *scratch, struct ls_text *text);

static inline bool ls_item_is_key(const struct ls_report_item *item)
{
    return item->style != LS_STYLE_SUMS && item->style != LS_STYLE_BREAKDOWN;
}

static inline void ls_report_put_gap(const struct ls_report_view *view, struct ls_text *text)
{
    if (view->format->separator)
        ls_text_put(text, view->format->separator);
    else
        ls_text_bytes(text, "  ", 2);
}

/* The room that a hierarchy's deepest rows need before their numbers. */
static inline int ls_report_indent(const struct ls_report_view *view)
{
    return view->format->separator ? 0 : ((int)view->report->levels - 1) * LS_LEVEL_INDENT;
}

/* Declares `item` as a pointer to each of a table's items in turn. */
#define LS_FOR_EACH_ITEM(item, table)                                                              \
    for (const struct ls_report_item *(item) = (table)->items;                                     \
         (item) < (table)->items + (table)->item_count; (item)++)
