/* Which rows a view lists and in what order, and the lines that unfold under them. */
#include "output/browser/view_parts.h"

enum {
    KEPT_DETAILS = 256,
};

struct ls_cell ls_view_format(struct ls_view *view, size_t row, size_t column)
{
    const struct ls_view_column *shown = &view->columns.items[column];
    struct ls_text *text = &view->cell;
    view->scratch.length = text->length = 0;
    struct ls_cell cell = view->table->cell(view->table, 0, row, shown->index, &view->scratch);
    if (shown->indented)
        ls_text_repeat(text, ' ', 2 * (ptrdiff_t)ls_view_depth(view, row));
    switch (cell.kind) {
    case LS_CELL_EMPTY:
        break;
    case LS_CELL_COUNT:
        ls_text_unsigned(text, cell.count, 0, ' ');
        break;
    case LS_CELL_INTEGER:
        ls_text_signed(text, cell.integer, 0, ' ');
        break;
    case LS_CELL_ADDRESS:
        ls_text_put(text, "0x");
        ls_text_hex(text, cell.count, 0, ' ');
        break;
    case LS_CELL_REAL:
        ls_text_fixed(text, cell.real, 0, view->kind->real_decimals);
        break;
    case LS_CELL_PERCENT:
        ls_text_fixed(text, cell.real, 0, shown->percent_decimals);
        ls_text_char(text, '%');
        break;
    case LS_CELL_TEXT:
        ls_text_bytes(text, cell.text.bytes, cell.text.length);
        break;
    }
    return cell;
}

static bool holds_filter(struct ls_view *view)
{
    return strcasestr(ls_text_string(&view->cell), ls_text_string(&view->filter));
}

static bool passes_filter(struct ls_view *view, size_t row)
{
    for (size_t column = 0; column < view->columns.count; column++) {
        ls_view_format(view, row, column);
        if (holds_filter(view))
            return true;
    }
    if (view->kind->put_words)
        view->kind->put_words(view, row, &view->cell);
    return holds_filter(view);
}

/* A row of a tree that lacks a zoom's column passes it. */
static bool passes_zooms(struct ls_view *view, size_t row)
{
    LS_FOR_EACH(zoom, &view->zooms)
        if (ls_view_format(view, row, zoom->column).kind != LS_CELL_EMPTY &&
            strcmp(ls_text_string(&view->cell), ls_text_string(&zoom->text)) != 0)
            return false;
    return true;
}

/* A row, and those below it up to `end`. */
struct branch {
    size_t row;
    size_t end;
    enum ls_cell_kind kind;
    bool found; /* it passes the filter, or a row above it does */
    union {
        uint64_t count; /* for text, its offset in the sorter's */
        int64_t integer;
        double real;
    };
};

struct sorter {
    struct ls_text texts;
    int direction;
};

static void take_sort_key(struct ls_view *view, struct branch *branch, struct ls_text *texts)
{
    view->scratch.length = 0;
    struct ls_cell cell = view->table->cell(
        view->table, 0, branch->row, view->columns.items[view->sorted].index, &view->scratch);
    branch->kind = cell.kind;
    branch->count = cell.kind == LS_CELL_TEXT ? texts->length : cell.count;
    if (cell.kind == LS_CELL_TEXT) {
        ls_text_bytes(texts, cell.text.bytes, cell.text.length);
        ls_text_char(texts, '\0');
    }
}

static int compare_keys(const struct branch *a, const struct branch *b, const char *texts)
{
    switch (a->kind) {
    case LS_CELL_EMPTY:
        return 0;
    case LS_CELL_INTEGER:
        return LS_COMPARE(a->integer, b->integer);
    case LS_CELL_REAL:
    case LS_CELL_PERCENT:
        return LS_COMPARE(a->real, b->real);
    case LS_CELL_TEXT:
        return strcmp(texts + a->count, texts + b->count);
    default:
        return LS_COMPARE(a->count, b->count);
    }
}

/* Empty cells come last, and ties keep the table's order. */
static int compare_branches(const void *left, const void *right, void *context)
{
    const struct branch *a = left;
    const struct branch *b = right;
    const struct sorter *sorter = context;
    if (a->kind != b->kind)
        return LS_COMPARE(b->kind, a->kind);
    int order = compare_keys(a, b, sorter->texts.bytes);
    return order ? sorter->direction * LS_COMPARE(order, 0) : LS_COMPARE(a->row, b->row);
}

