#include "output/report_memo.h"

#include "base/align.h"
#include "base/hash.h"

enum {
    ENTRY_BITS = 7,
};

struct entry {
    alignas(LS_HOST_LINE) char bytes[55];
    uint8_t length; /* 0 while it is empty */
    uint64_t basis;
};

struct ls_memo {
    struct entry entries[1 << ENTRY_BITS];
};

struct ls_error *ls_memos_init(struct ls_memos *memos, const struct ls_report_table *table,
                               size_t piece_count, unsigned threads)
{
    *memos = (struct ls_memos){table, piece_count};
    memos->bases = calloc(piece_count + 1, sizeof(*memos->bases));
    memos->block = calloc(threads * piece_count + 1, sizeof(struct ls_memo));
    LS_NEED(memos->bases && memos->block);
    memos->memos = ls_align_up(memos->block, alignof(struct ls_memo));
    return nullptr;
}

void ls_memos_free(struct ls_memos *memos)
{
    free(memos->bases);
    free(memos->block);
}

static struct entry *entry_of(struct ls_memo *memo, uint64_t basis)
{
    return &memo->entries[ls_hash_mix(0, basis) >> (64 - ENTRY_BITS)];
}

/* Appends pieces for as long as they are known, and returns the number of the next. */
static size_t recall(struct ls_memo *own, const struct ls_bit_field *bases, const uint64_t *row,
                     size_t piece, size_t end, struct ls_text *text)
{
    char *at = ls_text_extend(text, (end - piece) * sizeof(struct entry));
    if (!at)
        return end;
    for (; piece < end; piece++) {
        uint64_t basis = ls_row_bits(row, &bases[piece]);
        const struct entry *entry = entry_of(&own[piece], basis);
        size_t length = entry->length;
        if (entry->basis != basis || !length)
            break;
        memcpy(at, entry, sizeof(*entry));
        at += length;
    }
    text->length = at - text->bytes;
    return piece;
}

static void keep(struct ls_memo *memo, uint64_t basis, const struct ls_text *text, size_t start)
{
    struct entry *entry = entry_of(memo, basis);
    size_t length = text->length - start;
    if (!length || length > sizeof(entry->bytes))
        return;
    entry->basis = basis;
    entry->length = (uint8_t)length;
    memcpy(entry->bytes, text->bytes + start, length);
}

void ls_memos_put(const struct ls_memos *memos, const struct ls_pieces *pieces, size_t first,
                  size_t end)
{
    struct ls_memo *own = &memos->memos[pieces->worker * memos->piece_count];
    const struct ls_bit_field *bases = memos->bases;
    const uint64_t *row = memos->table->rows[pieces->row];
    struct ls_text *text = pieces->text;
    for (size_t piece = first; (piece = recall(own, bases, row, piece, end, text)) < end; piece++) {
        size_t start = text->length;
        pieces->make(pieces->context, piece);
        if (bases[piece].mask)
            keep(&own[piece], ls_row_bits(row, &bases[piece]), text, start);
    }
}
