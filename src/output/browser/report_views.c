/* The views of a report: its events, and the rows of each with their call graphs. */
#include "output/browser/browser.h"
#include "output/browser/text_view.h"
#include "output/browser/view.h"
#include "output/call_graph.h"

#include <inttypes.h>

struct browser {
    struct ls_session *session;
    const struct ls_report *report;
    struct ls_view *views; /* for each table */
    size_t shown;
    bool switching; /* the view was closed to show another event's */
};

static void browser_free(struct browser *browser)
{
    for (size_t i = 0; browser->views && i < browser->report->tables.count; i++)
        ls_view_free(&browser->views[i]);
    free(browser->views);
}

static const struct ls_report_table *table_of(const struct ls_view *view)
{
    const struct browser *browser = view->context;
    return &browser->report->tables.items[view - browser->views];
}

static unsigned depth_of(const struct ls_view *view, size_t row)
{
    return ls_report_depth(table_of(view), row);
}

static struct ls_error *put_calls(const struct ls_view *view, size_t row, struct ls_text *text)
{
    const struct ls_report *report = ((const struct browser *)view->context)->report;
    if (report->levels && depth_of(view, row) + 1 < report->levels)
        return nullptr;
    LS_AUTO(ls_call_tree_free) struct ls_call_tree tree = {};
    LS_TRY(ls_report_calls(table_of(view), 0, row, &tree));
    ls_call_graph_put(&tree, &(struct ls_call_graph_format){nullptr, report->symbol_first}, text);
    return nullptr;
}

static bool has_cell(struct ls_view *view, size_t row, const char *key)
{
    size_t column = ls_view_find_column(view, key);
    view->scratch.length = 0;
    return column != LS_VIEW_NONE &&
           view->table->cell(view->table, 0, row, view->columns.items[column].index, &view->scratch)
                   .kind != LS_CELL_EMPTY;
}

static struct ls_error *show_source(struct ls_view *view, size_t row)
{
    const struct browser *browser = view->context;
    bool exact = has_cell(view, row, "srcline");
    if (!exact && !has_cell(view, row, "symbol"))
        return ls_fail(LS_ERROR_USAGE, "No disassembly view; for source, sort by sym or srcline");
    uint32_t mapping;
    uint64_t ip = ls_report_code(table_of(view), row, &mapping);
    return ls_show_source(browser->session->names, mapping, ip,
                          exact ? "" : " (the row's first sample)");
}

static struct ls_error *enter_row(struct ls_view *view, size_t row)
{
    return ls_view_can_unfold(view, row) ? ls_view_toggle_row(view, row) : show_source(view, row);
}

static struct ls_error *zoom_into_file(struct ls_view *view, size_t row)
{
    size_t column = ls_view_find_column(view, "dso");
    if (column == LS_VIEW_NONE)
        return ls_fail(LS_ERROR_USAGE, "Zooming into a file needs dso in --sort");
    return ls_view_zoom(view, row, column);
}

static struct ls_error *zoom_into_thread(struct ls_view *view, size_t row)
{
    static const char *const keys[] = {"tid", "pid", "comm"};
    for (size_t i = 0; i < LS_COUNT(keys); i++)
        if (ls_view_find_column(view, keys[i]) != LS_VIEW_NONE)
            return ls_view_zoom(view, row, ls_view_find_column(view, keys[i]));
    return ls_fail(LS_ERROR_USAGE, "Zooming into a thread needs tid, pid or comm in --sort");
}

static struct ls_error *switch_event(struct ls_view *view, size_t step)
{
    struct browser *browser = view->context;
    if (browser->report->tables.count == 1)
        return ls_fail(LS_ERROR_USAGE, "There is only one event");
    browser->shown = (browser->shown + step) % browser->report->tables.count;
    browser->switching = view->closed = true;
    return nullptr;
}

static struct ls_error *next_event(struct ls_view *view, size_t)
{
    return switch_event(view, 1);
}

static struct ls_error *previous_event(struct ls_view *view, size_t)
{
    const struct browser *browser = view->context;
    return switch_event(view, browser->report->tables.count - 1);
}

