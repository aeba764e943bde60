/* `report` and `mem report`. */
#include "output/data/cells.h"
#include "output/data/data.h"
#include "output/data/fields.h"
#include "output/report_parts.h"

enum {
    LINE_DEPTH = 4, /* a line for each row */
};

static const struct ls_column_form forms[] = {
    {"pid", LS_FORM_THREAD, "tid", "thread"},
    {"tgid", LS_FORM_THREAD, "pid", "process"},
    {"sample", LS_FORM_PLAIN, "samples"},
    {"cpu", LS_FORM_ID},
    {"socket", LS_FORM_ID},
    {"time", LS_FORM_SECONDS, "time_ns"},
    {"ipc_null", LS_FORM_OMITTED},
    {"symbol", LS_FORM_SYMBOL},
    {"symoff", LS_FORM_SYMBOL},
    {"symbol_daddr", LS_FORM_SYMBOL},
    {"symbol_iaddr", LS_FORM_SYMBOL},
    {"dcacheline", LS_FORM_SYMBOL},
    {"phys_daddr", LS_FORM_SYMBOL},
    {"symbol_size", LS_FORM_NUMBER},
    {"issue_lat", LS_FORM_NUMBER},
    {"xlat_lat", LS_FORM_NUMBER},
    {"vector_len", LS_FORM_NUMBER},
    {"width", LS_FORM_NUMBER},
    {"weight", LS_FORM_LATENCY},
    {"weight1", LS_FORM_LATENCY},
    {"weight2", LS_FORM_LATENCY},
    {"weight3", LS_FORM_LATENCY},
    {"ins_lat", LS_FORM_LATENCY},
    {"p_stage_cyc", LS_FORM_LATENCY},
    {"retire_lat", LS_FORM_LATENCY},
    {"local_weight", LS_FORM_LATENCY},
    {"local_ins_lat", LS_FORM_LATENCY},
    {"local_p_stage_cyc", LS_FORM_LATENCY},
    {"local_retire_lat", LS_FORM_LATENCY},
    {"mem", LS_FORM_WORDS},
    {"snoop", LS_FORM_WORDS},
    {"tlb", LS_FORM_WORDS},
    {"locked", LS_FORM_WORDS},
    {"blocked", LS_FORM_WORDS},
    {"transaction", LS_FORM_WORDS},
    {"code_page_size", LS_FORM_WORDS},
    {"data_page_size", LS_FORM_WORDS},
    {"simd", LS_FORM_WORDS},
    {"el", LS_FORM_WORDS},
    {"atomic", LS_FORM_WORDS},
    {"misaligned", LS_FORM_WORDS},
    {"direction", LS_FORM_WORDS},
    {},
};

/* One table on its way out. */
struct view {
    const struct ls_report *report;
    const struct ls_report_table *table;
    struct ls_data_fields fields;
    const struct ls_json *json;
    const struct ls_data_field *
        *header;           /* for each column of the CSV; nullptr if the table lacks it */
    struct ls_memos memos; /* for the fields, or for the columns of the CSV */
    /* In a hierarchy: */
    size_t *parents;  /* of each row */
    unsigned *levels; /* of each column: the depth of the rows that have its cells */
};

static void view_free(struct view *view)
{
    ls_data_fields_free(&view->fields);
    free(view->header);
    ls_memos_free(&view->memos);
    free(view->parents);
    free(view->levels);
}

static struct ls_error *view_init(struct view *view)
{
    const struct ls_report_table *table = view->table;
    LS_TRY(ls_data_fields_add(&view->fields, &table->table, forms));
    if (!view->report->levels)
        return nullptr;
    view->parents = calloc(table->table.row_count + 1, sizeof(*view->parents));
    view->levels = calloc(table->table.column_count + 1, sizeof(*view->levels));
    ls_auto_free size_t *latest = calloc(view->report->levels + 1, sizeof(*latest));
    LS_NEED(view->parents && view->levels && latest);
    for (size_t row = 0; row < table->table.row_count; row++) {
        unsigned depth = ls_report_depth(table, row);
        view->parents[row] = latest[depth];
        latest[depth + 1] = row;
    }
    LS_FOR_EACH_ITEM(item, table)
        for (size_t i = 0; i < item->column_count; i++)
            view->levels[item->first_column + i] =
                ls_item_is_key(item) ? item->level : view->report->levels;
    return nullptr;
}

