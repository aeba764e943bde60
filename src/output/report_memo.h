/*
 * Most columns of a long report show the same few values over and over. A memo keeps the text that
 * was last written for each, so that it is copied and not made again.
 */
#pragma once

#include "analysis/report/report.h"
#include "base/hash.h"

enum {
    LS_MEMO_BITS = 7,
};

struct ls_memo_entry {
    uint64_t basis;
    uint8_t length; /* 0 while it is empty */
    char bytes[55];
};

/* For one run of text in a row that depends on one cell alone. It is a worker's own. */
struct ls_memo {
    struct ls_memo_entry entries[1 << LS_MEMO_BITS];
};

/* A cell that the memo did not know, and where its text starts. */
struct ls_memo_miss {
    struct ls_memo_entry *entry; /* nullptr if it cannot be kept */
    uint64_t basis;
    size_t start;
};

/* Appends the cell's text if it is known. If not, append it, and pass `miss` to ls_memo_keep. */
static inline bool ls_memo_recall(struct ls_memo *memo, const struct ls_report_table *table,
                                  size_t row, size_t column, struct ls_text *text,
                                  struct ls_memo_miss *miss)
{
    *miss = (struct ls_memo_miss){.start = text->length};
    if (!ls_report_basis(table, row, column, &miss->basis))
        return false;
    struct ls_memo_entry *entry =
        &memo->entries[ls_hash_mix(0, miss->basis) >> (64 - LS_MEMO_BITS)];
    miss->entry = entry;
    if (entry->basis != miss->basis || !entry->length)
        return false;
    char *room = ls_text_extend(text, sizeof(entry->bytes));
    if (room) {
        text->length = miss->start + entry->length;
        memcpy(room, entry->bytes, sizeof(entry->bytes));
    }
    return true;
}

static inline void ls_memo_keep(const struct ls_memo_miss *miss, const struct ls_text *text)
{
    size_t length = text->length - miss->start;
    if (!miss->entry || !length || length > sizeof(miss->entry->bytes))
        return;
    miss->entry->basis = miss->basis;
    miss->entry->length = (uint8_t)length;
    memcpy(miss->entry->bytes, text->bytes + miss->start, length);
}