static const struct ls_view_key row_keys[] = {
    {'\n', enter_row, "Enter", "Unfold this row, or with nothing under it, show the source", true},
    {'a', show_source, "a", "Show the source line; there is no disassembly view", true},
    {'d', zoom_into_file, "d", "Zoom into this row's shared object, or out", true},
    {'t', zoom_into_thread, "t", "Zoom into this row's thread, or out", true},
    {'\t', next_event, "Tab Shift-Tab", "Show the next or the previous event"},
    {KEY_BTAB, previous_event},
    {},
};

static struct ls_error *prepare_rows(struct browser *browser, size_t index)
{
    static const struct ls_view_kind kind = {row_keys, "DFLPSVikmprs0123456789",
                                             "a source  + unfold  / search  < > sort  q leave",
                                             .real_decimals = 1};
    /* The default columns of a memory report are several screens wide. */
    static const char *const leading[] = {"overhead", "sample",       "mem",
                                          "symbol",   "symbol_daddr", nullptr};
    const struct ls_report *report = browser->report;
    const struct ls_report_table *table = &report->tables.items[index];
    struct ls_view *view = &browser->views[index];
    *view = (struct ls_view){&kind, &table->table, browser, report->levels ? depth_of : nullptr,
                             report->has_calls ? put_calls : nullptr};
    bool by_latency = report->options.mode == LS_REPORT_BY_LATENCY;
    const char *total = by_latency ? "Total weight" : "Event count";
    ls_text_printf(&view->title, "Samples: %" PRIu64 ", %s: %" PRIu64 ", event '%s'",
                   table->samples,
                   table->weight_unit == LS_WEIGHT_NANOSECONDS ? "Total time (ns)" : total,
                   table->total, table->name);
    bool chosen = report->options.keys || report->options.fields || report->levels;
    LS_TRY(ls_view_init(view, by_latency && !chosen ? leading : nullptr));
    for (const struct ls_report_item *item = table->items; item < table->items + table->item_count;
         item++)
        LS_FOR_EACH(column, &view->columns)
            if (item->style == LS_STYLE_BREAKDOWN &&
                column->index - item->first_column < item->column_count)
                column->percent_decimals = 1;
    return nullptr;
}

static struct ls_error *show_rows(struct browser *browser, size_t index)
{
    browser->shown = index;
    do {
        browser->switching = false;
        LS_TRY(ls_view_show(&browser->views[browser->shown]));
    } while (browser->switching);
    return nullptr;
}

static struct ls_cell event_cell(const struct ls_table *table, unsigned, size_t row, size_t column,
                                 struct ls_text *)
{
    const struct ls_report *report = table->data;
    const struct ls_report_table *event = &report->tables.items[row];
    return column ? ls_string_cell(event->name) : ls_count_cell(event->samples);
}

static struct ls_error *open_event(struct ls_view *view, size_t row)
{
    return show_rows(view->context, row);
}

static struct ls_error *show_events(struct browser *browser)
{
    static const struct ls_table_column columns[] = {{"samples", "Samples", nullptr, 1},
                                                     {"event", "Event", nullptr, -1}};
    static const struct ls_view_key keys[] = {
        {'\n', open_event, "Enter Right", "Show this event's rows", true},
        {KEY_RIGHT, open_event, .needs_row = true},
        {},
    };
    static const struct ls_view_kind kind = {keys, .hint = "Enter open  q quit"};
    struct ls_table events = {columns, LS_COUNT(columns), browser->report->tables.count, event_cell,
                              browser->report};
    LS_AUTO(ls_view_free) struct ls_view view = {&kind, &events, browser};
    ls_text_put(&view.title, "Available samples");
    LS_TRY(ls_view_init(&view, nullptr));
    return ls_view_show(&view);
}

struct ls_error *ls_browse_report(struct ls_session *session, const struct ls_report *report)
{
    size_t count = report->tables.count;
    LS_AUTO(browser_free)
    struct browser browser = {session, report, calloc(count, sizeof(struct ls_view))};
    LS_NEED(browser.views);
    for (size_t i = 0; i < count; i++)
        LS_TRY(prepare_rows(&browser, i));

    LS_AUTO(ls_terminal_close) SCREEN *screen = nullptr;
    LS_TRY(ls_terminal_open(&screen));
    return count > 1 ? show_events(&browser) : show_rows(&browser, 0);
}
