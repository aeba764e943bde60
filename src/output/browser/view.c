/* A view's life: its columns, and its zooms. */
#include "output/browser/view_parts.h"

size_t ls_view_find_column(const struct ls_view *view, const char *key)
{
    for (size_t column = 0; column < view->columns.count; column++)
        if (!strcmp(view->table->columns[view->columns.items[column].index].key, key))
            return column;
    return LS_VIEW_NONE;
}

struct ls_error *ls_view_init(struct ls_view *view, const char *const *leading)
{
    view->sorted = LS_VIEW_NONE;
    LS_NEED(view->unfolded = calloc(view->table->row_count + 1, sizeof(*view->unfolded)));
    for (size_t i = 0; i < view->table->column_count; i++)
        LS_NEED(LS_PUSH(&view->columns, (struct ls_view_column){i, .percent_decimals = 2}));
    for (size_t placed = 0; leading && *leading; leading++) {
        size_t column = ls_view_find_column(view, *leading);
        if (column == LS_VIEW_NONE)
            continue;
        struct ls_view_column *columns = view->columns.items;
        struct ls_view_column moved = columns[column];
        memmove(columns + placed + 1, columns + placed, (column - placed) * sizeof(moved));
        columns[placed++] = moved;
    }
    return ls_view_arrange(view);
}

void ls_view_free(struct ls_view *view)
{
    LS_FOR_EACH(zoom, &view->zooms)
        ls_text_free(&zoom->text);
    LS_FOR_EACH(details, &view->details) {
        ls_text_free(&details->text);
        ls_lines_free(&details->lines);
    }
    ls_vector_free(&view->zooms);
    ls_vector_free(&view->details);
    ls_vector_free(&view->columns);
    ls_vector_free(&view->listed);
    ls_text_free(&view->title);
    ls_text_free(&view->message);
    ls_text_free(&view->filter);
    ls_text_free(&view->scratch);
    ls_text_free(&view->cell);
    free(view->unfolded);
}

static struct ls_error *drop_zoom(struct ls_view *view, struct ls_view_zoom *zoom)
{
    ls_text_free(&zoom->text);
    *zoom = view->zooms.items[--view->zooms.count];
    return ls_view_arrange(view);
}

struct ls_error *ls_view_zoom(struct ls_view *view, size_t row, size_t column)
{
    LS_FOR_EACH(zoom, &view->zooms)
        if (zoom->column == column)
            return drop_zoom(view, zoom);
    if (ls_view_format(view, row, column).kind == LS_CELL_EMPTY)
        return ls_fail(LS_ERROR_USAGE, "This row has nothing in that column");
    LS_NEED(LS_PUSH(&view->zooms, (struct ls_view_zoom){column, view->cell}));
    view->cell = (struct ls_text){};
    return ls_view_arrange(view);
}

struct ls_error *ls_view_back_out(struct ls_view *view)
{
    if (view->zooms.count)
        return drop_zoom(view, &view->zooms.items[view->zooms.count - 1]);
    view->closed = !view->filter.length;
    view->filter.length = 0;
    return view->closed ? nullptr : ls_view_arrange(view);
}
