/* Formats blocks of rows on all threads, and writes them in order. */
#include "base/pool.h"
#include "output/call_graph.h"
#include "output/report_parts.h"

enum {
    BLOCK_ROWS = 1024,
    GRAPH_ROWS = 256, /* the first rows have the large call graphs, and are a block each */
    NOTE_MARGIN = 4,
};

struct page {
    struct ls_text text;
    struct ls_text scratch;
    struct ls_call_tree tree;
};

struct writer {
    struct ls_report_view view;
    struct ls_sink *sink;
    struct page *pages; /* for each worker */
};

/* Under a row of a hierarchy that has lost all its children to the percent limit. */
static void note_light_children(const struct ls_report_view *view, size_t row, unsigned depth,
                                struct ls_text *text)
{
    const struct ls_report_table *table = view->table;
    if (row + 1 < table->table.row_count && ls_report_depth(table, row + 1) > depth)
        return;
    int indent = NOTE_MARGIN - 2;
    LS_FOR_EACH_ITEM(item, table)
        indent += ls_item_is_key(item) ? 0 : item->width + 2;
    if (!view->format->separator)
        indent += ls_report_indent(view) + ((int)depth + 1) * LS_LEVEL_INDENT;
    ls_text_printf(text, "%*sno entry >= %.2f%%\n", indent, "",
                   view->report->options.percent_limit);
}

static struct ls_error *put_entry(const struct ls_report_view *view, unsigned worker, size_t row,
                                  struct page *page)
{
    const struct ls_report *report = view->report;
    ls_report_put_row(view, worker, row, &page->scratch, &page->text);
    unsigned depth = report->levels ? ls_report_depth(view->table, row) : 0;
    if (depth + 1 < report->levels) {
        note_light_children(view, row, depth, &page->text);
    } else if (report->has_calls) {
        LS_TRY(ls_report_calls(view->table, worker, row, &page->tree));
        struct ls_call_graph_format format = {view->format->separator, report->symbol_first};
        ls_call_graph_put(&page->tree, &format, &page->text);
    }
    LS_NEED(!page->scratch.failed);
    return NULL;
}

static size_t first_row(const struct writer *writer, size_t block)
{
    size_t single = writer->view.report->has_calls ? LS_MIN(block, GRAPH_ROWS) : 0;
    return LS_MIN(single + (block - single) * BLOCK_ROWS, writer->view.table->table.row_count);
}

static struct ls_error *format_block(void *context, unsigned worker, size_t block)
{
    const struct writer *writer = context;
    size_t end = first_row(writer, block + 1);
    /* Pages stand side by side, so a local copy keeps workers off each other's cache lines. */
    struct page page = writer->pages[worker];
    page.text.length = 0;
    struct ls_error *error = NULL;
    for (size_t row = first_row(writer, block); row < end && !error; row++)
        error = put_entry(&writer->view, worker, row, &page);
    writer->pages[worker] = page;
    return error;
}

static struct ls_error *write_block(void *context, unsigned worker, size_t block)
{
    (void)block;
    const struct writer *writer = context;
    return ls_sink_write(writer->sink, &writer->pages[worker].text);
}

static void writer_free(struct writer *writer)
{
    for (unsigned i = 0; writer->pages && i < writer->view.format->threads; i++) {
        ls_text_free(&writer->pages[i].text);
        ls_text_free(&writer->pages[i].scratch);
        ls_call_tree_free(&writer->pages[i].tree);
    }
    free(writer->pages);
}

struct ls_error *ls_report_write(const struct ls_report *report,
                                 const struct ls_report_format *format, struct ls_sink *sink)
{
    LS_AUTO(writer_free)
    struct writer writer = {{report, format}, sink, calloc(format->threads, sizeof(struct page))};
    LS_NEED(writer.pages);
    ls_report_put_preamble(&writer.view, &sink->text);
    LS_FOR_EACH(table, &report->tables) {
        writer.view.table = table;
        ls_report_put_heading(&writer.view, &sink->text);
        size_t blocks = 0;
        while (first_row(&writer, blocks) < table->table.row_count)
            blocks++;
        LS_TRY(ls_parallel_ordered(format->threads, blocks, format_block, write_block, &writer));
        ls_text_put(&sink->text, "\n\n");
    }
    return ls_sink_drain(sink);
}
