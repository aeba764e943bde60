#include "capture/decompress.h"

#include <zstd.h>

enum {
    LARGEST_PIECE = UINT16_MAX, /* a piece lies in one record */
    OUTPUT_SIZE = 256 << 10,
    FREE_ALLOWANCE = 256 << 20,
    HIGHEST_RATIO = 1000, /* real captures reach about 10, or 100 with stack dumps */
};

struct inflater {
    struct ls_input *input;
    ZSTD_DCtx *zstd;
    uint64_t allowance; /* bytes that may still be written */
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
    inflater->allowance += size * HIGHEST_RATIO;
    ZSTD_inBuffer in = {inflater->piece, size, 0};
    ZSTD_outBuffer out;
    do {
        out = (ZSTD_outBuffer){inflater->output, OUTPUT_SIZE, 0};
        inflater->damaged = ZSTD_isError(ZSTD_decompressStream(inflater->zstd, &out, &in));
        if (out.pos > inflater->allowance)
            return ls_fail(LS_ERROR_INPUT,
                           "%s decompresses to over %d times its size, which is the limit",
                           inflater->input->name, HIGHEST_RATIO);
        inflater->allowance -= out.pos;
        LS_TRY(ls_input_spool(inflater->input, inflater->output, out.pos));
    } while (!inflater->damaged && (in.pos < in.size || out.pos == out.size));
    return NULL;
}

struct ls_error *ls_decompress(struct ls_input *input, const struct ls_extent *pieces, size_t count,
                               struct ls_extent *records, bool *damaged)
{
    LS_AUTO(inflater_cleanup) struct inflater *inflater = calloc(1, sizeof(*inflater));
    LS_NEED(inflater);
    inflater->input = input;
    inflater->allowance = FREE_ALLOWANCE;
    inflater->zstd = ZSTD_createDCtx();
    LS_NEED(inflater->zstd);

    for (size_t i = 0; i < count && !inflater->damaged; i++) {
        LS_TRY(ls_input_read(input, pieces[i], inflater->piece));
        LS_TRY(inflate_piece(inflater, pieces[i].size));
    }
    *damaged = inflater->damaged;
    return ls_input_add_spooled(input, records);
}
