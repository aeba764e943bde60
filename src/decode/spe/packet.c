#include "decode/spe/packet.h"

/* What a header's last byte says. */
static const struct header {
    uint8_t type;
    uint8_t index_mask;
} headers[UINT8_MAX + 1] = {
    [0x00] = {LS_SPE_PACKET_PADDING},
    [0x01] = {LS_SPE_PACKET_END},
    [0x42] = {LS_SPE_PACKET_EVENTS},
    [0x52] = {LS_SPE_PACKET_EVENTS},
    [0x62] = {LS_SPE_PACKET_EVENTS},
    [0x72] = {LS_SPE_PACKET_EVENTS},
    [0x43] = {LS_SPE_PACKET_SOURCE},
    [0x53] = {LS_SPE_PACKET_SOURCE},
    [0x63] = {LS_SPE_PACKET_SOURCE},
    [0x73] = {LS_SPE_PACKET_SOURCE},
    [0x48 ... 0x4a] = {LS_SPE_PACKET_OPERATION, 3},
    [0x64 ... 0x67] = {LS_SPE_PACKET_CONTEXT, 3},
    [0x71] = {LS_SPE_PACKET_TIMESTAMP},
    [0x98 ... 0x9f] = {LS_SPE_PACKET_COUNTER, 7},
    [0xb0 ... 0xb7] = {LS_SPE_PACKET_ADDRESS, 7},
};

static struct ls_spe_packet bare_packet(enum ls_spe_packet_type type, size_t size, size_t left)
{
    return (struct ls_spe_packet){.type = (uint8_t)(size > left ? LS_SPE_PACKET_CUT_OFF : type),
                                  .size = (uint8_t)LS_MIN(size, left)};
}

static struct ls_spe_packet packet_with_payload(const uint8_t *bytes, size_t left,
                                                unsigned header_size, unsigned high_index)
{
    uint8_t header = bytes[header_size - 1];
    unsigned size = 1U << ls_bits(header, 4, 2);
    if (header_size + size > left)
        return bare_packet(LS_SPE_PACKET_CUT_OFF, left, left);

    const uint8_t *payload = bytes + header_size;
    uint8_t copy[8] = {};
    if (LS_UNLIKELY(left - header_size < sizeof(copy)))
        payload = memcpy(copy, payload, size);
    return (struct ls_spe_packet){
        .type = headers[header].type,
        .index = (uint8_t)(high_index | (header & headers[header].index_mask)),
        .size = (uint8_t)(header_size + size),
        .payload_size = (uint8_t)size,
        .payload = ls_spe_load(payload) & ls_spe_byte_mask(size),
    };
}

static struct ls_spe_packet extended_packet(const uint8_t *bytes, size_t left, uint64_t position)
{
    if (left < 2)
        return bare_packet(LS_SPE_PACKET_CUT_OFF, left, left);
    unsigned extension = bytes[0] & 3;
    switch (headers[bytes[1]].type) {
    case LS_SPE_PACKET_PADDING: {
        unsigned alignment = 2U << extension;
        size_t size = alignment - position % alignment;
        return bare_packet(LS_SPE_PACKET_ALIGNMENT, LS_MIN(size, left), left);
    }
    case LS_SPE_PACKET_ADDRESS:
    case LS_SPE_PACKET_COUNTER:
        return packet_with_payload(bytes, left, 2, extension << 3);
    default:
        return bare_packet(LS_SPE_PACKET_MALFORMED, 1, left);
    }
}

struct ls_spe_packet ls_spe_packet_at(const uint8_t *bytes, size_t left, uint64_t position)
{
    enum ls_spe_packet_type type = headers[bytes[0]].type;
    if (type > LS_SPE_PACKET_END)
        return packet_with_payload(bytes, left, 1, 0);
    if ((bytes[0] & 0xfc) == 0x20)
        return extended_packet(bytes, left, position);
    return bare_packet(type, 1, left);
}
