/* What the files that make up a view share. */
#pragma once

#include "output/browser/view.h"

/* Fills `view->cell` with a cell's text, and returns the cell. */
struct ls_cell ls_view_format(struct ls_view *view, size_t row, size_t column);

/* Undoes the last zoom, or else the filter, or else closes the view. */
[[nodiscard]] struct ls_error *ls_view_back_out(struct ls_view *view);

/* Lists the rows anew, after a change of order, filter or folding. The cursor keeps to its row. */
[[nodiscard]] struct ls_error *ls_view_arrange(struct ls_view *view);

static inline size_t ls_view_count(const struct ls_view *view)
{
    return view->rearranged ? view->listed.count : view->table->row_count;
}

static inline size_t ls_view_row(const struct ls_view *view, size_t position)
{
    return view->rearranged ? view->listed.items[position] : position;
}

static inline unsigned ls_view_depth(const struct ls_view *view, size_t row)
{
    return view->depth ? view->depth(view, row) : 0;
}

static inline bool ls_view_has_children(const struct ls_view *view, size_t row)
{
    return row + 1 < view->table->row_count &&
           ls_view_depth(view, row + 1) > ls_view_depth(view, row);
}

/* The lines under a row: none while it is folded. They last until the next call. */
const struct ls_view_details *ls_view_details(struct ls_view *view, size_t row);
/* Moves by some lines, down or up, as far as there are any. Returns how many it passed. */
int ls_view_step(struct ls_view *view, struct ls_view_place *place, int lines);

/* How many lines of the table fit on the screen; at least 1. */
int ls_view_height(const struct ls_view *view);
/* Scrolls to the cursor, and draws the whole screen. */
void ls_view_draw(struct ls_view *view);
