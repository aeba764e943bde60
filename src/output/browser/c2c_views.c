/* The views of a c2c result: its lines, a line's offsets, and the functions that share lines. */
#include "analysis/c2c/functions.h"
#include "analysis/c2c/tables.h"
#include "output/browser/browser.h"
#include "output/browser/text_view.h"
#include "output/browser/view.h"
#include "output/call_graph.h"

#include <inttypes.h>

struct browser {
    struct ls_c2c c2c; /* a shallow copy, in which the detail of nodes changes */
    bool full_symbols;
    struct ls_c2c_table offsets;
    struct ls_c2c_functions functions;
    struct ls_view function_view; /* it has no table until it is first shown */
};

static void browser_free(struct browser *browser)
{
    ls_view_free(&browser->function_view);
    ls_c2c_functions_free(&browser->functions);
}

static const struct ls_c2c_site *site_of(const struct ls_c2c *c2c, size_t line, size_t row)
{
    return ls_hash_at(&c2c->sites, c2c->lines.items[line].rows[row].site);
}

static struct ls_error *put_callers(const struct ls_c2c *c2c, size_t line, size_t row,
                                    struct ls_text *text)
{
    LS_AUTO(ls_call_tree_free) struct ls_call_tree tree = {};
    LS_TRY(ls_c2c_call_tree(c2c, 0, line, row, &tree));
    ls_call_graph_put(&tree, &(struct ls_call_graph_format){}, text);
    return nullptr;
}

static struct ls_error *put_offset_callers(const struct ls_view *view, size_t row,
                                           struct ls_text *text)
{
    const struct browser *browser = view->context;
    return put_callers(&browser->c2c, browser->offsets.line, row, text);
}

static struct ls_error *show_source(struct ls_view *view, size_t row)
{
    const struct browser *browser = view->context;
    if (!(browser->c2c.keys & LS_C2C_BY_IP))
        return ls_fail(LS_ERROR_USAGE, "Source lines need iaddr in --coalesce");
    const struct ls_c2c_site *site = site_of(&browser->c2c, browser->offsets.line, row);
    return ls_show_source(browser->c2c.session->names, site->mapping, site->ip, "");
}

static struct ls_error *enter_offset(struct ls_view *view, size_t row)
{
    return view->put_details ? ls_view_toggle_row(view, row) : show_source(view, row);
}

static struct ls_error *cycle_nodes(struct ls_view *view, size_t)
{
    struct browser *browser = view->context;
    unsigned *detail = &browser->c2c.options.node_detail;
    *detail = *detail < LS_C2C_NODE_CPUS ? *detail + 1 : LS_C2C_NODE_IDS;
    ls_c2c_offset_table(&browser->c2c, browser->offsets.line, true, &browser->offsets);
    size_t column = ls_view_find_column(view, "node");
    view->columns.items[column].widest = 0;
    ls_view_reveal(view, column);
    return nullptr;
}

static struct ls_error *show_offsets(struct browser *browser, size_t line)
{
    static const struct ls_view_key keys[] = {
        {'\n', enter_offset, "Enter", "Unfold the callers, or with none, show the source", true},
        {'a', show_source, "a", "Show the source line; there is no disassembly view", true},
        {'n', cycle_nodes, "n", "Show the nodes, their shares, or their CPUs"},
        {'s', ls_view_toggle_names, "s", "Show long names whole, or cut them"},
        {},
    };
    static const struct ls_view_kind kind = {keys, "D", "a source  Enter callers  n nodes  q back"};
    static const char *const leading[] = {"offset",
                                          "percent_rmt_hitm",
                                          "percent_lcl_hitm",
                                          "percent_rmt_peer",
                                          "percent_lcl_peer",
                                          "percent_stores_l1hit",
                                          "percent_stores_na",
                                          "data",
                                          "symbol",
                                          "cl_srcline",
                                          "tid",
                                          "pid",
                                          "percent_stores_l1miss",
                                          nullptr};
    const struct ls_c2c *c2c = &browser->c2c;
    ls_c2c_offset_table(c2c, line, true, &browser->offsets);
    LS_AUTO(ls_view_free)
    struct ls_view view = {&kind, &browser->offsets.table, browser,
                           .put_details = c2c->chains ? put_offset_callers : nullptr,
                           .full_names = browser->full_symbols};
    ls_text_printf(&view.title, "Cacheline 0x%" PRIx64, c2c->lines.items[line].address);
    LS_TRY(ls_view_init(&view, leading));
    LS_TRY(ls_view_show(&view));
    browser->full_symbols = view.full_names;
    return nullptr;
}

static unsigned function_depth(const struct ls_view *view, size_t row)
{
    const struct browser *browser = view->context;
    return browser->functions.rows.items[row].level;
}

