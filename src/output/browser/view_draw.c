/* Draws a view: its title, headings, rows, the names in the chosen row, and the bottom line. */
#include "output/browser/view_parts.h"

enum {
    MARGIN = 2, /* holds the sign of a row that unfolds */
    GAP = 2,
    LEAST_NAME_LIMIT = 22, /* "[.] 0x" and an address */
};

static constexpr double HOT_PERCENT = 5;
static constexpr double WARM_PERCENT = 0.5;

static const struct ls_table_column *definition(const struct ls_view *view, size_t column)
{
    return &view->table->columns[view->columns.items[column].index];
}

static bool has_headings(const struct ls_view *view)
{
    return !view->kind->is_text && !view->hides_headings;
}

static int first_y(const struct ls_view *view)
{
    bool has_groups = false;
    for (size_t column = 0; column < view->columns.count; column++)
        has_groups |= definition(view, column)->group != nullptr;
    return has_headings(view) ? 2 + has_groups : 1;
}

int ls_view_height(const struct ls_view *view)
{
    int height = LINES - first_y(view) - (view->kind->is_text ? 1 : 2);
    return LS_MAX(height, 1);
}

static bool is_before(struct ls_view_place a, struct ls_view_place b)
{
    return a.position != b.position ? a.position < b.position : a.line < b.line;
}

static void scroll_to_cursor(struct ls_view *view)
{
    int height = ls_view_height(view);
    struct ls_view_place highest = view->cursor;
    ls_view_step(view, &highest, 1 - height);
    if (is_before(view->cursor, view->top))
        view->top = view->cursor;
    else if (is_before(view->top, highest))
        view->top = highest;
    struct ls_view_place bottom = view->top;
    ls_view_step(view, &view->top, ls_view_step(view, &bottom, height - 1) - (height - 1));
}

static int width_of(const char *string)
{
    return ls_terminal_width(string, strlen(string));
}

/* Columns only grow, so that they stay still while the rows scroll. */
static void measure_cells(struct ls_view *view)
{
    struct ls_view_place place = view->top;
    for (int left = ls_view_count(view) ? ls_view_height(view) : 0; left; left--) {
        for (size_t column = 0; !place.line && column < view->columns.count; column++) {
            ls_view_format(view, ls_view_row(view, place.position), column);
            int width = ls_terminal_width(view->cell.bytes, view->cell.length);
            int *widest = &view->columns.items[column].widest;
            *widest = LS_MAX(*widest, width);
        }
        if (!ls_view_step(view, &place, 1))
            break;
    }
}

static bool share_group(const struct ls_view *view, size_t a, size_t b)
{
    if (a >= view->columns.count || b >= view->columns.count)
        return false;
    const char *first = definition(view, a)->group;
    const char *second = definition(view, b)->group;
    return first && second && !strcmp(first, second);
}

static int own_width(const struct ls_view *view, size_t column)
{
    const struct ls_table_column *defined = definition(view, column);
    int width = view->columns.items[column].widest;
    int limit = LS_MAX(COLS / 4, LEAST_NAME_LIMIT);
    if (defined->width < 0 && !view->full_names && column + 1 < view->columns.count)
        width = LS_MIN(width, limit);
    int title = width_of(defined->title) + (column == view->sorted);
    return LS_MAX(width, title);
}

/* The last column of a group makes room for the group's heading. */
static int wanted_width(const struct ls_view *view, size_t column)
{
    const char *group = definition(view, column)->group;
    int missing = group && !share_group(view, column, column + 1) ? width_of(group) : 0;
    for (size_t other = column; share_group(view, other, other - 1); other--)
        missing -= own_width(view, other - 1) + GAP;
    int width = own_width(view, column);
    return LS_MAX(width, missing);
}

/* A number is shown whole or not at all. Returns whether the last column is shown whole. */
static bool place_columns(struct ls_view *view)
{
    int x = MARGIN;
    for (size_t column = 0; column < view->columns.count; column++) {
        struct ls_view_column *shown = &view->columns.items[column];
        shown->x = -1;
        if (column && column <= view->scrolled)
            continue;
        shown->width = wanted_width(view, column);
        if (x + (definition(view, column)->width < 0 ? 2 : shown->width) <= COLS)
            shown->x = x;
        x += shown->width + GAP;
    }
    return x - GAP <= COLS;
}

void ls_view_reveal(struct ls_view *view, size_t column)
{
    if (!column)
        return;
    scroll_to_cursor(view);
    measure_cells(view);
    const struct ls_view_column *shown = &view->columns.items[column];
    for (view->scrolled = LS_MIN(view->scrolled, column - 1); view->scrolled + 1 < column;
         view->scrolled++) {
        place_columns(view);
        if (shown->x >= 0 && shown->x + shown->width <= COLS)
            break;
    }
}

static void put_string(int y, int x, int room, const char *string)
{
    ls_terminal_put(y, x, room, string, strlen(string));
}

static void put_in_column(struct ls_view *view, int y, size_t column)
{
    const struct ls_view_column *shown = &view->columns.items[column];
    int spare = shown->width - ls_terminal_width(view->cell.bytes, view->cell.length);
    int indent = definition(view, column)->width < 0 ? 0 : LS_MAX(spare, 0);
    ls_terminal_put(y, shown->x + indent, shown->width - indent, view->cell.bytes,
                    view->cell.length);
}

