#include "forms.h"

#include "container.h"
#include "events.h"
#include "sections.h"

#include <zstd.h>

enum {
    PIPE_HEADER_BYTES = 16,
    PIECE_BYTES = 48 << 10, /* of input, so that the output always fits a record */
};

void form_directive(struct encoder *encoder, struct line *line)
{
    static const struct name forms[] = {
        {"file", FORM_FILE}, {"pipe", FORM_PIPE}, {"zstd", FORM_ZSTD}, {}};
    encoder->form = (enum form)line_names(line, "as", forms, "file");
}

void put_pipe_head(const struct encoder *encoder, uint64_t features, struct ls_text *out)
{
    put64(out, MAGIC);
    put64(out, PIPE_HEADER_BYTES);
    LS_FOR_EACH(event, &encoder->events) {
        size_t start = begin_record(out, LS_RECORD_ATTR, 0);
        put_attr(out, event);
        put64(out, event->id);
        end_record(out, start);
    }
    features &= ~(LS_BIT(LS_FEATURE_BUILD_ID) | LS_BIT(LS_FEATURE_AUXTRACE));
    for (; features; features &= features - 1) {
        size_t start = begin_record(out, LS_RECORD_FEATURE, 0);
        put64(out, __builtin_ctzll(features));
        put_feature(encoder, __builtin_ctzll(features), out);
        put_zeros(out, round_up(out->length, 8) - out->length);
        end_record(out, start);
    }
}

static void put_compressed(ZSTD_CCtx *stream, const char *bytes, size_t size, struct ls_text *out)
{
    char piece[UINT16_MAX - 8];
    for (size_t at = 0; at < size; at += PIECE_BYTES) {
        ZSTD_inBuffer input = {bytes + at, LS_MIN(size - at, (size_t)PIECE_BYTES), 0};
        ZSTD_outBuffer output = {piece, sizeof(piece), 0};
        NEED(ZSTD_compressStream2(stream, &output, &input, ZSTD_e_flush) == 0);
        size_t start = begin_record(out, LS_RECORD_COMPRESSED, 0);
        ls_text_bytes(out, piece, output.pos);
        end_record(out, start);
    }
}

void compress_data(struct encoder *encoder)
{
    if (encoder->spe.enabled)
        fail(nullptr, "perf does not compress a capture with trace data");
    ZSTD_CCtx *stream = ZSTD_createCCtx();
    NEED(stream);
    ZSTD_CCtx_setParameter(stream, ZSTD_c_compressionLevel, 1);
    LS_AUTO(ls_text_free) struct ls_text plain = encoder->data;
    encoder->data = (struct ls_text){};
    size_t pending = 0;
    for (size_t at = 0; at < plain.length;) {
        const uint8_t *header = (const uint8_t *)plain.bytes + at;
        size_t size = header[6] | header[7] << 8;
        if (header[0] >= LS_RECORD_ATTR) {
            put_compressed(stream, plain.bytes + pending, at - pending, &encoder->data);
            ls_text_bytes(&encoder->data, plain.bytes + at, size);
            pending = at + size;
        }
        at += size;
    }
    put_compressed(stream, plain.bytes + pending, plain.length - pending, &encoder->data);
    ZSTD_freeCCtx(stream);
}
