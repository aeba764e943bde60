#include "decode/dump/traces.h"
#include "decode/spe/metadata.h"
#include "decode/spe/packet_text.h"

#include <inttypes.h>

enum {
    PIECE_SIZE = 16 << 10,
};

/* Appends one packet's line, and returns how many bytes it shows. */
static size_t put_line(struct ls_text *text, struct ls_spe_packet packet, const uint8_t *bytes,
                       size_t left, uint64_t midr)
{
    size_t size = packet.type == LS_SPE_PACKET_CUT_OFF ? 1 : packet.size;
    if (packet.type == LS_SPE_PACKET_PADDING || packet.type == LS_SPE_PACKET_ALIGNMENT)
        while (size < LS_MIN(left, LS_SPE_MAX_PACKET) && !bytes[size])
            size++;
    for (size_t i = 0; i < size; i++) {
        ls_text_char(text, ' ');
        ls_text_hex(text, bytes[i], 2, '0');
    }
    ls_text_repeat(text, ' ', (ptrdiff_t)(LS_SPE_MAX_PACKET - size) * 3 + 1);
    ls_spe_put_packet(text, packet, midr);
    ls_text_char(text, '\n');
    return size;
}

/* Lists the packets of one piece, from `*offset` in the buffer on, and moves it past them. */
static struct ls_error *dump_piece(const struct ls_capture *capture, struct ls_extent data,
                                   uint64_t midr, uint64_t *offset, struct ls_text *text)
{
    uint8_t bytes[PIECE_SIZE + LS_SPE_MAX_PACKET];
    struct ls_extent piece = {data.position + *offset, LS_MIN(data.size - *offset, sizeof(bytes))};
    LS_TRY(ls_input_read(&capture->input, piece, bytes));
    uint64_t position = piece.position - ls_spe_origin(capture, data);
    size_t at = 0;
    while (at < LS_MIN(piece.size, PIECE_SIZE)) {
        size_t left = piece.size - at;
        ls_text_put(text, ".  ");
        ls_text_hex(text, *offset + at, 8, '0');
        ls_text_put(text, ": ");
        at += put_line(text, ls_spe_packet_at(bytes + at, left, position + at), bytes + at, left,
                       midr);
    }
    *offset += at;
    return nullptr;
}

struct ls_error *ls_trace_dump(const struct ls_capture *capture, const struct ls_aux_buffer *buffer,
                               struct ls_text *text, ls_drain_fn *drain, void *context)
{
    if (capture->auxtrace_type != LS_AUXTRACE_ARM_SPE || !buffer->data.size)
        return nullptr;
    LS_AUTO(ls_spe_metadata_free) struct ls_spe_metadata metadata = {};
    LS_TRY(ls_spe_metadata_read(capture, &metadata));
    uint64_t midr = ls_spe_core_of(&metadata, buffer->cpu).midr;

    ls_text_printf(text, ".\n. ... ARM SPE data: size %#" PRIx64 " bytes\n", buffer->data.size);
    for (uint64_t offset = 0; offset < buffer->data.size;) {
        LS_TRY(dump_piece(capture, buffer->data, midr, &offset, text));
        LS_TRY(drain(context));
    }
    return nullptr;
}
