/* Formats the rows of a report on all threads, and writes them in order. */
#pragma once

#include "analysis/call_tree.h"
#include "base/align.h"
#include "output/sink.h"

/* A worker's own. Rows are appended to `text`; the rest is for it to work in. */
struct ls_draft {
    alignas(LS_APART) struct ls_text text;
    struct ls_text scratch;
    struct ls_call_tree tree;
    unsigned worker;
};

typedef struct ls_error *ls_put_row_fn(const void *context, size_t row, struct ls_draft *draft);

enum ls_row_size {
    LS_ROWS_LIGHT,       /* a line each */
    LS_ROWS_HEAVY_FIRST, /* the first ones have large call graphs */
    LS_ROWS_HEAVY,       /* a table each */
};

struct ls_drafting {
    unsigned threads;
    size_t row_count;
    enum ls_row_size size;
    ls_put_row_fn *put_row;
    const void *context;
    size_t row_bytes; /* optional: about how long a light row is */
};

[[nodiscard]] struct ls_error *ls_drafts_write(const struct ls_drafting *drafting,
                                               struct ls_sink *sink);
