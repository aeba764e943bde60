#include "output/colour.h"
#include "output/report_parts.h"

enum {
    SOCKET_MARGIN = 3,
    /* perf fits a breakdown to its classes only as it prints the titles. */
    UNTITLED_BREAKDOWN_WIDTH = 56,
    LEVEL_WIDTH = 4, /* of the "[.] " before a symbol */
};

struct line {
    const struct ls_report_view *view;
    unsigned worker;
    size_t row;
    struct ls_text *scratch;
    struct ls_text *text;
};

static struct ls_cell cell_at(const struct line *line, size_t column)
{
    const struct ls_table *table = &line->view->table->table;
    line->scratch->length = 0;
    return table->cell(table, line->worker, line->row, column, line->scratch);
}

/* Returns how many of the bytes take no room. */
static size_t put_numbers(const struct line *line, const struct ls_report_item *item)
{
    size_t hidden = 0;
    bool breakdown = item->style == LS_STYLE_BREAKDOWN;
    bool tight = line->view->format->separator && !breakdown;
    for (size_t column = item->first_column; column < item->first_column + item->column_count;
         column++) {
        struct ls_cell cell = cell_at(line, column);
        int width = tight ? 0 : line->view->table->table.columns[column].width - 1;
        size_t start = line->text->length;
        ls_text_char(line->text, ' ');
        if (cell.kind == LS_CELL_COUNT) {
            ls_text_unsigned(line->text, cell.count, width, ' ');
        } else if (cell.kind == LS_CELL_EMPTY) {
            ls_text_printf(line->text, "%*s", width, "N/A");
        } else if (cell.kind == LS_CELL_REAL) {
            ls_text_fixed(line->text, cell.real, width, 1);
        } else {
            ls_text_fixed(line->text, cell.real, width - 1, breakdown ? 1 : 2);
            ls_text_char(line->text, '%');
            if (line->view->colour)
                hidden += ls_colour_since(line->text, start, ls_percent_colour(cell.real));
        }
    }
    return hidden;
}

static bool is_clipped(enum ls_report_style style, const char *bytes, size_t length)
{
    if (style != LS_STYLE_SYMBOL)
        return style == LS_STYLE_CLIPPED || style == LS_STYLE_FITTED;
    /* Part of an address, or of an offset, would be a wrong one. */
    return length > LEVEL_WIDTH && bytes[LEVEL_WIDTH] != '0' && !memmem(bytes, length, "0x", 2) &&
           !memmem(bytes, length, LS_INLINED_MARK, strlen(LS_INLINED_MARK));
}

static void put_zero_filled(struct ls_text *text, int64_t value, int digits, int width)
{
    size_t start = text->length;
    ls_text_put(text, value < 0 ? "-" : "");
    ls_text_unsigned(text, value < 0 ? -(uint64_t)value : (uint64_t)value, digits, '0');
    ls_text_align(text, start, width);
}

static void put_key_cell(struct ls_text *text, const struct ls_report_item *item,
                         struct ls_cell cell)
{
    if (cell.kind == LS_CELL_TEXT) {
        size_t length = cell.text.length;
        if (length > (size_t)item->width && is_clipped(item->style, cell.text.bytes, length))
            length = item->width;
        if (item->style == LS_STYLE_RIGHT)
            ls_text_repeat(text, ' ', item->width - (ptrdiff_t)length);
        ls_text_printable(text, cell.text.bytes, length);
    } else if (cell.kind == LS_CELL_INTEGER) {
        int margin = item->style == LS_STYLE_SOCKET ? SOCKET_MARGIN : 0;
        put_zero_filled(text, cell.integer, item->width - margin, item->width);
    } else if (cell.kind == LS_CELL_ADDRESS) {
        ls_text_put(text, cell.count ? "0x" : "");
        ls_text_hex(text, cell.count, 0, ' ');
    } else {
        ls_text_unsigned(text, cell.count, 0, ' ');
    }
}

static void pad(struct ls_text *text, size_t start, int width)
{
    ls_text_repeat(text, ' ', width - (ptrdiff_t)(text->length - start));
}