/* A nested row repeats the keys of those above it, so that it can be read alone. */
static struct ls_cell cell_of(const struct view *view, size_t row,
                              const struct ls_data_field *field, struct ls_draft *draft)
{
    while (view->parents && ls_report_depth(view->table, row) > view->levels[field->column])
        row = view->parents[row];
    return ls_data_cell(&view->table->table, row, field, draft);
}

/* In a hierarchy, a key's cell may be another row's, or none. */
static void tie_memo(struct view *view, size_t piece, const struct ls_data_field *field)
{
    if (field && (!view->levels || view->levels[field->column] == view->report->levels))
        ls_memos_tie(&view->memos, piece, field->column);
}

/* One row on its way out. */
struct line {
    const struct view *view;
    size_t row;
    struct ls_draft *draft;
    struct ls_json *json; /* as it stands before the first field */
};

static void put_pieces(struct line line, ls_make_piece_fn *make)
{
    struct ls_pieces pieces = {line.draft->worker, line.row, &line.draft->text, make, &line};
    ls_memos_put(&line.view->memos, &pieces, 0, line.view->memos.piece_count);
}

static void make_json_field(void *context, size_t piece)
{
    const struct line *line = context;
    const struct ls_data_field *field = &line->view->fields.list.items[piece];
    struct ls_json json = *line->json;
    json.follows_value |= piece > 0;
    ls_json_cell(&json, field->key, cell_of(line->view, line->row, field, line->draft));
}

static struct ls_error *put_json_row(const void *context, size_t row, struct ls_draft *draft)
{
    const struct view *view = context;
    const struct ls_report *report = view->report;
    struct ls_json json = ls_json_item(view->json, row, draft);
    ls_report_read_ahead(view->table, row);
    ls_json_object(&json, nullptr);
    unsigned depth = report->levels ? ls_report_depth(view->table, row) : 0;
    if (report->levels)
        ls_json_unsigned(&json, "depth", depth);
    put_pieces((struct line){view, row, draft, &json}, make_json_field);
    json.follows_value |= view->fields.list.count > 0;
    if (report->has_calls && depth + 1 >= report->levels) {
        LS_TRY(ls_report_calls(view->table, draft->worker, row, &draft->tree));
        ls_json_calls(&json, &draft->tree);
    }
    ls_json_end_object(&json);
    return nullptr;
}

static const char *unit_of(const struct view *view)
{
    if (view->report->options.mode == LS_REPORT_BY_PERIOD)
        return "events";
    return view->table->weight_unit == LS_WEIGHT_NANOSECONDS ? "nanoseconds" : "cycles";
}

