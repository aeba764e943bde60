/* The columns of an analysis's table as fields of data, without perf's decoration. */
#pragma once

#include "analysis/table.h"
#include "output/drafts.h"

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
[[nodiscard]] struct ls_error *ls_data_fields_add(struct ls_data_fields *fields,
                                                  const struct ls_table *table,
                                                  const struct ls_column_form *forms);
/* nullptr if there is none. */
const struct ls_data_field *ls_data_fields_find(const struct ls_data_fields *fields,
                                                const char *key);
void ls_data_fields_free(struct ls_data_fields *fields);
/* The cell lasts until the draft's scratch text is used again. */
struct ls_cell ls_data_cell(const struct ls_table *table, size_t row,
                            const struct ls_data_field *field, struct ls_draft *draft);
