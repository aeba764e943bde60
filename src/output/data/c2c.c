/* `c2c report`. */
#include "analysis/c2c/tables.h"
#include "output/data/cells.h"
#include "output/data/data.h"
#include "output/data/fields.h"

enum {
    LINE_DEPTH = 4, /* a line for each offset */
};

enum part {
    TOTALS,
    SHARED,
    LINES,
    OFFSETS,
    PARTS,
};

static const struct ls_column_form forms[] = {
    {"cl_idx", LS_FORM_PLAIN, "index"},
    {"dcacheline", LS_FORM_PLAIN, "address"},
    {"dcacheline_node", LS_FORM_WORDS, "memory_nodes"},
    {"offset_node", LS_FORM_WORDS, "memory_nodes"},
    {"dcacheline_count", LS_FORM_PLAIN, "physical_lines"},
    {"node", LS_FORM_WORDS, "cpu_nodes"},
    {"cl_srcline", LS_FORM_PLAIN, "srcline"},
    {"pid", LS_FORM_ID},
    {"tid", LS_FORM_THREAD, "tid", "thread"},
    {"symbol", LS_FORM_SYMBOL},
    {"mean_rmt", LS_FORM_LATENCY},
    {"mean_lcl", LS_FORM_LATENCY},
    {"mean_rmt_peer", LS_FORM_LATENCY},
    {"mean_lcl_peer", LS_FORM_LATENCY},
    {"mean_load", LS_FORM_LATENCY},
    {},
};

struct view {
    const struct ls_c2c *c2c;
    struct ls_c2c_table tables[PARTS]; /* that of offsets gives only the columns */
    struct ls_data_fields fields[PARTS];
    struct ls_draft draft; /* for the totals */
    struct ls_json json;
};

static void view_free(struct view *view)
{
    for (enum part part = 0; part < PARTS; part++)
        ls_data_fields_free(&view->fields[part]);
    ls_text_free(&view->draft.scratch);
}

static void put_members(const struct ls_data_fields *fields, const struct ls_c2c_table *table,
                        size_t row, struct ls_draft *draft, struct ls_json *json)
{
    LS_FOR_EACH(field, &fields->list)
        ls_json_cell(json, field->key, ls_data_cell(&table->table, row, field, draft));
}

static struct ls_error *put_json_line(const void *context, size_t line, struct ls_draft *draft)
{
    const struct view *view = context;
    struct ls_json json = ls_json_item(&view->json, line, draft);
    ls_json_object(&json, nullptr);
    put_members(&view->fields[LINES], &view->tables[LINES], line, draft, &json);
    struct ls_c2c_table offsets;
    ls_c2c_bare_offset_table(view->c2c, line, &offsets);
    ls_json_array(&json, "offsets");
    for (size_t row = 0; row < offsets.table.row_count; row++) {
        ls_json_object(&json, nullptr);
        put_members(&view->fields[OFFSETS], &offsets, row, draft, &json);
        if (view->c2c->chains) {
            LS_TRY(ls_c2c_call_tree(view->c2c, draft->worker, line, row, &draft->tree));
            ls_json_calls(&json, &draft->tree);
        }
        ls_json_end_object(&json);
    }
    ls_json_end_array(&json);
    ls_json_end_object(&json);
    return nullptr;
}

static struct ls_drafting drafting_of(const struct view *view, ls_put_row_fn *put_line)
{
    const struct ls_c2c *c2c = view->c2c;
    return (struct ls_drafting){c2c->session->threads, c2c->lines.count, LS_ROWS_HEAVY, put_line,
                                view};
}

static void put_details(const struct ls_c2c *c2c, struct ls_json *json)
{
    static const char *const displays[] = {
        [LS_C2C_TOTAL] = "tot",
        [LS_C2C_LOCAL] = "lcl",
        [LS_C2C_REMOTE] = "rmt",
        [LS_C2C_PEER] = "peer",
    };
    ls_json_array(json, "events");
    LS_FOR_EACH(channel, &c2c->session->source->channels)
        ls_json_string(json, nullptr, channel->name);
    ls_json_end_array(json);
    ls_json_string(json, "display", displays[c2c->options.display]);
    ls_json_string(json, "coalesce", c2c->options.coalesce);
    ls_json_unsigned(json, "line_size", LS_BIT(c2c->line_bits));
    LS_AUTO(ls_text_free) struct ls_text reason = {};
    ls_c2c_explain_absence(c2c, &reason);
    ls_json_string(json, "reason", reason.length ? ls_text_string(&reason) : nullptr);
}

