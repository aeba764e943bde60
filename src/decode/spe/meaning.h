/*
 * What an Arm SPE record's operation, events and data source mean: its groups and its data_src
 * word. The rules are worked out into tables once, so a record costs a few loads and no branch.
 */
#pragma once

#include "base/error.h"
#include "decode/spe/record.h"

/* The bits of the events packet that decide groups and data_src. */
enum ls_spe_event {
    LS_SPE_L1D_ACCESS = 1 << 2,
    LS_SPE_L1D_MISS = 1 << 3,
    LS_SPE_TLB_ACCESS = 1 << 4,
    LS_SPE_TLB_MISS = 1 << 5,
    LS_SPE_LLC_ACCESS = 1 << 8,
    LS_SPE_LLC_MISS = 1 << 9,
    LS_SPE_REMOTE = 1 << 10,
    LS_SPE_L2D_ACCESS = 1 << 19,
    LS_SPE_L2D_MISS = 1 << 20,
    LS_SPE_MODIFIED = 1 << 21,
    LS_SPE_RECENTLY_FETCHED = 1 << 22,
    LS_SPE_SNOOPED = 1 << 23,
};

/* Its other bits that we use. */
enum {
    LS_SPE_NOT_TAKEN = 1 << 6,
    LS_SPE_MISPREDICTED = 1 << 7,
    LS_SPE_MISALIGNED = 1 << 11,
    LS_SPE_IN_TRANSACTION = 1 << 16,
    LS_SPE_PARTIAL_PREDICATE = 1 << 17,
    LS_SPE_EMPTY_PREDICATE = 1 << 18,
};

enum ls_spe_kind {
    LS_SPE_KIND_LOAD,
    LS_SPE_KIND_STORE,
    LS_SPE_KIND_VECTOR, /* in the memory group, though it neither loads nor stores */
    LS_SPE_KIND_OTHER,
    LS_SPE_KINDS,
};

enum {
    LS_SPE_EVENT_KEYS = 1 << 12,
    LS_SPE_GROUP_KEYS = 1 << 7, /* the low bits of an event key decide the groups */
    /* Source codes from here up mean nothing on any core. */
    LS_SPE_SOURCE_UNKNOWN = 31,
    LS_SPE_SOURCE_ABSENT,
};

/* Packs the bits of enum ls_spe_event together. */
static inline unsigned ls_spe_event_key(uint64_t events)
{
    unsigned low = (unsigned)events;
    return (low >> 2 & 0xf) | (low >> 4 & 0x70) | (low >> 12 & 0xf80);
}

/* From LS_SPE_SOURCE, to a code of at most LS_SPE_SOURCE_ABSENT. */
static inline unsigned ls_spe_source_code(uint64_t source)
{
    unsigned tagged = (unsigned)source;
    return LS_MIN(tagged & UINT16_MAX, LS_SPE_SOURCE_UNKNOWN) + (tagged ? 0 : LS_SPE_SOURCE_ABSENT);
}

/* What is the same on every core. */
struct ls_spe_meanings {
    struct ls_spe_operation {
        uint16_t groups; /* enum ls_group */
        uint16_t kind;   /* enum ls_spe_kind */
    } operations[LS_SPE_OPERATIONS];
    uint16_t event_groups[LS_SPE_GROUP_KEYS];
    uint64_t event_words[2][LS_SPE_EVENT_KEYS]; /* for loads, then for stores */
};

void ls_spe_meanings_init(struct ls_spe_meanings *meanings);

enum {
    LS_SPE_NEOVERSE_N1 = 0x410fd0c0,
};

/* MIDR_EL1 less its variant and revision. */
static inline uint32_t ls_spe_model_of(uint64_t midr)
{
    return midr & 0xff0ffff0;
}

struct ls_spe_core {
    uint64_t midr;      /* 0 when unknown */
    bool reports_snoop; /* it implements LS_SPE_SNOOPED */
};

/* `model` is a core's name, or its MIDR in hexadecimal. */
[[nodiscard]] struct ls_error *ls_spe_midr_parse(const char *model, uint64_t *midr);
/* Whether there is a table of this core's source codes. */
bool ls_spe_knows_sources(uint64_t midr);

/* What one type of core means by each source code. */
struct ls_spe_sources {
    struct ls_spe_source {
        uint64_t word;
        uint64_t from_events; /* the bits that the source leaves to the events */
    } codes[LS_SPE_SOURCE_ABSENT + 1][LS_SPE_KINDS];
};

void ls_spe_sources_init(struct ls_spe_sources *sources, struct ls_spe_core core);

static inline unsigned ls_spe_groups(const struct ls_spe_meanings *meanings, uint64_t operation,
                                     unsigned event_key)
{
    return meanings->operations[operation].groups |
           meanings->event_groups[event_key % LS_SPE_GROUP_KEYS];
}

static inline uint64_t ls_spe_data_src(const struct ls_spe_meanings *meanings,
                                       const struct ls_spe_sources *sources, uint64_t operation,
                                       unsigned event_key, unsigned code)
{
    unsigned kind = meanings->operations[operation].kind;
    const struct ls_spe_source *known = &sources->codes[code][kind];
    return known->word | (meanings->event_words[kind % 2][event_key] & known->from_events);
}
