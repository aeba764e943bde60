/* Reads SPE records packet by packet alone, as the reference for reading them by layout. */
#pragma once

#include "decode/spe/reader.h"

struct by_packets {
    const uint8_t *bytes;
    size_t size;
    size_t at;
    struct ls_spe_record record;
    struct ls_spe_losses losses;
};

/* Reads the next whole record. False at the end. */
static inline bool next_by_packets(struct by_packets *stream)
{
    while (stream->at < stream->size) {
        struct ls_spe_assembly assembly = {0};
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
        if (ended && ls_spe_is_whole(&assembly))
            return true;
    }
    return false;
}
