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
    bool damaged;
    uint8_t piece[LARGEST_PIECE];
    uint8_t output[OUTPUT_SIZE];
};

static void inflater_destroy(struct inflater *inflater)
{
    if (!inflater)
        return;
    ZSTD_freeDCtx(inflater->zstd);
    free(inflater);
}
LS_DEFINE_CLEANUP(inflater)

static struct ls_error *inflate_piece(struct inflater *inflater, size_t size)
{
    struct ls_input *input = inflater->input;
    input->packed_size += size;
    ZSTD_inBuffer in = {inflater->piece, size, 0};
    ZSTD_outBuffer out;
    do {
        out = (ZSTD_outBuffer){inflater->output, OUTPUT_SIZE, 0};
        size_t status = ZSTD_decompressStream(inflater->zstd, &out, &in);
        LS_NEED(ZSTD_getErrorCode(status) != ZSTD_error_memory_allocation);
        inflater->damaged = ZSTD_isError(status);
        input->unpacked_size += out.pos;
        if (input->unpacked_size > FREE_ALLOWANCE + input->packed_size * HIGHEST_RATIO)
            return ls_fail(LS_ERROR_INPUT,
                           "%s decompresses to over %d times its size, which is the limit",
                           input->name, HIGHEST_RATIO);
        LS_TRY(ls_input_spool(input, inflater->output, out.pos));
    } while (!inflater->damaged && (in.pos < in.size || out.pos == out.size));
    return nullptr;
}

struct ls_error *ls_decompress(struct ls_input *input, const struct ls_extent *pieces, size_t count,
                               struct ls_extent *records, bool *damaged)
{
    LS_AUTO(inflater_cleanup) struct inflater *inflater = calloc(1, sizeof(*inflater));
    LS_NEED(inflater);
    inflater->input = input;
    inflater->zstd = ZSTD_createDCtx();
    LS_NEED(inflater->zstd);

    for (size_t i = 0; i < count && !inflater->damaged; i++) {
        LS_TRY(ls_input_read(input, pieces[i], inflater->piece));
        LS_TRY(inflate_piece(inflater, pieces[i].size));
    }
    *damaged = inflater->damaged;
    return ls_input_add_spooled(input, records);
}
