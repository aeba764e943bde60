/*
 * Most columns of a long report show the same few values over and over. Memos keep the text that
 * was last written for each, so that it is copied and not made again. A row's text is a series of
 * pieces, and there is a memo for each worker and piece.
 */
#pragma once

#include "analysis/report/report.h"

struct ls_memos {
    const struct ls_report_table *table;
    size_t piece_count;
    struct ls_bit_field *bases; /* of each piece; with no bits if it is always made anew */
    struct ls_memo *memos;
    void *block; /* that they lie in */
};

[[nodiscard]] struct ls_error *ls_memos_init(struct ls_memos *memos,
                                             const struct ls_report_table *table,
                                             size_t piece_count, unsigned threads);
void ls_memos_free(struct ls_memos *memos);

/* Says that a piece's text depends on one column's cell alone. */
static inline void ls_memos_tie(struct ls_memos *memos, size_t piece, size_t column)
{
    memos->bases[piece] = memos->table->bases[column];
}

typedef void ls_make_piece_fn(void *context, size_t piece);

/* Some pieces of a row. `make` appends to `text` those that are not known. */
struct ls_pieces {
    unsigned worker;
    size_t row;
    struct ls_text *text;
    ls_make_piece_fn *make;
    void *context;
};

void ls_memos_put(const struct ls_memos *memos, const struct ls_pieces *pieces, size_t first,
                  size_t end);
