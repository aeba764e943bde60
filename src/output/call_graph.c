#include "output/call_graph.h"

#include "output/colour.h"

enum {
    MARGIN = 12,
    TRUNK_INDENT = 3,
    LEVEL_WIDTH = 11,
    FLAT_VALUE_INDENT = 11,
    FLAT_FRAME_INDENT = 16,
    LABEL_LIMIT = 1023, /* perf cuts a label here */
};

struct printer {
    const struct ls_call_tree *tree;
    struct ls_text *text;
    bool colour;
    /*
     * What a line begins with: the margin, then a column for each level of the tree, which holds
     * '|' while more branches of that level follow.
     */
    struct ls_text prefix;
};

static void put_label(const struct printer *printer, size_t index)
{
    const char *label = printer->tree->labels.items[index];
    ls_text_printable(printer->text, label, strnlen(label, LABEL_LIMIT));
}

static void put_value(const struct printer *printer, struct ls_call_weight weight, uint64_t whole)
{
    enum ls_call_value value = printer->tree->options->value;
    if (value != LS_CALLS_PERCENT) {
        ls_text_unsigned(printer->text, value == LS_CALLS_COUNT ? weight.count : weight.period, 0,
                         ' ');
        return;
    }
    size_t start = printer->text->length;
    double percent = whole ? (double)weight.period * 100.0 / (double)whole : 0.0;
    ls_text_printf(printer->text, "%.2f%%", percent);
    if (printer->colour)
        ls_colour_since(printer->text, start, ls_percent_colour(percent));
}

/* How many of `count` branches, chains or trunk frames the print limit lets through. */
static size_t within_limit(const struct printer *printer, size_t count)
{
    uint32_t limit = printer->tree->options->print_limit;
    return limit ? LS_MIN(limit, count) : count;
}

static void put_prefix(const struct printer *printer)
{
    ls_text_bytes(printer->text, printer->prefix.bytes, printer->prefix.length);
}

static void put_column(struct ls_text *text, char line)
{
    ls_text_char(text, line);
    ls_text_repeat(text, ' ', LEVEL_WIDTH - 1);
}

static void put_fork(const struct printer *printer, char line, struct ls_call_weight weight,
                     uint64_t whole)
{
    put_prefix(printer);
    ls_text_char(printer->text, line);
    ls_text_put(printer->text, "--");
    put_value(printer, weight, whole);
    ls_text_put(printer->text, "--");
}

static void put_branches(struct printer *printer, const struct ls_call_node *parent,
                         uint64_t whole);

static void put_branch(struct printer *printer, const struct ls_call_node *node, char line,
                       uint64_t whole)
{
    put_prefix(printer);
    put_column(printer->text, '|');
    ls_text_char(printer->text, '\n');
    put_fork(printer, line, node->total, whole);

    size_t outer = printer->prefix.length;
    put_column(&printer->prefix, line);
    for (size_t i = 0; i < node->label_count; i++) {
        if (i)
            put_prefix(printer);
        put_label(printer, node->first_label + i);
        ls_text_char(printer->text, '\n');
    }
    bool fractal = printer->tree->options->style == LS_CALLS_FRACTAL;
    put_branches(printer, node, fractal ? node->total.period - node->self.period : whole);
    printer->prefix.length = outer;
}

static void put_branches(struct printer *printer, const struct ls_call_node *parent, uint64_t whole)
{
    const struct ls_call_options *options = printer->tree->options;
    bool fractal = options->style == LS_CALLS_FRACTAL;
    struct ls_call_weight rest = {whole, parent->total.count - parent->self.count};
    for (size_t i = 0; i < within_limit(printer, parent->child_count); i++) {
        const struct ls_call_node *child = &printer->tree->nodes.items[parent->first_child + i];
        rest.period -= child->total.period;
        rest.count -= child->total.count;
        bool more = i + 1 < parent->child_count || (fractal && rest.period);
        put_branch(printer, child, more ? '|' : ' ', whole);
    }
    if (fractal && rest.period && rest.period != whole &&
        (rest.count || options->value != LS_CALLS_COUNT)) {
        put_fork(printer, ' ', rest, whole);
        ls_text_put(printer->text, "[...]\n");
    }
}