static void put_columns(const struct view *view, struct ls_json *json)
{
    ls_json_array(json, "columns");
    LS_FOR_EACH(field, &view->fields.list) {
        const struct ls_table_column *column = &view->table->table.columns[field->column];
        const char *title = column->title + strspn(column->title, " ");
        size_t length = strlen(title);
        while (length && title[length - 1] == ' ')
            length--;
        ls_json_object(json, nullptr);
        ls_json_string(json, "key", field->key);
        ls_json_bytes(json, "title", title, length);
        ls_json_string(json, "group", column->group);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static struct ls_error *write_json(const struct ls_report *report, unsigned threads,
                                   struct ls_sink *sink)
{
    struct ls_json json = {&sink->text, LINE_DEPTH};
    ls_json_object(&json, nullptr);
    ls_json_unsigned(&json, "version", LS_DATA_VERSION);
    ls_json_unsigned(&json, "lost_samples", report->lost_samples);
    ls_json_unsigned(&json, "other_samples", report->other_samples);
    ls_json_string(&json, "reason", report->why_empty);
    ls_json_object(&json, "fixed");
    LS_FOR_EACH(elided, &report->elided)
        ls_json_string(&json, elided->name, elided->value);
    ls_json_end_object(&json);
    ls_json_array(&json, "tables");
    LS_FOR_EACH(table, &report->tables) {
        LS_AUTO(view_free) struct view view = {report, table, .json = &json};
        LS_TRY(view_init(&view));
        LS_TRY(ls_memos_init(&view.memos, table, view.fields.list.count, threads));
        for (size_t i = 0; i < view.fields.list.count; i++)
            tie_memo(&view, i, &view.fields.list.items[i]);
        ls_json_object(&json, nullptr);
        ls_json_string(&json, "event", table->name);
        ls_json_unsigned(&json, "samples", table->samples);
        ls_json_unsigned(&json, "total", table->total);
        ls_json_string(&json, "unit", unit_of(&view));
        put_columns(&view, &json);
        struct ls_drafting drafting = {threads, table->table.row_count,
                                       report->has_calls ? LS_ROWS_HEAVY_FIRST : LS_ROWS_LIGHT,
                                       put_json_row, &view};
        LS_TRY(ls_json_write_items(&json, "rows", &drafting, sink));
        ls_json_end_object(&json);
    }
    ls_json_end_array(&json);
    ls_json_end_object(&json);
    return nullptr;
}

static void make_csv_field(void *context, size_t piece)
{
    const struct line *line = context;
    const struct ls_data_field *field = line->view->header[piece];
    struct ls_csv csv = {&line->draft->text, .follows_field = true};
    if (field)
        ls_csv_cell(&csv, cell_of(line->view, line->row, field, line->draft));
    else
        ls_csv_field(&csv);
}

static struct ls_error *put_csv_row(const void *context, size_t row, struct ls_draft *draft)
{
    const struct view *view = context;
    struct ls_csv csv = {&draft->text};
    ls_report_read_ahead(view->table, row);
    ls_csv_string(&csv, view->table->name);
    if (view->report->levels)
        ls_csv_unsigned(&csv, ls_report_depth(view->table, row));
    put_pieces((struct line){view, row, draft}, make_csv_field);
    ls_csv_end_row(&csv);
    return nullptr;
}

/* Tables can differ in their columns, so the header has those of all. */
static struct ls_error *write_csv(const struct ls_report *report, unsigned threads,
                                  struct ls_sink *sink)
{
    LS_AUTO(ls_data_fields_free) struct ls_data_fields all = {};
    LS_FOR_EACH(table, &report->tables)
        LS_TRY(ls_data_fields_add(&all, &table->table, forms));
    struct ls_csv csv = {&sink->text};
    ls_csv_string(&csv, "event");
    if (report->levels)
        ls_csv_string(&csv, "depth");
    LS_FOR_EACH(field, &all.list)
        ls_csv_string(&csv, field->key);
    ls_csv_end_row(&csv);

    LS_FOR_EACH(table, &report->tables) {
        LS_AUTO(view_free) struct view view = {report, table};
        LS_TRY(view_init(&view));
        LS_TRY(ls_memos_init(&view.memos, table, all.list.count, threads));
        view.header = calloc(all.list.count + 1, sizeof(const struct ls_data_field *));
        LS_NEED(view.header);
        for (size_t i = 0; i < all.list.count; i++) {
            view.header[i] = ls_data_fields_find(&view.fields, all.list.items[i].key);
            tie_memo(&view, i, view.header[i]);
        }
        LS_TRY(ls_drafts_write(&(struct ls_drafting){threads, table->table.row_count, LS_ROWS_LIGHT,
                                                     put_csv_row, &view},
                               sink));
    }
    return nullptr;
}

struct ls_error *ls_report_write_data(const struct ls_report *report, unsigned threads,
                                      enum ls_syntax syntax, struct ls_sink *sink)
{
    return (syntax == LS_SYNTAX_JSON ? write_json : write_csv)(report, threads, sink);
}
