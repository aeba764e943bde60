/*
 * The formats with a line for each access, in time order: CSV and JSON Lines. Neighbouring columns
 * of one facet are a span, whose text is made once for each id of that facet.
 */
#include "analysis/export/rows.h"
#include "output/csv.h"
#include "output/export/export.h"
#include "output/json.h"
#include "output/time_order.h"

enum {
    MAX_KEPT_BYTES = 1 << 24,
};

struct syntax {
    void (*put_lead)(size_t column, struct ls_text *text); /* what stands before a value */
    void (*put_value)(const struct ls_facets *facets, size_t column, uint64_t cell,
                      struct ls_text *text);
    const char *line_end;
};

/* Part of a text. */
struct piece {
    size_t offset;
    size_t length;
};

struct span {
    enum ls_facet facet; /* with none, it is a single column */
    size_t first;
    size_t end;
    struct piece lead;
    struct piece null; /* the lead, and a null after it */
};

struct worker {
    struct ls_rows rows;
    LS_VECTOR(struct piece) pieces[LS_OUT_COLUMNS]; /* by span and id; empty until it is made */
    struct ls_text kept;
};

struct writer {
    const struct syntax *syntax;
    struct worker *workers;
    unsigned threads;
    struct span spans[LS_OUT_COLUMNS];
    size_t span_count;
    struct ls_text leads;
};

static void put_csv_lead(size_t column, struct ls_text *text)
{
    ls_csv_field(&(struct ls_csv){text, .follows_field = column > 0});
}

static void put_csv_value(const struct ls_facets *facets, size_t column, uint64_t cell,
                          struct ls_text *text)
{
    struct ls_csv csv = {text};
    enum ls_export_type type = ls_export_columns[column].type;
    if (cell == ls_export_columns[column].null) {
        ls_csv_field(&csv);
    } else if (type == LS_EXPORT_TEXT) {
        const struct ls_interned *name = ls_facets_text(facets, cell);
        ls_csv_bytes(&csv, name->bytes, name->length);
    } else if (type == LS_EXPORT_BOOLEAN) {
        ls_csv_bool(&csv, cell);
    } else if (type == LS_EXPORT_INTEGER) {
        ls_csv_signed(&csv, (int64_t)cell);
    } else if (type == LS_EXPORT_UNSIGNED) {
        ls_csv_unsigned(&csv, cell);
    } else {
        ls_csv_address(&csv, cell);
    }
}

static void put_json_lead(size_t column, struct ls_text *text)
{
    ls_text_put(text, column ? ", \"" : "{\"");
    ls_text_put(text, ls_export_columns[column].name);
    ls_text_put(text, "\": ");
}

static void put_json_value(const struct ls_facets *facets, size_t column, uint64_t cell,
                           struct ls_text *text)
{
    struct ls_json json = {text};
    enum ls_export_type type = ls_export_columns[column].type;
    if (cell == ls_export_columns[column].null) {
        ls_json_null(&json, nullptr);
    } else if (type == LS_EXPORT_TEXT) {
        const struct ls_interned *name = ls_facets_text(facets, cell);
        ls_json_bytes(&json, nullptr, name->bytes, name->length);
    } else if (type == LS_EXPORT_BOOLEAN) {
        ls_json_bool(&json, nullptr, cell);
    } else if (type == LS_EXPORT_INTEGER) {
        ls_json_signed(&json, nullptr, (int64_t)cell);
    } else if (type == LS_EXPORT_UNSIGNED) {
        ls_json_unsigned(&json, nullptr, cell);
    } else {
        ls_json_address(&json, nullptr, cell);
    }
}

static const struct syntax csv_syntax = {put_csv_lead, put_csv_value, "\n"};
static const struct syntax json_syntax = {put_json_lead, put_json_value, "}\n"};

static bool find_spans(struct writer *writer)
{
    struct ls_text *leads = &writer->leads;
    for (size_t first = 0, end; first < LS_OUT_COLUMNS; first = end) {
        enum ls_facet facet = ls_export_columns[first].facet;
        end = first + 1;
        while (facet != LS_FACET_NONE && end < LS_OUT_COLUMNS &&
               ls_export_columns[end].facet == facet)
            end++;
        size_t start = leads->length;
        writer->syntax->put_lead(first, leads);
        struct piece lead = {start, leads->length - start};
        writer->syntax->put_value(nullptr, first, ls_export_columns[first].null, leads);
        writer->spans[writer->span_count++] =
            (struct span){facet, first, end, lead, {start, leads->length - start}};
    }
    return ls_text_pad(leads);
}

