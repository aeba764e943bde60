#include "output/report_parts.h"

#include <inttypes.h>

static void put_inert(struct ls_text *text, const char *string)
{
    ls_text_printable(text, string, strlen(string));
}

void ls_report_put_preamble(const struct ls_report_view *view, struct ls_text *text)
{
    if (!view->format->quiet && !view->format->after_header)
        ls_text_put(text, "# To display the perf.data header info, please use "
                          "--header/--header-only options.\n#\n");
    LS_FOR_EACH(key, &view->report->elided) {
        ls_text_printf(text, "# %s: ", key->name);
        put_inert(text, key->value);
        ls_text_char(text, '\n');
    }
    if (!view->format->quiet && view->report->tables.count)
        ls_text_printf(text, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
                       view->report->lost_samples);
}

static void put_totals(const struct ls_report_view *view, struct ls_text *text)
{
    const struct ls_report *report = view->report;
    const struct ls_report_table *table = view->table;
    const char *unit = " KMG";
    double samples = (double)table->samples;
    for (; samples > 1000 && unit[1]; unit++)
        samples /= 1000;
    ls_text_printf(text, "# Samples: %" PRIu64 "%c of event%s '", (uint64_t)samples, *unit,
                   table->leads_group ? "s" : "");
    put_inert(text, table->name);
    ls_text_char(text, '\'');
    if (report->options.filter.time)
        ls_text_printf(text, " (time slices: %s)", report->options.filter.time);

    bool by_latency = report->options.mode == LS_REPORT_BY_LATENCY;
    if (table->weight_unit == LS_WEIGHT_NANOSECONDS)
        ls_text_printf(text,
                       "\n# Total time   : %" PRIu64 " ns\n# Left out     : %" PRIu64
                       " samples with no known access",
                       table->total, report->other_samples);
    else
        ls_text_printf(text, "\n# %s: %" PRIu64,
                       by_latency ? "Total weight " : "Event count (approx.)", table->total);
    if (by_latency && report->sort_order)
        ls_text_printf(text, "\n# Sort order   : %s", report->sort_order);
    ls_text_put(text, "\n#\n");
}

/* A breakdown's title stands on a line of its own, above the names of its classes. */
static void put_upper_title(const struct ls_report_item *item, int width, struct ls_text *text)
{
    int length = (int)strlen(item->title);
    if (item->style != LS_STYLE_BREAKDOWN) {
        ls_text_repeat(text, ' ', item->width);
    } else if (item->column_count == 1) {
        ls_text_printf(text, "%*s", width, item->title);
    } else {
        int left = (width - length) / 2 - 1;
        ls_text_repeat(text, '-', left);
        ls_text_printf(text, " %s ", item->title);
        ls_text_repeat(text, '-', width - left - length - 2);
    }
}

static void put_title(const struct ls_report_table *table, const struct ls_report_item *item,
                      bool upper, struct ls_text *text)
{
    const struct ls_table_column *columns = &table->table.columns[item->first_column];
    if (upper)
        put_upper_title(item, (int)item->column_count * columns->width, text);
    else if (ls_item_is_key(item))
        ls_text_printf(text, "%-*.*s", item->width, item->width, item->title);
    else if (item->style == LS_STYLE_SUMS)
        ls_text_printf(text, "%*s", item->width, item->title);
    else
        for (size_t i = 0; i < item->column_count; i++)
            ls_text_printf(text, "%*s", columns[i].width, columns[i].title);
}

static void put_flat_titles(const struct ls_report_view *view, bool upper, struct ls_text *text)
{
    ls_text_put(text, "# ");
    LS_FOR_EACH_ITEM(item, view->table) {
        if (item != view->table->items)
            ls_report_put_gap(view, text);
        put_title(view->table, item, upper, text);
    }
    ls_text_char(text, '\n');
}

static void put_flat_dots(const struct ls_report_view *view, struct ls_text *text)
{
    ls_text_put(text, "# ");
    LS_FOR_EACH_ITEM(item, view->table) {
        if (item != view->table->items)
            ls_report_put_gap(view, text);
        ls_text_repeat(text, '.', item->width);
    }
    ls_text_put(text, "\n#\n");
}

/* Returns the width of the dots below: that of the titles, or of the widest level. */
static size_t put_level_titles(const struct ls_report_view *view, struct ls_text *text)
{
    size_t start = text->length;
    size_t widest = 0;
    for (unsigned level = 0; level < view->report->levels; level++) {
        ls_text_put(text, level ? " / " : "");
        size_t width = (size_t)level * LS_LEVEL_INDENT;
        const char *joint = "";
        LS_FOR_EACH_ITEM(item, view->table) {
            if (!ls_item_is_key(item) || item->level != level || item->elided)
                continue;
            ls_text_printf(text, "%s%s", joint, item->title + strspn(item->title, " "));
            width += strlen(joint) + item->width;
            joint = "+";
        }
        widest = LS_MAX(widest, width);
    }
    return LS_MAX(widest, text->length - start);
}

static void put_field_titles(const struct ls_report_view *view, bool upper, struct ls_text *text)
{
    ls_text_put(text, "# ");
    ls_text_repeat(text, ' ', ls_report_indent(view));
    LS_FOR_EACH_ITEM(item, view->table) {
        if (ls_item_is_key(item))
            continue;
        put_title(view->table, item, upper, text);
        ls_report_put_gap(view, text);
    }
}

static void put_nested_titles(const struct ls_report_view *view, bool has_upper,
                              struct ls_text *text)
{
    if (has_upper) {
        put_field_titles(view, true, text);
        ls_text_char(text, '\n');
    }
    put_field_titles(view, false, text);
    size_t width = put_level_titles(view, text);

    ls_text_put(text, "\n# ");
    ls_text_repeat(text, '.', ls_report_indent(view));
    const char *joint = "";
    LS_FOR_EACH_ITEM(item, view->table) {
        if (ls_item_is_key(item))
            continue;
        ls_text_put(text, joint);
        ls_text_repeat(text, '.', item->width);
        joint = view->format->separator ? view->format->separator : "..";
    }
    ls_report_put_gap(view, text);
    ls_text_repeat(text, '.', (ptrdiff_t)width);
    ls_text_put(text, "\n#\n");
}

void ls_report_put_heading(const struct ls_report_view *view, struct ls_text *text)
{
    if (view->format->quiet)
        return;
    put_totals(view, text);
    bool has_upper = false;
    LS_FOR_EACH_ITEM(item, view->table)
        has_upper |= item->style == LS_STYLE_BREAKDOWN;
    if (view->report->levels) {
        put_nested_titles(view, has_upper, text);
        return;
    }
    if (has_upper)
        put_flat_titles(view, true, text);
    put_flat_titles(view, false, text);
    if (!view->format->separator)
        put_flat_dots(view, text);
}
