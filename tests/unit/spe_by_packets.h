/* Reads SPE records packet by packet alone, as the reference for reading them by layout. */
#pragma once

#include "decode/spe/reader.h"

struct by_packets {
    const uint8_t *bytes;
    size_t size;
    size_t at;
    struct ls_spe_record record;
    struct ls_spe_losses losses;
    size_t records;
    uint64_t last_context;
    uint64_t clock;
};

/* Reads the next whole record. False at the end. */
static inline bool next_by_packets(struct by_packets *stream)
{
    while (stream->at < stream->size) {
        struct ls_spe_assembly assembly = {};
        bool ended = false;
        while (!ended && stream->at < stream->size) {
            struct ls_spe_packet packet =
                ls_spe_packet_at(stream->bytes + stream->at, stream->size - stream->at, stream->at);
            stream->at += packet.size;
            ended = ls_spe_assemble(&assembly, packet);
        }
        bool malformed = assembly.malformed || assembly.after_junk;
        stream->losses.malformed += malformed;
        stream->losses.cut_off += !malformed && !ended && assembly.begun;
        stream->record = assembly.record;
        if (!ended || !ls_spe_is_whole(&assembly))
            continue;
        const uint64_t *fields = stream->record.fields;
        stream->records++;
        stream->last_context =
            fields[LS_SPE_CONTEXT] ? fields[LS_SPE_CONTEXT] : stream->last_context;
        stream->clock = LS_MAX(stream->clock, fields[LS_SPE_TIMESTAMP]);
        return true;
    }
    return false;
}

/* Makes a block keep all of a record, for every operation but one in seven. */
static inline void set_test_sieve(struct ls_spe_block *block)
{
    block->sieve.detail = LS_SPE_DETAIL_ALL;
    for (size_t operation = 0; operation < LS_SPE_OPERATIONS; operation++)
        block->sieve.keeps[operation] = operation % 7 != 3;
}

static inline bool row_is_record(const struct ls_spe_block *block, size_t row,
                                 const struct by_packets *stream)
{
    const struct ls_spe_stint *stint = &block->stints[block->last_stint];
    while (stint->first_row > row)
        stint--;
    for (size_t field = 0; field < LS_SPE_FIELDS; field++) {
        uint64_t value = field == LS_SPE_CONTEXT ? stint->context : block->fields[field][row];
        if (value != stream->record.fields[field])
            return false;
    }
    return stint->last_context == stream->last_context && block->clocks[row] == stream->clock;
}

/* Whether a block holds what its sieve should keep of the stream's next records. */
static inline bool block_is_next(const struct ls_spe_block *block, struct by_packets *stream)
{
    size_t row = 0;
    for (size_t i = 0; i < block->tally.records; i++) {
        if (!next_by_packets(stream))
            return false;
        if (!block->sieve.keeps[stream->record.fields[LS_SPE_OPERATION]])
            continue;
        if (!row_is_record(block, row, stream) || block->indices[row++] != i)
            return false;
    }
    return row == block->tally.rows;
}
