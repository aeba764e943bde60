#include "capture/decompress.h"

#include <zstd.h>
#include <zstd_errors.h>

enum {
    LARGEST_PIECE = UINT16_MAX, /* a piece lies in one record */
    OUTPUT_SIZE = 256 << 10,
    FREE_ALLOWANCE = 256 << 20,
    HIGHEST_RATIO = 1000, /* real captures reach about 10, or 100 with stack dumps */
};

struct inflater {
    struct ls_input *input;
    ZSTD_DCtx *zstd;
    const struct ls_extent *pieces; /* those that are not yet read */
    size_t piece_count;
    ZSTD_inBuffer in;
    bool has_more; /* to give for the piece that it has */
    bool damaged;
    uint8_t piece[LARGEST_PIECE];
};

static void inflater_destroy(struct inflater *inflater)
{
    if (!inflater)
        return;
    ZSTD_freeDCtx(inflater->zstd);
    free(inflater);
}
LS_DEFINE_CLEANUP(inflater)

static struct ls_error *read_piece(struct inflater *inflater)
{
    struct ls_extent piece = *inflater->pieces++;
    inflater->piece_count--;
    inflater->input->packed_size += piece.size;
    inflater->in = (ZSTD_inBuffer){inflater->piece, piece.size, 0};
    return ls_input_read(inflater->input, piece, inflater->piece);
}

static struct ls_error *inflate_some(struct inflater *inflater, struct ls_spool_block *block)
{
    struct ls_input *input = inflater->input;
    ZSTD_outBuffer out = {block->bytes + block->size, OUTPUT_SIZE, 0};
    size_t status = ZSTD_decompressStream(inflater->zstd, &out, &inflater->in);
    LS_NEED(ZSTD_getErrorCode(status) != ZSTD_error_memory_allocation);
    inflater->damaged = ZSTD_isError(status);
    inflater->has_more = inflater->in.pos < inflater->in.size || out.pos == out.size;
    block->size += out.pos;
    input->unpacked_size += out.pos;
    if (input->unpacked_size > FREE_ALLOWANCE + input->packed_size * HIGHEST_RATIO)
        return ls_fail(LS_ERROR_INPUT,
                       "%s decompresses to over %d times its size, which is the limit", input->name,
                       HIGHEST_RATIO);
    return nullptr;
}

static struct ls_error *inflate_block(void *context, struct ls_spool_block *block)
{
    struct inflater *inflater = context;
    while (LS_SPOOL_BLOCK - block->size >= OUTPUT_SIZE) {
        block->is_last = inflater->damaged || !(inflater->has_more || inflater->piece_count);
        if (block->is_last)
            break;
        if (!inflater->has_more)
            LS_TRY(read_piece(inflater));
        LS_TRY(inflate_some(inflater, block));
    }
    return nullptr;
}

struct ls_error *ls_decompress(struct ls_input *input, const struct ls_extent *pieces, size_t count,
                               unsigned threads, struct ls_extent *records, bool *damaged)
{
    LS_AUTO(inflater_cleanup) struct inflater *inflater = calloc(1, sizeof(*inflater));
    LS_NEED(inflater);
    inflater->input = input;
    inflater->pieces = pieces;
    inflater->piece_count = count;
    inflater->zstd = ZSTD_createDCtx();
    LS_NEED(inflater->zstd);

    LS_TRY(ls_input_add_spooled(input, (struct ls_producer){inflate_block, inflater}, threads,
                                records));
    *damaged = inflater->damaged;
    return nullptr;
}
