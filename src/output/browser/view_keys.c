/* The keys that all views have, and the loop that reads them. */
#include "output/browser/text_view.h"
#include "output/browser/view_parts.h"

enum {
    KEY_REDRAW = 12, /* Ctrl-L */
    KEY_RUBOUT = 127,
};

struct ls_error *ls_view_close(struct ls_view *view, size_t)
{
    view->closed = true;
    return nullptr;
}

struct ls_error *ls_view_toggle_names(struct ls_view *view, size_t)
{
    view->full_names = !view->full_names;
    return nullptr;
}

static struct ls_error *fold(struct ls_view *view, size_t first, size_t count, bool unfolded)
{
    if (!view->depth && !view->put_details)
        return ls_fail(LS_ERROR_USAGE, "Nothing unfolds here: there are no call chains");
    memset(view->unfolded + first, unfolded, count);
    view->cursor.line = view->top.line = 0;
    return view->depth ? ls_view_arrange(view) : nullptr;
}

struct ls_error *ls_view_toggle_row(struct ls_view *view, size_t row)
{
    return fold(view, row, 1, !view->unfolded[row]);
}

static struct ls_error *sort_by(struct ls_view *view, size_t column, bool descending)
{
    view->sorted = column;
    view->descending = descending;
    LS_TRY(ls_view_arrange(view));
    view->cursor = view->top = (struct ls_view_place){};
    if (column != LS_VIEW_NONE)
        ls_view_reveal(view, column);
    return nullptr;
}

/* The report's own order stands between the last column and the first. */
static struct ls_error *sort_by_neighbour(struct ls_view *view, bool forward)
{
    size_t count = view->columns.count;
    size_t from = view->sorted == LS_VIEW_NONE ? count : view->sorted;
    size_t column = (from + (forward ? 1 : count)) % (count + 1);
    if (column == count)
        return sort_by(view, LS_VIEW_NONE, false);
    return sort_by(view, column, view->table->columns[view->columns.items[column].index].width > 0);
}

static void drop_character(struct ls_text *text)
{
    while (text->length && (text->bytes[--text->length] & 0xc0) == 0x80)
        ;
}

static struct ls_error *ask_for_filter(struct ls_view *view)
{
    LS_AUTO(ls_text_free) struct ls_text typed = {};
    for (int key = 0; key != '\n';) {
        ls_text_printf(&view->message, "Show rows with: %s_", ls_text_string(&typed));
        ls_view_draw(view);
        view->message.length = 0;
        key = ls_terminal_key();
        if (key == ERR || key == LS_KEY_ESCAPE || key == LS_KEY_INTERRUPT)
            return nullptr;
        if (key == KEY_BACKSPACE || key == KEY_RUBOUT || key == '\b')
            drop_character(&typed);
        else if (key >= ' ' && key <= UINT8_MAX)
            ls_text_char(&typed, (char)key);
    }
    view->filter.length = 0;
    ls_text_put(&view->filter, ls_text_string(&typed));
    return ls_view_arrange(view);
}

static struct ls_error *show_help(const struct ls_view *view)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    for (const struct ls_view_key *key = view->kind->keys; key && key->key; key++)
        if (key->name)
            ls_text_printf(&text, "%-14s %s\n", key->name, key->help);
    ls_text_put(&text, "Arrows         Move, and scroll sideways\n"
                       "PgUp PgDn      Move by a page; so does Space\n"
                       "Home End       Go to the first or the last row\n"
                       "/              Show only the rows that hold some text\n");
    if (view->depth || view->put_details)
        ls_text_put(&text, "+ e  c         Unfold or fold this row; fold it\n"
                           "E C            Unfold or fold all rows\n");
    if (!view->kind->is_text)
        ls_text_put(&text, "< >            Sort by the previous or the next column\n"
                           "R  o           Reverse the order; return to the report's order\n"
                           "w              Show long names whole, or cut them\n"
                           "H              Hide or show the headings\n");
    ls_text_put(&text, "Esc            Undo a zoom or a filter, or else go back\n"
                       "q Ctrl-C       Go back, or quit from the first screen\n");
    return ls_show_text("Keys", &text);
}