static struct ls_error *open_shared_line(struct ls_view *view, size_t row)
{
    struct browser *browser = view->context;
    const struct ls_c2c_function_row *chosen = &browser->functions.rows.items[row];
    if (chosen->level != LS_C2C_SHARED_LINE)
        return ls_fail(LS_ERROR_USAGE, "Unfold down to a cache line first, with + or E");
    return show_offsets(browser, chosen->line);
}

static struct ls_error *enter_function(struct ls_view *view, size_t row)
{
    return ls_view_can_unfold(view, row) ? ls_view_toggle_row(view, row)
                                         : open_shared_line(view, row);
}

static struct ls_error *show_functions(struct ls_view *lines, size_t)
{
    static const struct ls_view_key keys[] = {
        {'d', open_shared_line, "d", "Show the offsets of this cache line", true},
        {'\n', enter_function, "Enter", "Unfold this function, or show this line's offsets", true},
        {'\t', ls_view_close, "Tab", "Return to the cache lines"},
        {},
    };
    static const struct ls_view_kind kind = {keys, "D", "+ unfold  d offsets  Tab lines"};
    struct browser *browser = lines->context;
    struct ls_view *view = &browser->function_view;
    if (!view->table) {
        LS_TRY(ls_c2c_functions_build(&browser->c2c, &browser->functions));
        *view = (struct ls_view){&kind, &browser->functions.table, browser, function_depth};
        ls_text_printf(&view->title, "Shared Data Functions Table  (%zu entries)",
                       browser->functions.readers);
        LS_TRY(ls_view_init(view, nullptr));
        view->columns.items[view->columns.count - 1].indented = true;
    }
    if (!browser->functions.readers)
        return ls_fail(LS_ERROR_INPUT,
                       "No line has both a reader and a writer whose names are known");
    return ls_view_show(view);
}

static void put_names(const struct ls_c2c *c2c, size_t line, size_t row, struct ls_text *text)
{
    const struct ls_c2c_site *site = site_of(c2c, line, row);
    bool has_code = c2c->keys & LS_C2C_BY_IP;
    const char *names[] = {c2c->lines.items[line].rows[row].data, has_code ? site->symbol : nullptr,
                           has_code ? site->source : nullptr};
    for (size_t i = 0; i < LS_COUNT(names); i++) {
        if (names[i]) {
            ls_text_put(text, "  ");
            ls_text_printable(text, names[i], strlen(names[i]));
        }
    }
}

static void put_line_names(const struct ls_view *view, size_t line, struct ls_text *text)
{
    const struct browser *browser = view->context;
    for (size_t row = 0; row < browser->c2c.lines.items[line].row_count; row++)
        put_names(&browser->c2c, line, row, text);
}

static struct ls_error *put_line_callers(const struct ls_view *view, size_t line,
                                         struct ls_text *text)
{
    const struct browser *browser = view->context;
    for (size_t row = 0; row < browser->c2c.lines.items[line].row_count; row++) {
        ls_text_put(text, "    ");
        put_names(&browser->c2c, line, row, text);
        ls_text_char(text, '\n');
        LS_TRY(put_callers(&browser->c2c, line, row, text));
    }
    return nullptr;
}

static struct ls_error *open_line(struct ls_view *view, size_t row)
{
    return show_offsets(view->context, row);
}

static struct ls_error *enter_line(struct ls_view *view, size_t row)
{
    return view->put_details ? ls_view_toggle_row(view, row) : open_line(view, row);
}

struct ls_error *ls_browse_c2c(const struct ls_c2c *c2c, bool full_symbols)
{
    static const struct ls_view_key keys[] = {
        {'d', open_line, "d", "Show the offsets of this cache line", true},
        {'\n', enter_line, "Enter", "Unfold the callers, or with none, show the offsets", true},
        {'\t', show_functions, "Tab", "Show the functions that share lines"},
        {},
    };
    static const struct ls_view_kind kind = {keys, "D",
                                             "d offsets  Tab functions  / search  < > sort  q quit",
                                             .put_words = put_line_names};
    static const char *const leading[] = {"cl_idx",   "dcacheline", "percent_costly_snoop",
                                          "tot_hitm", "lcl_hitm",   "rmt_hitm",
                                          "tot_peer", "lcl_peer",   "rmt_peer",
                                          "tot_recs", "tot_loads",  "tot_stores",
                                          nullptr};
    LS_AUTO(browser_free) struct browser browser = {*c2c, full_symbols};
    struct ls_c2c_table lines;
    ls_c2c_line_table(c2c, &lines);
    LS_AUTO(ls_view_free)
    struct ls_view view = {&kind, &lines.table, &browser,
                           .put_details = c2c->chains ? put_line_callers : nullptr};
    ls_text_printf(&view.title, "Shared Data Cache Line Table  (%zu entries)", c2c->lines.count);
    LS_TRY(ls_view_init(&view, leading));

    LS_AUTO(ls_terminal_close) SCREEN *screen = nullptr;
    LS_TRY(ls_terminal_open(&screen));
    return ls_view_show(&view);
}