/* As in perf, the separator's first character becomes a dot wherever it stands in a key. */
static void put_key(const struct line *line, const struct ls_report_item *item)
{
    struct ls_text *text = line->text;
    size_t start = text->length;
    put_key_cell(text, item, cell_at(line, item->first_column));
    if (item->style == LS_STYLE_PADDED || item->style == LS_STYLE_FITTED)
        pad(text, start, item->width);
    const char *separator = line->view->format->separator;
    for (size_t i = start; separator && i < text->length; i++)
        if (text->bytes[i] == *separator)
            text->bytes[i] = '.';
}

static int room_for(const struct line *line, const struct ls_report_item *item)
{
    bool untitled = item->style == LS_STYLE_BREAKDOWN && line->view->format->quiet;
    return untitled ? UNTITLED_BREAKDOWN_WIDTH : item->width;
}

static void drop_leading_spaces(struct ls_text *text, size_t start)
{
    size_t end = start;
    while (end < text->length && text->bytes[end] == ' ')
        end++;
    if (end > start)
        memmove(text->bytes + start, text->bytes + end, text->length - end);
    text->length -= end - start;
}

/* An item with the gap before it, and any padding after it. */
static void make_item(void *context, size_t piece)
{
    const struct line *line = context;
    const struct ls_report_table *table = line->view->table;
    const struct ls_report_item *item = line->view->layout->pieces.items[piece];
    bool nested = line->view->report->levels;
    if (piece || (nested && ls_item_is_key(item)) || !line->view->format->separator)
        ls_report_put_gap(line->view, line->text);
    size_t start = line->text->length;
    if (ls_item_is_key(item))
        put_key(line, item);
    else
        start += put_numbers(line, item);

    if (nested && ls_item_is_key(item))
        drop_leading_spaces(line->text, start);
    else if (nested || item + 1 < table->items + table->item_count)
        pad(line->text, start, room_for(line, item));
}

struct ls_error *ls_report_lay_out(const struct ls_report_view *view,
                                   struct ls_report_layout *layout)
{
    unsigned levels = view->report->levels;
    LS_NEED(layout->level_starts = calloc(levels + 1, sizeof(*layout->level_starts)));
    LS_FOR_EACH_ITEM(item, view->table)
        if (!levels || !ls_item_is_key(item))
            LS_NEED(LS_PUSH(&layout->pieces, item));
    layout->level_starts[0] = layout->pieces.count;
    for (unsigned level = 0; level < levels; level++) {
        LS_FOR_EACH_ITEM(item, view->table)
            if (ls_item_is_key(item) && item->level == level)
                LS_NEED(LS_PUSH(&layout->pieces, item));
        layout->level_starts[level + 1] = layout->pieces.count;
    }

    LS_TRY(ls_memos_init(&layout->memos, view->table, layout->pieces.count, view->format->threads));
    for (size_t piece = 0; piece < layout->pieces.count; piece++)
        if (layout->pieces.items[piece]->column_count == 1)
            ls_memos_tie(&layout->memos, piece, layout->pieces.items[piece]->first_column);
    return nullptr;
}

void ls_report_layout_free(struct ls_report_layout *layout)
{
    ls_vector_free(&layout->pieces);
    free(layout->level_starts);
    ls_memos_free(&layout->memos);
}

void ls_report_put_row(const struct ls_report_view *view, unsigned worker, size_t row,
                       struct ls_text *scratch, struct ls_text *text)
{
    struct line line = {view, worker, row, scratch, text};
    struct ls_pieces pieces = {worker, row, text, make_item, &line};
    const struct ls_memos *memos = &view->layout->memos;
    const size_t *starts = view->layout->level_starts;
    ls_report_read_ahead(view->table, row);
    unsigned depth = ls_report_depth(view->table, row);
    ls_text_repeat(text, ' ', (ptrdiff_t)depth * LS_LEVEL_INDENT);
    ls_memos_put(memos, &pieces, 0, starts[0]);
    if (view->report->levels) {
        ls_text_repeat(text, ' ', ls_report_indent(view));
        ls_memos_put(memos, &pieces, starts[depth], starts[depth + 1]);
    }
    ls_text_char(text, '\n');
}