/* Makes the pieces that a batch lacks. False when memory runs out. */
static bool make_pieces(const struct writer *writer, struct worker *own, size_t index, size_t count)
{
    const struct span *span = &writer->spans[index];
    const struct ls_rows *rows = &own->rows;
    while (own->pieces[index].count < rows->facets.keys[span->facet].count)
        if (!LS_PUSH(&own->pieces[index], (struct piece){}))
            return false;
    for (size_t row = 0; row < count; row++) {
        struct piece *piece = &own->pieces[index].items[rows->ids[span->facet][row]];
        if (LS_LIKELY(piece->length)) {
            __builtin_prefetch(own->kept.bytes + piece->offset);
            __builtin_prefetch(own->kept.bytes + piece->offset + LS_TEXT_BLOCK);
            __builtin_prefetch(own->kept.bytes + piece->offset + piece->length + LS_TEXT_BLOCK - 1);
            continue;
        }
        piece->offset = own->kept.length;
        for (size_t column = span->first; column < span->end; column++) {
            writer->syntax->put_lead(column, &own->kept);
            writer->syntax->put_value(&rows->facets, column, ls_rows_cell(rows, column, row),
                                      &own->kept);
        }
        piece->length = own->kept.length - piece->offset;
    }
    return ls_text_pad(&own->kept);
}

static bool prepare(const struct writer *writer, struct worker *own, const struct ls_batch *batch)
{
    if (ls_rows_trim(&own->rows) || own->kept.length > MAX_KEPT_BYTES) {
        own->kept.length = 0;
        for (size_t i = 0; i < writer->span_count; i++)
            own->pieces[i].count = 0;
    }
    if (!ls_rows_fill(&own->rows, batch))
        return false;
    for (size_t i = 0; i < writer->span_count; i++)
        if (writer->spans[i].facet != LS_FACET_NONE && !make_pieces(writer, own, i, batch->count))
            return false;
    return true;
}

static inline void put_piece(const struct ls_text *from, struct piece piece, struct ls_text *text)
{
    ls_text_blocks(text, from->bytes + piece.offset, piece.length);
}

static void put_line(const struct writer *writer, const struct worker *own, size_t row,
                     struct ls_text *text)
{
    const struct ls_rows *rows = &own->rows;
    for (size_t i = 0; i < writer->span_count; i++) {
        const struct span *span = &writer->spans[i];
        if (span->facet != LS_FACET_NONE) {
            put_piece(&own->kept, own->pieces[i].items[rows->ids[span->facet][row]], text);
            continue;
        }
        uint64_t cell = rows->values[span->first][row];
        if (cell == ls_export_columns[span->first].null) {
            put_piece(&writer->leads, span->null, text);
        } else {
            put_piece(&writer->leads, span->lead, text);
            writer->syntax->put_value(&rows->facets, span->first, cell, text);
        }
    }
    ls_text_put(text, writer->syntax->line_end);
}

static void format(void *context, unsigned worker, const struct ls_batch *batch,
                   struct ls_passage *passage)
{
    const struct writer *writer = context;
    struct worker *own = &writer->workers[worker];
    passage->text.failed = passage->text.failed || !prepare(writer, own, batch);
    for (size_t row = 0; row < batch->count && !passage->text.failed; row++)
        put_line(writer, own, row, &passage->text);
}

static void free_writer(struct writer *writer)
{
    for (unsigned i = 0; writer->workers && i < writer->threads; i++) {
        struct worker *own = &writer->workers[i];
        ls_rows_free(&own->rows);
        for (size_t span = 0; span < writer->span_count; span++)
            ls_vector_free(&own->pieces[span]);
        ls_text_free(&own->kept);
    }
    free(writer->workers);
    ls_text_free(&writer->leads);
}

static struct ls_error *write_lines(struct ls_session *session,
                                    const struct ls_export_options *options,
                                    const struct syntax *syntax, struct ls_sink *sink)
{
    LS_AUTO(free_writer)
    struct writer writer = {syntax, calloc(session->threads, sizeof(*writer.workers)),
                            session->threads};
    LS_NEED(writer.workers && find_spans(&writer));
    for (unsigned i = 0; i < session->threads; i++)
        ls_facets_init(&writer.workers[i].rows.facets, session, options->host, i);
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
    return write_lines(session, options, &csv_syntax, sink);
}

struct ls_error *ls_export_jsonl(struct ls_session *session,
                                 const struct ls_export_options *options, struct ls_sink *sink)
{
    return write_lines(session, options, &json_syntax, sink);
}
