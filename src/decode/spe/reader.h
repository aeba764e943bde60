/*
 * Reads the records in a run of Arm SPE bytes, a block at a time: by layout where it can, and
 * packet by packet otherwise. A reader belongs to one thread.
 */
#pragma once

#include "base/align.h"
#include "capture/input.h"
#include "decode/spe/match.h"

enum {
    LS_SPE_PIECE_SIZE = 128 << 10, /* a piece of the input stays in the L2 cache */
};

struct ls_spe_losses {
    uint64_t malformed;
    uint64_t cut_off;
};

struct ls_spe_reader {
    /* The block that was read last. Its sieve is the caller's to set, and at first keeps nothing.
     */
    struct ls_spe_block block;
    struct ls_spe_losses losses; /* since the last seek */

    const struct ls_input *input;
    enum ls_spe_path path;
    uint32_t stream;
    uint64_t records_by_packets; /* tells how well layouts work, which no result shows */
    uint64_t records_since_forgetting;
    uint64_t pressure; /* rises when a record has no layout, and falls when it has one */
    uint64_t origin;
    uint64_t end;
    struct ls_extent loaded;
    const uint8_t *at;
    struct ls_spe_layouts layouts;
    struct ls_spe_layout spill_layout;
    alignas(LS_HOST_LINE) uint8_t piece[LS_SPE_PIECE_SIZE + LS_SPE_READ_AHEAD];
};

/* nullptr when memory runs out. */
struct ls_spe_reader *ls_spe_reader_create(const struct ls_input *input, enum ls_spe_path path);
void ls_spe_reader_destroy(struct ls_spe_reader *reader);
LS_DEFINE_CLEANUP(ls_spe_reader)

/*
 * The extent starts between records, and `carry` is what those before it left. Alignment packets
 * count from the position `origin`. Extents of one `stream` are expected to share layouts.
 */
void ls_spe_reader_seek(struct ls_spe_reader *reader, struct ls_extent extent, uint64_t origin,
                        uint32_t stream, struct ls_spe_carry carry);
/* Reads a block of 1 to `limit` records, or of none at the end. */
[[nodiscard]] struct ls_error *ls_spe_reader_next(struct ls_spe_reader *reader, size_t limit);

/* Where reading will go on. */
static inline uint64_t ls_spe_reader_position(const struct ls_spe_reader *reader)
{
    return reader->loaded.position + (uint64_t)(reader->at - reader->piece);
}
