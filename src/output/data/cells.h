/* Typed cells in JSON and CSV, and the tables of the analyses without perf's decoration. */
#pragma once

#include "analysis/call_tree.h"
#include "analysis/table.h"
#include "output/csv.h"
#include "output/drafts.h"
#include "output/json.h"

/* What a column's cells hold besides their value. */
enum ls_form {
    LS_FORM_PLAIN,
    LS_FORM_OMITTED,
    LS_FORM_SYMBOL,  /* "[.] name", or "[k] 0x0000..." for want of one */
    LS_FORM_THREAD,  /* "    123:name", which gives this field and the next */
    LS_FORM_COMM,    /* the name of such a thread */
    LS_FORM_WORDS,   /* ours or perf's, padded, and "N/A" if not measured */
    LS_FORM_NUMBER,  /* digits, or words if not measured */
    LS_FORM_SECONDS, /* with a fraction; the field is in nanoseconds */
    LS_FORM_LATENCY, /* 0 if not measured */
    LS_FORM_ID,      /* negative if not known */
};

/* A list of these ends with a row of zeros. Columns that it does not name are plain. */
struct ls_column_form {
    const char *column;
    enum ls_form form;
    const char *key;      /* if not the column's */
    const char *comm_key; /* for a thread */
};

struct ls_data_field {
    const char *key;
    size_t column;
    enum ls_form form;
};

struct ls_data_fields {
    LS_VECTOR(struct ls_data_field) list;
};

/* Adds a field or two for each column whose key is new. */
LS_MUST_USE struct ls_error *ls_data_fields_add(struct ls_data_fields *fields,
                                                const struct ls_table *table,
                                                const struct ls_column_form *forms);
/* NULL if there is none. */
const struct ls_data_field *ls_data_fields_find(const struct ls_data_fields *fields,
                                                const char *key);
void ls_data_fields_free(struct ls_data_fields *fields);
/* The cell lasts until the draft's scratch text is used again. */
struct ls_cell ls_data_cell(const struct ls_table *table, size_t row,
                            const struct ls_data_field *field, struct ls_draft *draft);

/* NULL gives an empty cell. */
static inline struct ls_cell ls_string_cell(const char *string)
{
    return string ? (struct ls_cell){LS_CELL_TEXT, .text = {string, strlen(string)}}
                  : (struct ls_cell){LS_CELL_EMPTY};
}

static inline struct ls_cell ls_count_cell(uint64_t count)
{
    return (struct ls_cell){LS_CELL_COUNT, .count = count};
}

void ls_json_cell(struct ls_json *json, const char *key, struct ls_cell cell);
void ls_csv_cell(struct ls_csv *csv, struct ls_cell cell);
/* The member "calls". */
void ls_json_calls(struct ls_json *json, const struct ls_call_tree *tree);

/* A writer that puts item `index` of the array that `outer` has open on a draft. */
static inline struct ls_json ls_json_item(const struct ls_json *outer, size_t index,
                                          struct ls_draft *draft)
{
    return (struct ls_json){&draft->text, outer->line_depth, outer->depth, index > 0};
}

/* Writes an array whose items are made on all threads, by way of ls_json_item. */
LS_MUST_USE struct ls_error *ls_json_write_items(struct ls_json *json, const char *key,
                                                 const struct ls_drafting *drafting,
                                                 struct ls_sink *sink);
