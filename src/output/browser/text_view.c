#include "output/browser/text_view.h"

#include "output/browser/view_parts.h"
#include "symbols/file.h"

#define NO_DISASSEMBLY "No disassembly view"

enum {
    TAB_STOP = 8,
};

struct page {
    struct ls_table table;
    const struct ls_text *text;
    LS_VECTOR(size_t) ends;
    size_t marked; /* a line, counted from 1 */
};

static void page_free(struct page *page)
{
    ls_vector_free(&page->ends);
}

static const struct ls_table_column columns[] = {{"line", "", NULL, 1}, {"text", "", NULL, -1}};

static struct ls_cell cell_of(const struct ls_table *table, unsigned worker, size_t row,
                              size_t column, struct ls_text *scratch)
{
    (void)worker;
    const struct page *page = table->data;
    if (&table->columns[column] == columns) {
        ls_text_printf(scratch, "%s%zu", row + 1 == page->marked ? "=> " : "", row + 1);
    } else {
        for (size_t i = row ? page->ends.items[row - 1] + 1 : 0; i < page->ends.items[row]; i++) {
            char byte = page->text->bytes[i];
            if (byte == '\t')
                ls_text_repeat(scratch, ' ', TAB_STOP - (ptrdiff_t)(scratch->length % TAB_STOP));
            else if (byte != '\r')
                ls_text_char(scratch, byte);
        }
    }
    return (struct ls_cell){LS_CELL_TEXT, .text = {ls_text_string(scratch), scratch->length}};
}

static struct ls_error *split_lines(struct page *page)
{
    const struct ls_text *text = page->text;
    LS_NEED(!text->failed);
    for (size_t i = 0; i < text->length; i++)
        if (text->bytes[i] == '\n' || i + 1 == text->length)
            LS_NEED(LS_PUSH(&page->ends, i + (text->bytes[i] != '\n')));
    bool numbered = page->marked;
    page->table =
        (struct ls_table){columns + !numbered, 1 + numbered, page->ends.count, cell_of, page};
    return NULL;
}

struct ls_error *ls_show_text(const char *title, const struct ls_text *text)
{
    static const struct ls_view_key keys[] = {
        {'?', ls_view_close},
        {'h', ls_view_close},
        {KEY_F(1), ls_view_close},
        {'\n', ls_view_close},
        {0},
    };
    static const struct ls_view_kind kind = {keys, .is_text = true};
    LS_AUTO(page_free) struct page page = {.text = text};
    LS_TRY(split_lines(&page));
    LS_AUTO(ls_view_free) struct ls_view view = {&kind, &page.table};
    ls_text_put(&view.title, title);
    LS_TRY(ls_view_init(&view, NULL));
    return ls_view_show(&view);
}

struct ls_error *ls_show_source(struct ls_names *names, uint32_t mapping, uint64_t ip,
                                const char *remark)
{
    static const struct ls_view_key keys[] = {{'a', ls_view_close}, {0}};
    static const struct ls_view_kind kind = {keys, .hint = "q back  " NO_DISASSEMBLY,
                                             .is_text = true};
    struct ls_source_line place = ls_names_line(names, 0, mapping, ip);
    if (!place.path || !place.line)
        return ls_fail(LS_ERROR_INPUT, NO_DISASSEMBLY ", and this code has no known source line");

    LS_AUTO(ls_text_free) struct ls_text text = {0};
    if (!ls_read_source(place.path, &text))
        text.length = 0;
    LS_AUTO(page_free) struct page page = {.text = &text, .marked = place.line};
    LS_TRY(split_lines(&page));
    if (place.line > page.ends.count)
        return ls_fail(LS_ERROR_INPUT, NO_DISASSEMBLY ", and %s:%u is not at hand in %s",
                       basename(place.path), place.line, place.path);

    LS_AUTO(ls_view_free) struct ls_view view = {&kind, &page.table};
    ls_text_printf(&view.title, "%s:%u%s  %s", basename(place.path), place.line, remark,
                   place.path);
    LS_TRY(ls_view_init(&view, NULL));
    view.cursor = view.top = (struct ls_view_place){place.line - 1};
    ls_view_step(&view, &view.top, -ls_view_height(&view) / 2);
    return ls_view_show(&view);
}