static struct ls_error *sort_branches(struct ls_view *view, struct branch *branches, size_t count)
{
    if (view->sorted == LS_VIEW_NONE || count < 2)
        return nullptr;
    LS_AUTO(ls_text_free) struct ls_text texts = {};
    for (size_t i = 0; i < count; i++)
        take_sort_key(view, &branches[i], &texts);
    LS_NEED(!texts.failed);
    qsort_r(branches, count, sizeof(*branches), compare_branches,
            &(struct sorter){texts, view->descending ? -1 : 1});
    return nullptr;
}

static bool is_listed(struct ls_view *view, struct branch *branch)
{
    if (!passes_zooms(view, branch->row))
        return false;
    branch->found = branch->found || passes_filter(view, branch->row);
    bool listed = branch->found;
    for (size_t row = branch->row + 1; !listed && row < branch->end; row++)
        listed = passes_filter(view, row);
    return listed;
}

static struct ls_error *list_rows(struct ls_view *view, size_t first, size_t end, bool found)
{
    LS_AUTO(ls_vector_free) LS_VECTOR(struct branch) branches = {};
    for (size_t row = first; row < end;) {
        struct branch branch = {row, .found = found};
        unsigned depth = ls_view_depth(view, row++);
        while (row < end && ls_view_depth(view, row) > depth)
            row++;
        branch.end = row;
        if (is_listed(view, &branch))
            LS_NEED(LS_PUSH(&branches, branch));
    }
    LS_TRY(sort_branches(view, branches.items, branches.count));
    LS_FOR_EACH(branch, &branches) {
        LS_NEED(LS_PUSH(&view->listed, branch->row));
        if (view->unfolded[branch->row])
            LS_TRY(list_rows(view, branch->row + 1, branch->end, branch->found));
    }
    return nullptr;
}

struct ls_error *ls_view_arrange(struct ls_view *view)
{
    size_t row = ls_view_count(view) ? ls_view_row(view, view->cursor.position) : 0;
    size_t above = view->cursor.position - LS_MIN(view->top.position, view->cursor.position);
    view->cursor = view->top = (struct ls_view_place){};
    view->listed.count = 0;
    view->rearranged =
        view->depth || view->sorted != LS_VIEW_NONE || view->filter.length || view->zooms.count;
    if (view->rearranged)
        LS_TRY(list_rows(view, 0, view->table->row_count, !view->filter.length));
    for (size_t position = 0; position < ls_view_count(view); position++) {
        if (ls_view_row(view, position) == row) {
            view->cursor.position = position;
            view->top.position = position - LS_MIN(above, position);
            break;
        }
    }
    return nullptr;
}

bool ls_view_can_unfold(const struct ls_view *view, size_t row)
{
    return view->put_details || ls_view_has_children(view, row);
}

static struct ls_error *fill_details(struct ls_view *view, struct ls_view_details *details)
{
    struct ls_text *text = &details->text;
    LS_TRY(view->put_details(view, details->row, text));
    while (text->length > 1 && !memcmp(text->bytes + text->length - 2, "\n\n", 2))
        text->length--;
    return ls_lines_find(&details->lines, text);
}

const struct ls_view_details *ls_view_details(struct ls_view *view, size_t row)
{
    static const struct ls_view_details none;
    if (!view->put_details || !view->unfolded[row] || ls_view_has_children(view, row))
        return &none;
    while (view->details.count <= row % KEPT_DETAILS)
        if (!LS_PUSH(&view->details, (struct ls_view_details){LS_VIEW_NONE}))
            return &none;
    struct ls_view_details *details = &view->details.items[row % KEPT_DETAILS];
    if (details->row != row) {
        details->row = row;
        details->text.length = details->lines.list.count = 0;
        LS_AUTO(ls_error_cleanup) struct ls_error *error = fill_details(view, details);
        if (error)
            ls_text_put(&view->message, error->message);
    }
    return details;
}

static size_t last_line(struct ls_view *view, size_t position)
{
    return ls_view_details(view, ls_view_row(view, position))->lines.list.count;
}

int ls_view_step(struct ls_view *view, struct ls_view_place *place, int lines)
{
    int passed = 0;
    for (; ls_view_count(view) && passed < abs(lines); passed++) {
        if (lines > 0 && place->line < last_line(view, place->position))
            place->line++;
        else if (lines > 0 && place->position + 1 < ls_view_count(view))
            *place = (struct ls_view_place){place->position + 1};
        else if (lines < 0 && place->line)
            place->line--;
        else if (lines < 0 && place->position)
            place->line = last_line(view, --place->position);
        else
            break;
    }
    return passed;
}
