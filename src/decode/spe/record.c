#include "decode/spe/record.h"

#include "decode/facts.h"

static enum ls_spe_field indexed(enum ls_spe_field first, enum ls_spe_field last, unsigned index)
{
    return first + index <= last ? first + index : LS_SPE_FIELDS;
}

struct ls_spe_slot ls_spe_slot_of(struct ls_spe_packet packet)
{
    switch (packet.type) {
    case LS_SPE_PACKET_ADDRESS:
        return (struct ls_spe_slot){indexed(LS_SPE_PC, LS_SPE_PREVIOUS_TARGET, packet.index),
                                    UINT64_MAX};
    case LS_SPE_PACKET_COUNTER:
        return (struct ls_spe_slot){
            indexed(LS_SPE_TOTAL_LATENCY, LS_SPE_TRANSLATION_LATENCY, packet.index), UINT16_MAX,
            packet.index ? LS_MEASURED : 0};
    case LS_SPE_PACKET_TIMESTAMP:
        return (struct ls_spe_slot){LS_SPE_TIMESTAMP, UINT64_MAX};
    case LS_SPE_PACKET_EVENTS:
        return (struct ls_spe_slot){LS_SPE_EVENTS, UINT64_MAX};
    case LS_SPE_PACKET_CONTEXT:
        return (struct ls_spe_slot){LS_SPE_CONTEXT, UINT32_MAX, LS_BIT(32)};
    case LS_SPE_PACKET_SOURCE:
        return (struct ls_spe_slot){LS_SPE_SOURCE, UINT16_MAX, LS_BIT(16)};
    case LS_SPE_PACKET_OPERATION:
        return (struct ls_spe_slot){LS_SPE_OPERATION, UINT8_MAX,
                                    (uint64_t)(LS_SPE_CLASS_OTHER + packet.index) << 8};
    default:
        return (struct ls_spe_slot){LS_SPE_FIELDS};
    }
}

bool ls_spe_assemble(struct ls_spe_assembly *assembly, struct ls_spe_packet packet)
{
    if (packet.type == LS_SPE_PACKET_PADDING || packet.type == LS_SPE_PACKET_ALIGNMENT)
        return false;
    if (packet.type == LS_SPE_PACKET_MALFORMED) {
        assembly->malformed |= assembly->begun;
        assembly->after_junk |= !assembly->begun;
        return false;
    }
    assembly->begun = true;
    struct ls_spe_slot slot = ls_spe_slot_of(packet);
    if (slot.field != LS_SPE_FIELDS)
        assembly->record.fields[slot.field] = (packet.payload & slot.mask) | slot.tag;
    return ls_spe_ends_record(packet);
}

bool ls_spe_is_whole(const struct ls_spe_assembly *assembly)
{
    /* Junk may lie between records or be a ruined first packet. Cores write one of these first. */
    const uint64_t *fields = assembly->record.fields;
    bool has_head = fields[LS_SPE_PC] && fields[LS_SPE_OPERATION];
    return !assembly->malformed && (!assembly->after_junk || has_head);
}