static void draw_group(const struct ls_view *view, size_t first)
{
    const struct ls_view_column *columns = view->columns.items;
    size_t last = first;
    while (share_group(view, last, last + 1) && columns[last + 1].x >= 0)
        last++;
    const char *group = definition(view, first)->group;
    int room = columns[last].x + columns[last].width - columns[first].x;
    int indent = LS_MAX(room - width_of(group), 0);
    if (last > first) {
        mvwhline(stdscr, 1, columns[first].x, '-', room);
        indent /= 2;
    }
    put_string(1, columns[first].x + indent, room - indent, group);
}

static void draw_headings(struct ls_view *view)
{
    wattrset(stdscr, A_BOLD);
    for (size_t column = 0; column < view->columns.count; column++) {
        if (view->columns.items[column].x < 0)
            continue;
        if (definition(view, column)->group &&
            (!share_group(view, column, column - 1) || view->columns.items[column - 1].x < 0))
            draw_group(view, column);
        view->cell.length = 0;
        ls_text_put(&view->cell, definition(view, column)->title);
        if (column == view->sorted)
            ls_text_char(&view->cell, view->descending ? 'v' : '^');
        put_in_column(view, first_y(view) - 1, column);
    }
}

static int colour_of(struct ls_cell cell)
{
    if (cell.kind != LS_CELL_PERCENT || cell.real <= WARM_PERCENT)
        return A_NORMAL;
    return COLOR_PAIR(cell.real >= HOT_PERCENT ? LS_PAIR_HOT : LS_PAIR_WARM);
}

static void start_line(int y, bool reversed)
{
    wattrset(stdscr, reversed ? (int)A_REVERSE : (int)A_NORMAL);
    mvwhline(stdscr, y, 0, ' ' | (reversed ? A_REVERSE : A_NORMAL), COLS);
}

static void draw_line(struct ls_view *view, int y, struct ls_view_place place)
{
    size_t row = ls_view_row(view, place.position);
    bool chosen = place.position == view->cursor.position && place.line == view->cursor.line;
    start_line(y, chosen);
    if (place.line) {
        const struct ls_view_details *details = ls_view_details(view, row);
        struct ls_line line = details->lines.list.items[place.line - 1];
        size_t hidden = LS_MIN(line.length, view->scrolled * LEAST_NAME_LIMIT / 2);
        ls_terminal_put(y, 0, COLS, details->text.bytes + line.start + hidden,
                        line.length - hidden);
        return;
    }
    if (ls_view_can_unfold(view, row))
        put_string(y, 0, 1, view->unfolded[row] ? "-" : "+");
    for (size_t column = 0; column < view->columns.count; column++) {
        if (view->columns.items[column].x < 0)
            continue;
        struct ls_cell cell = ls_view_format(view, row, column);
        if (!chosen)
            wattrset(stdscr, colour_of(cell));
        put_in_column(view, y, column);
    }
}

/* The chosen row's names that are cut short or off the screen. */
static void draw_hidden_names(struct ls_view *view)
{
    wattrset(stdscr, A_NORMAL);
    int x = MARGIN;
    for (size_t column = 0; column < view->columns.count; column++) {
        const struct ls_view_column *shown = &view->columns.items[column];
        struct ls_cell cell =
            ls_view_format(view, ls_view_row(view, view->cursor.position), column);
        int width = ls_terminal_width(view->cell.bytes, view->cell.length);
        bool whole = shown->x >= 0 && width <= LS_MIN(shown->width, COLS - shown->x);
        if (whole || cell.kind != LS_CELL_TEXT || definition(view, column)->width > 0)
            continue;
        view->scratch.length = 0;
        ls_text_printf(&view->scratch, "%s: %s", definition(view, column)->title,
                       ls_text_string(&view->cell));
        put_string(LINES - 2, x, COLS, ls_text_string(&view->scratch));
        x += width_of(ls_text_string(&view->scratch)) + GAP;
    }
}

static void draw_bottom(struct ls_view *view)
{
    start_line(LINES - 1, true);
    if (view->message.length) {
        put_string(LINES - 1, 0, COLS, ls_text_string(&view->message));
        return;
    }
    struct ls_text *text = &view->cell;
    size_t count = ls_view_count(view);
    text->length = 0;
    ls_text_printf(text, " %s%zu/%zu%s", view->scrolled ? "< " : "",
                   count ? view->cursor.position + 1 : 0, count, view->more_columns ? " >" : "");
    int room = LS_MAX(COLS - (int)text->length, 0);
    put_string(LINES - 1, room, COLS, ls_text_string(text));

    text->length = 0;
    LS_FOR_EACH(zoom, &view->zooms)
        ls_text_printf(text, "[%s] ", ls_text_string(&zoom->text));
    if (view->filter.length)
        ls_text_printf(text, "[/%s] ", ls_text_string(&view->filter));
    ls_text_printf(text, "? help  %s", view->kind->hint ? view->kind->hint : "q back");
    put_string(LINES - 1, 0, room, ls_text_string(text));
}

void ls_view_draw(struct ls_view *view)
{
    scroll_to_cursor(view);
    measure_cells(view);
    view->more_columns = !place_columns(view);

    werase(stdscr);
    start_line(0, true);
    put_string(0, 0, COLS, ls_text_string(&view->title));
    if (has_headings(view))
        draw_headings(view);
    struct ls_view_place place = view->top;
    for (int line = 0; ls_view_count(view) && line < ls_view_height(view); line++) {
        draw_line(view, first_y(view) + line, place);
        if (!ls_view_step(view, &place, 1))
            break;
    }
    if (ls_view_count(view) && !view->kind->is_text)
        draw_hidden_names(view);
    draw_bottom(view);
}
