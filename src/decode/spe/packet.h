/*
 * The lowest layer of Arm SPE: bytes to packets. See "Statistical Profiling Extension sample record
 * specification" in the Arm Architecture Reference Manual. Packets are always little-endian.
 */
#pragma once

#include "base/cursor.h"

#include <endian.h>

enum {
    LS_SPE_MAX_PACKET = 16,
};

enum ls_spe_packet_type {
    LS_SPE_PACKET_MALFORMED, /* one byte that starts no packet */
    LS_SPE_PACKET_CUT_OFF,   /* the bytes end inside it; its size is what is left */
    LS_SPE_PACKET_PADDING,
    LS_SPE_PACKET_ALIGNMENT,
    LS_SPE_PACKET_END,
    LS_SPE_PACKET_TIMESTAMP,
    LS_SPE_PACKET_ADDRESS,
    LS_SPE_PACKET_COUNTER,
    LS_SPE_PACKET_CONTEXT,
    LS_SPE_PACKET_OPERATION,
    LS_SPE_PACKET_EVENTS,
    LS_SPE_PACKET_SOURCE,
};

struct ls_spe_packet {
    uint8_t type;         /* enum ls_spe_packet_type */
    uint8_t index;        /* which address, counter or context; an operation's class */
    uint8_t size;         /* at least 1 */
    uint8_t payload_size; /* the payload is the packet's last bytes */
    uint64_t payload;
};

/* `left` is at least 1. An alignment packet runs to the next multiple of its size in `position`. */
struct ls_spe_packet ls_spe_packet_at(const uint8_t *bytes, size_t left, uint64_t position);

static inline uint64_t ls_spe_load(const uint8_t *bytes)
{
    return le64toh(ls_load64(bytes, false));
}

/* How many of the next 8 bytes are padding packets in a row. */
static inline unsigned ls_spe_padding_at(const uint8_t *bytes)
{
    uint64_t word = ls_spe_load(bytes);
    return word ? __builtin_ctzll(word) / 8 : 8;
}

/* Selects the first `size` bytes of a load, from 1 to 8. */
static inline uint64_t ls_spe_byte_mask(unsigned size)
{
    return UINT64_MAX >> (64 - 8 * size);
}
