/* The formats with a line for each access, in time order: CSV and JSON Lines. */
#include "analysis/export/rows.h"
#include "output/csv.h"
#include "output/export/export.h"
#include "output/json.h"
#include "output/time_order.h"

typedef void put_line_fn(const struct ls_rows *rows, size_t row, struct ls_text *text);

struct writer {
    struct ls_rows *rows; /* by worker */
    unsigned threads;
    put_line_fn *put_line;
};

static void put_csv_line(const struct ls_rows *rows, size_t row, struct ls_text *text)
{
    struct ls_csv csv = {text};
    for (size_t i = 0; i < LS_OUT_COLUMNS; i++) {
        const struct ls_export_column *column = &ls_export_columns[i];
        uint64_t cell = ls_rows_cell(rows, i, row);
        if (cell == column->null) {
            ls_csv_field(&csv);
        } else if (column->type == LS_EXPORT_TEXT) {
            const struct ls_interned *name = ls_facets_text(&rows->facets, cell);
            ls_csv_bytes(&csv, name->bytes, name->length);
        } else if (column->type == LS_EXPORT_BOOLEAN) {
            ls_csv_bool(&csv, cell);
        } else if (column->type == LS_EXPORT_INTEGER) {
            ls_csv_signed(&csv, (int64_t)cell);
        } else if (column->type == LS_EXPORT_UNSIGNED) {
            ls_csv_unsigned(&csv, cell);
        } else {
            ls_csv_address(&csv, cell);
        }
    }
    ls_csv_end_row(&csv);
}

static void put_json_line(const struct ls_rows *rows, size_t row, struct ls_text *text)
{
    struct ls_json json = {text};
    ls_json_object(&json, NULL);
    for (size_t i = 0; i < LS_OUT_COLUMNS; i++) {
        const struct ls_export_column *column = &ls_export_columns[i];
        uint64_t cell = ls_rows_cell(rows, i, row);
        if (cell == column->null) {
            ls_json_null(&json, column->name);
        } else if (column->type == LS_EXPORT_TEXT) {
            const struct ls_interned *name = ls_facets_text(&rows->facets, cell);
            ls_json_bytes(&json, column->name, name->bytes, name->length);
        } else if (column->type == LS_EXPORT_BOOLEAN) {
            ls_json_bool(&json, column->name, cell);
        } else if (column->type == LS_EXPORT_INTEGER) {
            ls_json_signed(&json, column->name, (int64_t)cell);
        } else if (column->type == LS_EXPORT_UNSIGNED) {
            ls_json_unsigned(&json, column->name, cell);
        } else {
            ls_json_address(&json, column->name, cell);
        }
    }
    ls_json_end_object(&json);
}

static void format(void *context, unsigned worker, const struct ls_batch *batch,
                   struct ls_passage *passage)
{
    const struct writer *writer = context;
    struct ls_rows *rows = &writer->rows[worker];
    ls_rows_trim(rows);
    passage->text.failed |= !ls_rows_fill(rows, batch);
    for (size_t row = 0; row < batch->count && !passage->text.failed; row++)
        writer->put_line(rows, row, &passage->text);
}

static void free_writer(struct writer *writer)
{
    for (unsigned i = 0; writer->rows && i < writer->threads; i++)
        ls_rows_free(&writer->rows[i]);
    free(writer->rows);
}

static struct ls_error *write_lines(struct ls_session *session,
                                    const struct ls_export_options *options, put_line_fn *put_line,
                                    struct ls_sink *sink)
{
    LS_AUTO(free_writer)
    struct writer writer = {calloc(session->threads, sizeof(*writer.rows)), session->threads,
                            put_line};
    LS_NEED(writer.rows);
    for (unsigned i = 0; i < session->threads; i++)
        ls_facets_init(&writer.rows[i].facets, session, options->host, i);
    struct ls_time_order order = {"Writing rows", LS_ROWS_BATCH_COLUMNS, format, &writer};
    return ls_time_order_write(session, &order, sink);
}

struct ls_error *ls_export_csv(struct ls_session *session, const struct ls_export_options *options,
                               struct ls_sink *sink)
{
    struct ls_csv csv = {&sink->text};
    for (size_t i = 0; i < LS_OUT_COLUMNS; i++)
        ls_csv_string(&csv, ls_export_columns[i].name);
    ls_csv_end_row(&csv);
    return write_lines(session, options, put_csv_line, sink);
}

struct ls_error *ls_export_jsonl(struct ls_session *session,
                                 const struct ls_export_options *options, struct ls_sink *sink)
{
    return write_lines(session, options, put_json_line, sink);
}
