/*
 * The quick way through Arm SPE records. A core writes the same few sequences of packet headers
 * again and again. Each sequence that the packet decoder meets is kept as a layout; later records
 * are recognised by comparing their header bytes, and their fields are loaded from known offsets.
 */
#pragma once

#include "base/align.h"
#include "decode/spe/record.h"

enum {
    LS_SPE_MAX_LAYOUTS = 64,  /* a set of layouts is one word */
    LS_SPE_LAYOUT_SPAN = 128, /* the longest record that can have a layout */
    LS_SPE_HALF_SPAN = LS_SPE_LAYOUT_SPAN / 2,
    LS_SPE_MAX_PROBES = 40,
    LS_SPE_PROBES_AT_ONCE = 4,
};

static_assert(LS_SPE_MAX_PROBES % LS_SPE_PROBES_AT_ONCE == 0, "probes are read in whole groups");

/* A field is (the word at its offset & mask) | tag. */
struct ls_spe_layout {
    alignas(LS_HOST_LINE) uint8_t headers[LS_SPE_LAYOUT_SPAN]; /* zero where `fixed` is */
    uint8_t fixed[LS_SPE_LAYOUT_SPAN];                         /* 0xff at headers and padding */
    uint64_t masks[LS_SPE_FIELDS];
    uint64_t tags[LS_SPE_FIELDS - LS_SPE_FIRST_TAGGED];
    uint8_t offsets[LS_SPE_FIELDS];
    uint8_t body_size; /* up to the end of the last packet */
};

/* Start it with ls_spe_layouts_forget. */
struct ls_spe_layouts {
    unsigned count;
    unsigned probe_count;
    unsigned misses; /* records that could not be learned */
    unsigned stride; /* the size that all layouts have, or 0 */
    bool wide;       /* some layout is longer than half the span */
    /* With the least padding that has been seen to follow. */
    uint8_t sizes[LS_SPE_MAX_LAYOUTS];
    /* Offsets at which the bytes tell all layouts apart, and the layouts that each allows. */
    uint8_t probes[LS_SPE_MAX_PROBES];
    uint64_t allowed[LS_SPE_MAX_PROBES][UINT8_MAX + 1];
    /* A size that is a power of two makes indexing one shift. */
    union ls_spe_item {
        struct ls_spe_layout layout;
        uint8_t padding[512];
    } items[LS_SPE_MAX_LAYOUTS];
};

/* A record, where it lies. */
struct ls_spe_view {
    const uint8_t *bytes;
    const struct ls_spe_layout *layout;
};

static inline uint64_t ls_spe_get(struct ls_spe_view view, enum ls_spe_field field)
{
    const struct ls_spe_layout *layout = view.layout;
    uint64_t value = ls_spe_load(view.bytes + layout->offsets[field]) & layout->masks[field];
    return field < LS_SPE_FIRST_TAGGED ? value : value | layout->tags[field - LS_SPE_FIRST_TAGGED];
}

/* A record that has no layout, in a form that can be viewed. */
struct ls_spe_spill {
    uint64_t little_endian[LS_SPE_FIELDS];
};

/* The layout of every spill. */
struct ls_spe_layout ls_spe_spill_layout(void);

/* Learns from a whole record with a span of readable bytes. */
void ls_spe_layouts_learn(struct ls_spe_layouts *layouts, const uint8_t *bytes);
void ls_spe_layouts_forget(struct ls_spe_layouts *layouts);

static inline uint64_t ls_spe_layouts_allowed(const struct ls_spe_layouts *layouts, size_t first,
                                              const uint8_t *bytes)
{
    const uint8_t *probes = layouts->probes + first;
    const uint64_t (*table)[UINT8_MAX + 1] = layouts->allowed + first;
    return (table[0][bytes[probes[0]]] & table[1][bytes[probes[1]]]) &
           (table[2][bytes[probes[2]]] & table[3][bytes[probes[3]]]);
}

/* The one layout that the bytes can have, if they have any. One not in use fits no bytes. */
static inline size_t ls_spe_layouts_candidate(const struct ls_spe_layouts *layouts,
                                              const uint8_t *bytes)
{
    uint64_t allowed = ls_spe_layouts_allowed(layouts, 0, bytes);
    for (size_t first = LS_SPE_PROBES_AT_ONCE; LS_UNLIKELY(first < layouts->probe_count);
         first += LS_SPE_PROBES_AT_ONCE)
        allowed &= ls_spe_layouts_allowed(layouts, first, bytes);
    return (unsigned)__builtin_ctzll(allowed | LS_BIT(LS_SPE_MAX_LAYOUTS - 1));
}
