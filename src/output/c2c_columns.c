#include "output/c2c_columns.h"

#include "output/colour.h"

#define GAP "  "

static void put_right(struct ls_text *text, const char *string, int width)
{
    ls_text_repeat(text, ' ', abs(width) - (ptrdiff_t)strlen(string));
    ls_text_put(text, string);
}

/* How many columns from `first` on stand under one ruled heading. Each total has its own. */
static size_t span_of(const struct ls_table *table, size_t first)
{
    const char *group = table->columns[first].group;
    size_t end = first + 1;
    if (group && strcmp(group, "Total") != 0)
        while (end < table->column_count && table->columns[end].group &&
               !strcmp(table->columns[end].group, group))
            end++;
    return end - first;
}

static void put_ruled(struct ls_text *text, const char *group, ptrdiff_t width)
{
    /* In perf, these have the odd dash on their left, and the others on their right. */
    static const char *const leaning[] = {"Cacheline", "Stores", "Store Refs"};
    ptrdiff_t dashes = width - (ptrdiff_t)strlen(group) - 2;
    ptrdiff_t left = dashes / 2;
    for (size_t i = 0; i < LS_COUNT(leaning); i++)
        if (!strcmp(group, leaning[i]))
            left = dashes - dashes / 2;
    ls_text_repeat(text, '-', left);
    ls_text_printf(text, " %s ", group);
    ls_text_repeat(text, '-', dashes - left);
}

static void put_groups(const struct ls_table *table, struct ls_text *text)
{
    for (size_t i = 0, span; i < table->column_count; i += span) {
        const struct ls_table_column *column = &table->columns[i];
        span = span_of(table, i);
        int width = abs(column->width);
        for (size_t next = 1; next < span; next++)
            width += (int)strlen(GAP) + abs(column[next].width);

        ls_text_put(text, i ? GAP : "");
        if (span > 1)
            put_ruled(text, column->group, width);
        else
            put_right(text, column->group ? column->group : "", width);
    }
}

static void put_titles(const struct ls_table *table, struct ls_text *text)
{
    for (size_t i = 0; i < table->column_count; i++) {
        ls_text_put(text, i ? GAP : "");
        put_right(text, table->columns[i].title, table->columns[i].width);
    }
}

static void put_dots(const struct ls_table *table, struct ls_text *text)
{
    for (size_t i = 0; i < table->column_count; i++) {
        ls_text_put(text, i ? GAP : "");
        ls_text_repeat(text, '.', abs(table->columns[i].width));
    }
}

void ls_c2c_put_headings(const struct ls_table *table, const struct ls_table_column *indent,
                         const char *remark, struct ls_text *text)
{
    static void (*const lines[])(const struct ls_table *, struct ls_text *) = {
        put_groups,
        put_titles,
        put_dots,
    };
    for (size_t i = 0; i < LS_COUNT(lines); i++) {
        ls_text_put(text, "# ");
        if (indent) {
            lines[i](&(struct ls_table){indent, 1}, text);
            ls_text_put(text, GAP);
        }
        lines[i](table, text);
        if (remark && lines[i] == put_titles)
            ls_text_printf(text, LS_C2C_REMARK "%s", remark);
        ls_text_char(text, '\n');
    }
    ls_text_put(text, "#\n");
}

static void put_cell(const struct ls_cell *cell, int width, bool last, struct ls_text *text)
{
    size_t start = text->length;
    switch (cell->kind) {
    case LS_CELL_EMPTY:
        break;
    case LS_CELL_COUNT:
        ls_text_unsigned(text, cell->count, width, ' ');
        return;
    case LS_CELL_INTEGER:
        ls_text_signed(text, cell->integer, width, ' ');
        return;
    case LS_CELL_ADDRESS:
        ls_text_put(text, "0x");
        ls_text_hex(text, cell->count, 0, ' ');
        break;
    case LS_CELL_REAL:
        ls_text_fixed(text, cell->real, width, 0);
        return;
    case LS_CELL_PERCENT:
        ls_text_fixed(text, cell->real, width - 1, 2);
        ls_text_char(text, '%');
        return;
    case LS_CELL_TEXT: {
        size_t most = width < 0 && !last ? (size_t)-width : SIZE_MAX;
        ls_text_printable(text, cell->text.bytes, LS_MIN(cell->text.length, most));
        break;
    }
    }
    if (width > 0 || !last)
        ls_text_align(text, start, width);
}

void ls_c2c_put_row(const struct ls_table *table, size_t row, bool colour, struct ls_draft *draft)
{
    struct ls_text *text = &draft->text;
    for (size_t i = 0; i < table->column_count; i++) {
        draft->scratch.length = 0;
        struct ls_cell cell = table->cell(table, draft->worker, row, i, &draft->scratch);
        ls_text_put(text, GAP);
        size_t start = text->length;
        put_cell(&cell, table->columns[i].width, i + 1 == table->column_count, text);
        if (colour && cell.kind == LS_CELL_PERCENT)
            ls_colour_since(text, start, ls_percent_colour(cell.real));
    }
}