static bool move_about(struct ls_view *view, int key)
{
    int page = key == KEY_PPAGE ? -ls_view_height(view) : ls_view_height(view);
    switch (key) {
    case KEY_UP:
    case KEY_DOWN:
        ls_view_step(view, &view->cursor, key == KEY_UP ? -1 : 1);
        return true;
    case KEY_PPAGE:
    case KEY_NPAGE:
    case ' ':
        ls_view_step(view, &view->cursor, page);
        ls_view_step(view, &view->top, page);
        return true;
    case KEY_HOME:
    case KEY_END:
        view->cursor = (struct ls_view_place){};
        if (key == KEY_END && ls_view_count(view))
            view->cursor.position = ls_view_count(view) - 1;
        return true;
    case KEY_LEFT:
        view->scrolled -= view->scrolled > 0;
        return true;
    case KEY_RIGHT:
        view->scrolled += view->more_columns && view->scrolled + 2 < view->columns.count;
        return true;
    default:
        return false;
    }
}

static struct ls_error *refuse(const struct ls_view *view, int key)
{
    const char *lacking = view->kind->lacking;
    if (lacking && key > ' ' && key < KEY_RUBOUT && strchr(lacking, key))
        return ls_fail(LS_ERROR_USAGE, "linesight does not have perf's '%c' key: ? lists the keys",
                       key);
    return ls_fail(LS_ERROR_USAGE, "That key does nothing here: ? lists the keys");
}

static struct ls_error *act_on_table(struct ls_view *view, int key, size_t row)
{
    switch (key) {
    case '\n':
    case '+':
    case 'e':
        return ls_view_toggle_row(view, row);
    case 'c':
        return fold(view, row, 1, false);
    case 'E':
    case 'C':
        return fold(view, 0, view->table->row_count, key == 'E');
    case '<':
    case '>':
        return sort_by_neighbour(view, key == '>');
    case 'R':
        if (view->sorted == LS_VIEW_NONE)
            return ls_fail(LS_ERROR_USAGE, "First choose a column to sort by, with < or >");
        return sort_by(view, view->sorted, !view->descending);
    case 'o':
        return sort_by(view, LS_VIEW_NONE, false);
    case 'w':
        return ls_view_toggle_names(view, row);
    case 'H':
        view->hides_headings = !view->hides_headings;
        return nullptr;
    default:
        return refuse(view, key);
    }
}

static struct ls_error *act(struct ls_view *view, int key)
{
    bool has_row = ls_view_count(view);
    size_t row = has_row ? ls_view_row(view, view->cursor.position) : 0;
    for (const struct ls_view_key *own = view->kind->keys; own && own->key; own++)
        if (own->key == key)
            return has_row || !own->needs_row ? own->act(view, row) : nullptr;
    if (move_about(view, key))
        return nullptr;
    switch (key) {
    case ERR:
    case 'q':
    case LS_KEY_INTERRUPT:
        return ls_view_close(view, row);
    case LS_KEY_ESCAPE:
        return ls_view_back_out(view);
    case '/':
        return ask_for_filter(view);
    case '?':
    case 'h':
    case KEY_F(1):
        return show_help(view);
    case KEY_REDRAW:
    case KEY_RESIZE:
        clearok(curscr, true);
        return nullptr;
    default:
        return view->kind->is_text ? refuse(view, key) : act_on_table(view, key, row);
    }
}

struct ls_error *ls_view_show(struct ls_view *view)
{
    for (view->closed = false; !view->closed;) {
        ls_view_draw(view);
        LS_NEED(!view->cell.failed && !view->scratch.failed && !view->title.failed);
        int key = ls_terminal_key();
        if (key != KEY_RESIZE)
            view->message.length = 0;
        LS_AUTO(ls_error_cleanup) struct ls_error *error = act(view, key);
        if (error)
            ls_text_put(&view->message, error->message);
    }
    return nullptr;
}