static struct ls_error *write_json(struct view *view, struct ls_sink *sink)
{
    struct ls_json *json = &view->json;
    *json = (struct ls_json){&sink->text, LINE_DEPTH};
    ls_json_object(json, nullptr);
    ls_json_unsigned(json, "version", LS_DATA_VERSION);
    put_details(view->c2c, json);
    for (enum part part = TOTALS; part <= SHARED; part++) {
        ls_json_object(json, part == TOTALS ? "totals" : "shared");
        put_members(&view->fields[part], &view->tables[part], 0, &view->draft, json);
        ls_json_end_object(json);
    }
    struct ls_drafting drafting = drafting_of(view, put_json_line);
    if (!view->c2c->options.totals_only)
        LS_TRY(ls_json_write_items(json, "lines", &drafting, sink));
    ls_json_end_object(json);
    return nullptr;
}

/* A row past the table's end gives empty fields. */
static void put_fields(const struct ls_data_fields *fields, const struct ls_c2c_table *table,
                       size_t row, struct ls_draft *draft, struct ls_csv *csv)
{
    LS_FOR_EACH(field, &fields->list) {
        if (row < table->table.row_count)
            ls_csv_cell(csv, ls_data_cell(&table->table, row, field, draft));
        else
            ls_csv_field(csv);
    }
}

static struct ls_error *put_csv_line(const void *context, size_t line, struct ls_draft *draft)
{
    const struct view *view = context;
    struct ls_csv csv = {&draft->text};
    struct ls_c2c_table offsets;
    ls_c2c_bare_offset_table(view->c2c, line, &offsets);
    for (size_t row = 0; row < LS_MAX(offsets.table.row_count, 1); row++) {
        put_fields(&view->fields[LINES], &view->tables[LINES], line, draft, &csv);
        put_fields(&view->fields[OFFSETS], &offsets, row, draft, &csv);
        ls_csv_end_row(&csv);
    }
    return nullptr;
}

static struct ls_error *write_csv(struct view *view, struct ls_sink *sink)
{
    static const char *const prefixes[PARTS] = {"", "shared_", "line_", ""};
    struct ls_csv csv = {&sink->text};
    enum part first = view->c2c->options.totals_only ? TOTALS : LINES;
    for (enum part part = first; part <= first + 1; part++) {
        LS_FOR_EACH(field, &view->fields[part].list) {
            ls_csv_field(&csv);
            ls_text_printf(csv.text, "%s%s", prefixes[part], field->key);
        }
    }
    ls_csv_end_row(&csv);
    struct ls_drafting drafting = drafting_of(view, put_csv_line);
    if (first == LINES)
        return ls_drafts_write(&drafting, sink);
    for (enum part part = TOTALS; part <= SHARED; part++)
        put_fields(&view->fields[part], &view->tables[part], 0, &view->draft, &csv);
    ls_csv_end_row(&csv);
    return nullptr;
}

struct ls_error *ls_c2c_write_data(const struct ls_c2c *c2c, enum ls_syntax syntax,
                                   struct ls_sink *sink)
{
    LS_AUTO(view_free) struct view view = {c2c};
    ls_c2c_totals_table(c2c, &view.tables[TOTALS]);
    ls_c2c_shared_table(c2c, &view.tables[SHARED]);
    ls_c2c_line_table(c2c, &view.tables[LINES]);
    ls_c2c_bare_offset_table(c2c, 0, &view.tables[OFFSETS]);
    for (enum part part = 0; part < PARTS; part++)
        LS_TRY(ls_data_fields_add(&view.fields[part], &view.tables[part].table, forms));
    return (syntax == LS_SYNTAX_JSON ? write_json : write_csv)(&view, sink);
}
