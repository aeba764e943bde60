/* The second layer of Arm SPE: packets to a record, which tells of one sampled operation. */
#pragma once

#include "decode/spe/packet.h"

/* Addresses and counters stand in the order of their packets' indices. */
enum ls_spe_field {
    LS_SPE_PC,
    LS_SPE_TARGET,
    LS_SPE_VIRTUAL,
    LS_SPE_PHYSICAL,
    LS_SPE_PREVIOUS_TARGET,
    LS_SPE_TIMESTAMP,
    LS_SPE_EVENTS,
    LS_SPE_TOTAL_LATENCY,
    /* These have a tag above their payload, so they are 0 only when their packet is absent. */
    LS_SPE_ISSUE_LATENCY,       /* 16 bits; the tag is LS_MEASURED */
    LS_SPE_TRANSLATION_LATENCY, /* the same */
    LS_SPE_CONTEXT,             /* 32 bits */
    LS_SPE_SOURCE,              /* 16 bits */
    LS_SPE_OPERATION,           /* 8 bits; the tag is enum ls_spe_class */
    LS_SPE_FIELDS,
    LS_SPE_FIRST_TAGGED = LS_SPE_ISSUE_LATENCY,
};

enum ls_spe_class {
    LS_SPE_CLASS_ABSENT,
    LS_SPE_CLASS_OTHER,
    LS_SPE_CLASS_LOAD_STORE,
    LS_SPE_CLASS_BRANCH,
    LS_SPE_CLASSES,
    LS_SPE_OPERATIONS = LS_SPE_CLASSES << 8, /* the values of LS_SPE_OPERATION */
};

/* Payloads as recorded, and 0 for a packet that is absent. */
struct ls_spe_record {
    uint64_t fields[LS_SPE_FIELDS];
};

/* A packet sets `field` to (payload & mask) | tag. */
struct ls_spe_slot {
    enum ls_spe_field field; /* LS_SPE_FIELDS when it sets none */
    uint64_t mask;
    uint64_t tag;
};

struct ls_spe_slot ls_spe_slot_of(struct ls_spe_packet packet);

static inline bool ls_spe_ends_record(struct ls_spe_packet packet)
{
    return packet.type == LS_SPE_PACKET_END || packet.type == LS_SPE_PACKET_TIMESTAMP;
}

/* Gathers one record. Zero it before each. */
struct ls_spe_assembly {
    struct ls_spe_record record;
    bool begun;      /* it has a packet other than padding */
    bool malformed;  /* a malformed byte came after that */
    bool after_junk; /* a malformed byte came before that */
};

/* True when the packet is the record's last. */
bool ls_spe_assemble(struct ls_spe_assembly *assembly, struct ls_spe_packet packet);
/* Whether a record that has had its last packet can be trusted. */
bool ls_spe_is_whole(const struct ls_spe_assembly *assembly);

/* Of a code address. */
static inline uint64_t ls_spe_exception_level(uint64_t payload)
{
    return ls_bits(payload, 61, 2);
}

/* An address packet has 56 bits of address. Its top byte holds flags or a tag. */
static inline uint64_t ls_spe_address(uint64_t payload, bool kernel)
{
    return ls_bits(payload, 0, 56) | -(uint64_t)kernel << 56;
}

/* Non-secure code at EL1 or EL2 is the kernel's. */
static inline uint64_t ls_spe_code_address(uint64_t payload)
{
    return ls_spe_address(payload, (payload >> 61) - 5 < 2);
}

static inline uint64_t ls_spe_data_address(uint64_t payload)
{
    return ls_spe_address(payload, ls_bits(payload, 52, 4) == 0xf);
}
