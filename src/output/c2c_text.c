#include "output/c2c_text.h"

#include "analysis/c2c/tables.h"
#include "output/c2c_columns.h"
#include "output/call_graph.h"

#include <inttypes.h>

#define BANNER_RULE "=================================================\n"
#define BANNER(title) BANNER_RULE title "\n" BANNER_RULE
#define LINE_RULE "  ----------------------------------------------------------------------\n"
#define LABEL "  %-34s: "

/* The column in which the heading of each offset table has its line's number. */
static const struct ls_table_column number_column = {.title = "Num", .width = 5};

struct writing {
    const struct ls_c2c *c2c;
    bool full_symbols;
    struct ls_sink *sink;
    struct ls_c2c_table lines;
};

static void put_totals(const struct ls_table *table, struct ls_text *text)
{
    for (size_t i = 0; i < table->column_count; i++) {
        struct ls_cell cell = table->cell(table, 0, 0, i, nullptr);
        ls_text_printf(text, LABEL, table->columns[i].title);
        if (cell.kind == LS_CELL_PERCENT)
            ls_text_printf(text, "%10.1f%%\n", cell.real);
        else
            ls_text_printf(text, "%10" PRIu64 "\n", cell.count);
    }
}

static void put_details(const struct ls_c2c *c2c, struct ls_text *text)
{
    static const char *const orders[] = {
        [LS_C2C_TOTAL] = "Total HITMs",
        [LS_C2C_LOCAL] = "Local HITMs",
        [LS_C2C_REMOTE] = "Remote HITMs",
        [LS_C2C_PEER] = "Peer Snoop",
    };
    const char *label = "Events";
    LS_FOR_EACH(channel, &c2c->session->source->channels) {
        ls_text_printf(text, LABEL, label);
        ls_text_printable(text, channel->name, strlen(channel->name));
        ls_text_char(text, '\n');
        label = "";
    }
    ls_text_printf(text, LABEL "%s\n", "Cachelines sort on", orders[c2c->options.display]);
    ls_text_printf(text, LABEL "offset,%s\n", "Cacheline data grouping", c2c->options.coalesce);
}

static void put_summary(const struct ls_c2c *c2c, struct ls_text *text)
{
    struct ls_c2c_table totals;
    ls_text_put(text, BANNER("            Trace Event Information              "));
    ls_c2c_totals_table(c2c, &totals);
    put_totals(&totals.table, text);

    ls_text_put(text, "\n" BANNER("    Global Shared Cache Line Event Information   "));
    ls_c2c_shared_table(c2c, &totals);
    put_totals(&totals.table, text);

    ls_text_put(text, "\n" BANNER("                 c2c details                     "));
    put_details(c2c, text);
}

static struct ls_error *put_line_row(const void *context, size_t line, struct ls_draft *own)
{
    const struct writing *writing = context;
    ls_c2c_put_row(&writing->lines.table, line, writing->sink->colour, own);
    ls_text_char(&own->text, '\n');
    return nullptr;
}

static size_t cell_length(const struct ls_table *table, unsigned worker, size_t row, size_t column,
                          struct ls_text *scratch)
{
    scratch->length = 0;
    return table->cell(table, worker, row, column, scratch).text.length;
}

/* perf's last column has no fixed width, so the names line up after the line's widest cell. */
static void put_data(const struct ls_table *table, unsigned worker, size_t row, size_t widest,
                     struct ls_draft *own)
{
    size_t column = table->column_count - 1;
    struct ls_cell name = table->cell(table, worker, row, column, &own->scratch);
    if (name.kind == LS_CELL_EMPTY)
        return;
    size_t length = cell_length(table, worker, row, column - 1, &own->scratch);
    ls_text_repeat(&own->text, ' ', (ptrdiff_t)(widest - length));
    ls_text_put(&own->text, LS_C2C_REMARK);
    ls_text_printable(&own->text, name.text.bytes, name.text.length);
}

static struct ls_error *put_offsets(const void *context, size_t line, struct ls_draft *own)
{
    const struct writing *writing = context;
    unsigned worker = own->worker;
    bool colour = writing->sink->colour;
    struct ls_c2c_table offsets;
    ls_c2c_offset_table(writing->c2c, line, writing->full_symbols, &offsets);
    bool has_data = writing->c2c->has_data_names;
    struct ls_table perfs = offsets.table;
    perfs.column_count -= has_data;
    size_t widest = 0;
    for (size_t row = 0; has_data && row < perfs.row_count; row++) {
        size_t length = cell_length(&perfs, worker, row, perfs.column_count - 1, &own->scratch);
        widest = LS_MAX(widest, length);
    }
    if (line)
        ls_text_char(&own->text, '\n');
    else
        ls_c2c_put_headings(&perfs, &number_column,
                            has_data ? offsets.columns[perfs.column_count].title : nullptr,
                            &own->text);

    ls_text_put(&own->text, LINE_RULE);
    LS_TRY(put_line_row(writing, line, own));
    ls_text_put(&own->text, LINE_RULE);

    for (size_t row = 0; row < offsets.table.row_count; row++) {
        ls_text_repeat(&own->text, ' ', 2 + number_column.width);
        ls_c2c_put_row(&perfs, row, colour, own);
        if (has_data)
            put_data(&offsets.table, worker, row, widest, own);
        ls_text_char(&own->text, '\n');
        if (writing->c2c->chains) {
            LS_TRY(ls_c2c_call_tree(writing->c2c, worker, line, row, &own->tree));
            ls_call_graph_put(&own->tree, &(struct ls_call_graph_format){.colour = colour},
                              &own->text);
        }
    }
    return nullptr;
}

static struct ls_error *write_lines(const struct writing *writing, ls_put_row_fn *put_line)
{
    const struct ls_c2c *c2c = writing->c2c;
    return ls_drafts_write(&(struct ls_drafting){c2c->session->threads, c2c->lines.count,
                                                 LS_ROWS_HEAVY, put_line, writing},
                           writing->sink);
}

static struct ls_error *write_tables(struct writing *writing)
{
    struct ls_text *text = &writing->sink->text;
    ls_text_put(text, "\n" BANNER("           Shared Data Cache Line Table          ") "#\n");
    ls_c2c_line_table(writing->c2c, &writing->lines);
    ls_c2c_put_headings(&writing->lines.table, nullptr, nullptr, text);
    LS_TRY(write_lines(writing, put_line_row));

    ls_text_put(text, "\n" BANNER("      Shared Cache Line Distribution Pareto      ") "#\n");
    ls_c2c_heading_table(writing->c2c, &writing->lines);
    return write_lines(writing, put_offsets);
}

struct ls_error *ls_c2c_write_text(const struct ls_c2c *c2c, bool full_symbols,
                                   struct ls_sink *sink)
{
    put_summary(c2c, &sink->text);
    if (c2c->options.totals_only)
        return nullptr;
    return write_tables(&(struct writing){c2c, full_symbols, sink});
}