/* The frames that every chain of the row begins with. They need no value. */
static void put_trunk(struct printer *printer, const struct ls_call_node *trunk, size_t skipped)
{
    for (size_t i = 0; i < within_limit(printer, trunk->label_count - skipped); i++) {
        put_prefix(printer);
        if (!i) {
            ls_text_put(printer->text, "|\n");
            put_prefix(printer);
            ls_text_repeat(printer->text, '-', TRUNK_INDENT);
            ls_text_repeat(&printer->prefix, ' ', TRUNK_INDENT);
        }
        put_label(printer, trunk->first_label + skipped + i);
        ls_text_char(printer->text, '\n');
    }
}

static void put_graph(struct printer *printer, const struct ls_call_graph_format *format)
{
    const struct ls_call_tree *tree = printer->tree;
    size_t start = printer->text->length;
    ls_text_repeat(&printer->prefix, ' ', MARGIN);

    const struct ls_call_node *top = &tree->nodes.items[0];
    if (top->child_count == 1 &&
        tree->nodes.items[top->first_child].total.period == tree->row_period) {
        top = &tree->nodes.items[top->first_child];
        put_trunk(printer, top, format->row_names_symbol);
    }
    bool fractal = tree->options->style == LS_CALLS_FRACTAL;
    put_branches(printer, top, fractal ? tree->row_period : tree->report_period);
    if (printer->text->length != start)
        ls_text_char(printer->text, '\n');
}

/* The frames from the root down to the end of `node`. */
static void put_chain(const struct printer *printer, const struct ls_call_node *node,
                      const char *separator, int indent)
{
    if (node->parent)
        put_chain(printer, &printer->tree->nodes.items[node->parent], separator, indent);
    for (size_t i = 0; i < node->label_count; i++) {
        if (i || node->parent)
            ls_text_put(printer->text, separator);
        ls_text_repeat(printer->text, ' ', indent);
        put_label(printer, node->first_label + i);
    }
}

static void put_flat(const struct printer *printer, const struct ls_call_node *end)
{
    ls_text_repeat(printer->text, ' ', FLAT_VALUE_INDENT);
    put_value(printer, end->total, printer->tree->report_period);
    ls_text_char(printer->text, '\n');
    put_chain(printer, end, "\n", FLAT_FRAME_INDENT);
    ls_text_put(printer->text, "\n\n");
}

static void put_folded(const struct printer *printer, const struct ls_call_node *end,
                       const char *separator)
{
    put_value(printer, end->self, printer->tree->report_period);
    ls_text_char(printer->text, ' ');
    put_chain(printer, end, separator ? separator : ";", 0);
    ls_text_char(printer->text, '\n');
}

void ls_call_graph_put(const struct ls_call_tree *tree, const struct ls_call_graph_format *format,
                       struct ls_text *text)
{
    if (!tree->nodes.items[0].child_count)
        return;
    enum ls_call_style style = tree->options->style;
    struct printer printer = {tree, text, format->colour && style != LS_CALLS_FOLDED};
    if (style == LS_CALLS_GRAPH || style == LS_CALLS_FRACTAL)
        put_graph(&printer, format);
    for (size_t i = 0; i < within_limit(&printer, tree->ends.count); i++) {
        const struct ls_call_node *end = &tree->nodes.items[tree->ends.items[i]];
        if (style == LS_CALLS_FLAT)
            put_flat(&printer, end);
        else
            put_folded(&printer, end, format->separator);
    }
    text->failed |= printer.prefix.failed;
    ls_text_free(&printer.prefix);
}
