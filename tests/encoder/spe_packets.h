/* Arm SPE records as bytes: a record's fields, in the order and sizes that a layout gives. */
#pragma once

#include "bytes.h"

enum spe_field {
    SPE_PC,
    SPE_TARGET,
    SPE_VIRTUAL,
    SPE_PHYSICAL,
    SPE_PREVIOUS_TARGET,
    SPE_LATENCY,
    SPE_ISSUE,
    SPE_TRANSLATION,
    SPE_CONTEXT,
    SPE_OPERATION, /* the class above eight bits of subclass */
    SPE_EVENTS,
    SPE_SOURCE,
    SPE_TIMESTAMP,
    SPE_FIELDS,
};

enum spe_operation {
    SPE_OTHER = 0x000,
    SPE_LOAD = 0x100,
    SPE_STORE = 0x101,
    SPE_BRANCH = 0x200,
};

enum spe_event {
    SPE_RETIRED = 1 << 1,
    SPE_L1_ACCESS = 1 << 2,
    SPE_L1_MISS = 1 << 3,
    SPE_TLB_ACCESS = 1 << 4,
    SPE_TLB_MISS = 1 << 5,
    SPE_LLC_ACCESS = 1 << 8,
    SPE_LLC_MISS = 1 << 9,
    SPE_REMOTE = 1 << 10,
};

struct spe_record {
    uint64_t payloads[SPE_FIELDS];
    uint32_t present; /* a bit per field */
};

struct spe_layout {
    struct spe_slot {
        uint8_t kind;  /* a field, or one of the other kinds in spe_packets.c */
        bool extended; /* use the two-byte header */
        uint16_t number;
    } slots[64];
    size_t count;
};

static inline void spe_set(struct spe_record *record, enum spe_field field, uint64_t payload)
{
    record->payloads[field] = payload;
    record->present |= 1U << field;
}

/* The payload of an instruction address: non-secure, at this exception level. */
static inline uint64_t spe_code(uint64_t address, uint64_t level)
{
    return ls_bits(address, 0, 56) | level << 61 | LS_BIT(63);
}

/* A list of packets, or the name of a known layout. */
struct spe_layout parse_layout(const struct line *line, const char *list);
/* Writes the fields that are both in the record and in the layout. */
void put_spe_record(struct ls_text *out, const struct spe_layout *layout,
                    const struct spe_record *record);
