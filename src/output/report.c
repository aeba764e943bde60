#include "output/call_graph.h"
#include "output/drafts.h"
#include "output/report_parts.h"

enum {
    NOTE_MARGIN = 4,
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

static struct ls_error *put_entry(const void *context, size_t row, struct ls_draft *draft)
{
    const struct ls_report_view *view = context;
    const struct ls_report *report = view->report;
    ls_report_put_row(view, draft->worker, row, &draft->scratch, &draft->text);
    unsigned depth = report->levels ? ls_report_depth(view->table, row) : 0;
    if (depth + 1 < report->levels) {
        note_light_children(view, row, depth, &draft->text);
    } else if (report->has_calls) {
        LS_TRY(ls_report_calls(view->table, draft->worker, row, &draft->tree));
        struct ls_call_graph_format format = {view->format->separator, report->symbol_first,
                                              view->colour};
        ls_call_graph_put(&draft->tree, &format, &draft->text);
    }
    return nullptr;
}

struct ls_error *ls_report_write(const struct ls_report *report,
                                 const struct ls_report_format *format, struct ls_sink *sink)
{
    struct ls_report_view view = {report, format, .colour = sink->colour && !format->separator};
    ls_report_put_preamble(&view, &sink->text);
    LS_FOR_EACH(table, &report->tables) {
        LS_AUTO(ls_report_layout_free) struct ls_report_layout layout = {};
        view.table = table;
        view.layout = &layout;
        LS_TRY(ls_report_lay_out(&view, &layout));
        ls_report_put_heading(&view, &sink->text);
        struct ls_drafting drafting = {format->threads, table->table.row_count,
                                       report->has_calls ? LS_ROWS_HEAVY_FIRST : LS_ROWS_LIGHT,
                                       put_entry, &view};
        LS_FOR_EACH_ITEM(item, table)
            drafting.row_bytes += report->levels ? 0 : item->width;
        LS_TRY(ls_drafts_write(&drafting, sink));
        ls_text_put(&sink->text, "\n\n");
    }
    return ls_sink_drain(sink);
}
