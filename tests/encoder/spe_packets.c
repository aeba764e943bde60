#include "spe_packets.h"

/* What a layout can hold besides fields. */
enum {
    PAD = SPE_FIELDS,
    FILL,
    ALIGN,
    END,
    OTHER_ADDRESS,
    OTHER_COUNTER,
};

enum {
    HEADER_END = 0x01,
    HEADER_EXTENDED = 0x20,
    HEADER_EVENTS = 0x42,
    HEADER_SOURCE = 0x43,
    HEADER_OPERATION = 0x48,
    HEADER_CONTEXT = 0x64,
    HEADER_TIMESTAMP = 0x71,
    HEADER_COUNTER = 0x98,
    HEADER_ADDRESS = 0xb0,
};

static const struct name kinds[] = {
    {"pc", SPE_PC},
    {"target", SPE_TARGET},
    {"va", SPE_VIRTUAL},
    {"pa", SPE_PHYSICAL},
    {"prev", SPE_PREVIOUS_TARGET},
    {"lat", SPE_LATENCY},
    {"issue", SPE_ISSUE},
    {"xlat", SPE_TRANSLATION},
    {"context", SPE_CONTEXT},
    {"op", SPE_OPERATION},
    {"events", SPE_EVENTS},
    {"source", SPE_SOURCE},
    {"ts", SPE_TIMESTAMP},
    {"pad", PAD},
    {"fill", FILL},
    {"align", ALIGN},
    {"end", END},
    {"address", OTHER_ADDRESS},
    {"counter", OTHER_COUNTER},
    {},
};

static const struct {
    const char *name, *packets;
} layouts[] = {
    {"plain", "pc,context,op,events,issue,lat,target,prev,va,xlat,pa,source,ts"},
    /* 64 bytes with every field in a fixed place, as Neoverse cores write. */
    {"neoverse", "pc,fill:14,context:1,fill:19,op,events:2,issue,lat,target,va,xlat,pa,fill:51,"
                 "source,fill:55,ts"},
    {"neoverse-el1", "pc,context,fill:19,op,events:2,issue,lat,target,va,xlat,pa,fill:51,source,"
                     "fill:55,ts"},
    /* No padding and the operation first, as Arm's architecture model writes. */
    {"model", "op,target,va,pa,xlat,events,source,pc,context,issue,lat,ts"},
    {"wide", "pc,prev,context,op,events:4,+issue,+lat,counter:6,target,+va,xlat,pa,source:2,ts"},
};

struct spe_layout parse_layout(const struct line *line, const char *list)
{
    for (size_t i = 0; i < LS_COUNT(layouts); i++)
        if (strcmp(layouts[i].name, list) == 0)
            list = layouts[i].packets;
    struct spe_layout layout = {};
    for (char *item; (item = next_item(line, &list));) {
        bool extended = *item == '+';
        uint64_t kind = parse_name(line, kinds, strsep(&item, ":") + extended);
        uint64_t number = item ? parse_number(line, item) : 0;
        bool sized = kind == SPE_EVENTS || kind == SPE_SOURCE;
        if (layout.count == LS_COUNT(layout.slots) || kind > OTHER_COUNTER)
            fail(line, "the layout is too long, or has an unknown packet");
        if (((sized || kind == ALIGN) && number & (number - 1)) || (sized && number > 8) ||
            (kind == ALIGN && (number < 2 || number > 16)))
            fail(line, "a packet cannot have the size %ju", (uintmax_t)number);
        layout.slots[layout.count++] = (struct spe_slot){(uint8_t)kind, extended, (uint16_t)number};
    }
    return layout;
}

/* Bits 5:4 of a header give the size of the payload. */
static void put_packet(struct ls_text *out, unsigned header, uint64_t payload)
{
    size_t size = (size_t)1 << ls_bits(header, 4, 2);
    put(out, header, 1);
    put(out, big_endian ? __builtin_bswap64(payload) : payload, 8); /* always little-endian */
    out->length -= 8 - size;
}

static void put_indexed(struct ls_text *out, unsigned header, unsigned index, bool extended,
                        uint64_t payload)
{
    if (extended || index > 7)
        put(out, HEADER_EXTENDED | (index >> 3 & 3), 1);
    put_packet(out, header | (index & 7), payload);
}

/* A size of 0 means the smallest that holds the payload. */
static void put_sized(struct ls_text *out, unsigned header, unsigned size, uint64_t payload)
{
    if (!size)
        size = payload >> 32 ? 8 : payload >> 16 ? 4 : payload >> 8 ? 2 : 1;
    put_packet(out, header | __builtin_ctz(size) << 4, payload);
}

static void put_field(struct ls_text *out, struct spe_slot slot, uint64_t payload)
{
    if (slot.kind <= SPE_PREVIOUS_TARGET)
        put_indexed(out, HEADER_ADDRESS, slot.kind - SPE_PC, slot.extended, payload);
    else if (slot.kind <= SPE_TRANSLATION)
        put_indexed(out, HEADER_COUNTER, slot.kind - SPE_LATENCY, slot.extended, payload);
    else if (slot.kind == SPE_CONTEXT)
        put_packet(out, HEADER_CONTEXT | (slot.number & 3), payload);
    else if (slot.kind == SPE_OPERATION)
        put_packet(out, HEADER_OPERATION | (unsigned)ls_bits(payload, 8, 2), payload);
    else if (slot.kind == SPE_TIMESTAMP)
        put_packet(out, HEADER_TIMESTAMP, payload);
    else
        put_sized(out, slot.kind == SPE_EVENTS ? HEADER_EVENTS : HEADER_SOURCE, slot.number,
                  payload);
}

/* Aligns within the buffer. */
static void put_alignment(struct ls_text *out, unsigned boundary)
{
    put(out, HEADER_EXTENDED | (__builtin_ctz(boundary) - 1), 1);
    put(out, 0, 1);
    put_zeros(out, round_up(out->length, boundary) - out->length);
}

void put_spe_record(struct ls_text *out, const struct spe_layout *layout,
                    const struct spe_record *record)
{
    const uint64_t filler = UINT64_C(0x5a5a5a5a5a5a5a5a);
    size_t start = out->length;
    for (size_t i = 0; i < layout->count; i++) {
        struct spe_slot slot = layout->slots[i];
        if (slot.kind < SPE_FIELDS && record->present & 1U << slot.kind)
            put_field(out, slot, record->payloads[slot.kind]);
        else if (slot.kind == END || slot.kind == SPE_TIMESTAMP)
            put(out, HEADER_END, 1);
        else if (slot.kind == PAD)
            put_zeros(out, slot.number);
        else if (slot.kind == FILL && out->length < start + slot.number)
            put_zeros(out, start + slot.number - out->length);
        else if (slot.kind == ALIGN)
            put_alignment(out, slot.number);
        else if (slot.kind == OTHER_ADDRESS)
            put_indexed(out, HEADER_ADDRESS, slot.number, slot.extended, filler);
        else if (slot.kind == OTHER_COUNTER)
            put_indexed(out, HEADER_COUNTER, slot.number, slot.extended, filler);
    }
}
