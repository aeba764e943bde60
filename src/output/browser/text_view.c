#include "output/browser/text_view.h"

#include "analysis/source_file.h"
#include "output/browser/view_parts.h"

#define NO_DISASSEMBLY "No disassembly view"

enum {
    TAB_STOP = 8,
};

struct page {
    const struct ls_text *text;
    const struct ls_lines *lines;
    size_t marked; /* a line, counted from 1 */
};

static const struct ls_table_column columns[] = {{"line", "", nullptr, 1},
                                                 {"text", "", nullptr, -1}};

static struct ls_cell cell_of(const struct ls_table *table, unsigned, size_t row, size_t column,
                              struct ls_text *scratch)
{
    const struct page *page = table->data;
    if (&table->columns[column] == columns) {
        ls_text_printf(scratch, "%s%zu", row + 1 == page->marked ? "=> " : "", row + 1);
    } else {
        struct ls_line line = page->lines->list.items[row];
        for (size_t i = line.start; i < line.start + line.length; i++) {
            char byte = page->text->bytes[i];
            if (byte == '\t')
                ls_text_repeat(scratch, ' ', TAB_STOP - (ptrdiff_t)(scratch->length % TAB_STOP));
            else if (byte != '\r')
                ls_text_char(scratch, byte);
        }
    }
    return (struct ls_cell){LS_CELL_TEXT, .text = {ls_text_string(scratch), scratch->length}};
}

static struct ls_table table_of(const struct page *page)
{
    bool numbered = page->marked;
    return (struct ls_table){columns + !numbered, 1 + numbered, page->lines->list.count, cell_of,
                             page};
}

struct ls_error *ls_show_text(const char *title, const struct ls_text *text)
{
    static const struct ls_view_key keys[] = {
        {'?', ls_view_close},
        {'h', ls_view_close},
        {KEY_F(1), ls_view_close},
        {'\n', ls_view_close},
        {},
    };
    static const struct ls_view_kind kind = {keys, .is_text = true};
    LS_AUTO(ls_lines_free) struct ls_lines lines = {};
    LS_TRY(ls_lines_find(&lines, text));
    struct ls_table table = table_of(&(struct page){text, &lines});
    LS_AUTO(ls_view_free) struct ls_view view = {&kind, &table};
    ls_text_put(&view.title, title);
    LS_TRY(ls_view_init(&view, nullptr));
    return ls_view_show(&view);
}

struct ls_error *ls_show_source(struct ls_names *names, uint32_t mapping, uint64_t ip,
                                const char *remark)
{
    static const struct ls_view_key keys[] = {{'a', ls_view_close}, {}};
    static const struct ls_view_kind kind = {keys, .hint = "q back  " NO_DISASSEMBLY,
                                             .is_text = true};
    struct ls_source_line place = ls_names_line(names, 0, mapping, ip);
    if (!place.path || !place.line)
        return ls_fail(LS_ERROR_INPUT, NO_DISASSEMBLY ", and this code has no known source line");

    LS_AUTO(ls_source_file_free) struct ls_source_file file = {};
    LS_TRY(ls_source_file_read(&file, place.path));
    if (place.line > file.lines.list.count)
        return ls_fail(LS_ERROR_INPUT, NO_DISASSEMBLY ", and %s:%u is not at hand in %s",
                       basename(place.path), place.line, place.path);

    struct ls_table table = table_of(&(struct page){&file.text, &file.lines, place.line});
    LS_AUTO(ls_view_free) struct ls_view view = {&kind, &table};
    ls_text_printf(&view.title, "%s:%u%s  %s", basename(place.path), place.line, remark,
                   place.path);
    LS_TRY(ls_view_init(&view, nullptr));
    view.cursor = view.top = (struct ls_view_place){place.line - 1};
    ls_view_step(&view, &view.top, -ls_view_height(&view) / 2);
    return ls_view_show(&view);
}
