#include "decode/spe/layout.h"

enum {
    HALF_SPAN = LS_SPE_LAYOUT_SPAN / 2,
    PROBES_AT_ONCE = 4,
};

_Static_assert(LS_SPE_MAX_PROBES % PROBES_AT_ONCE == 0, "probes are read in whole groups");

typedef uint64_t vector __attribute__((vector_size(16), aligned(1), may_alias));

struct ls_spe_layout ls_spe_spill_layout(void)
{
    struct ls_spe_layout layout = {0};
    for (unsigned field = 0; field < LS_SPE_FIELDS; field++) {
        layout.offsets[field] = (uint8_t)(field * sizeof(uint64_t));
        layout.masks[field] = UINT64_MAX;
    }
    return layout;
}

/* False if the record is too long, or has an alignment packet, whose size depends on its place. */
static bool describe(const uint8_t *bytes, struct ls_spe_layout *layout)
{
    for (unsigned at = 0; at < LS_SPE_LAYOUT_SPAN;) {
        struct ls_spe_packet packet = ls_spe_packet_at(bytes + at, LS_SPE_LAYOUT_SPAN - at, 0);
        if (packet.type == LS_SPE_PACKET_ALIGNMENT || packet.type == LS_SPE_PACKET_CUT_OFF)
            return false;
        for (unsigned payload = at + packet.size - packet.payload_size; at < payload; at++) {
            layout->headers[at] = bytes[at];
            layout->fixed[at] = UINT8_MAX;
        }
        struct ls_spe_slot slot = ls_spe_slot_of(packet);
        if (slot.field != LS_SPE_FIELDS) {
            layout->offsets[slot.field] = (uint8_t)at;
            layout->masks[slot.field] = slot.mask & ls_spe_byte_mask(packet.payload_size);
            if (slot.field >= LS_SPE_FIRST_TAGGED)
                layout->tags[slot.field - LS_SPE_FIRST_TAGGED] = slot.tag;
        }
        at += packet.payload_size;
        if (ls_spe_ends_record(packet)) {
            layout->body_size = (uint8_t)at;
            return true;
        }
    }
    return false;
}

static bool has_header_at(const struct ls_spe_layout *layout, unsigned offset)
{
    return offset < layout->body_size && layout->fixed[offset];
}

static bool differ_at(const struct ls_spe_layout *a, const struct ls_spe_layout *b, unsigned offset)
{
    return has_header_at(a, offset) && has_header_at(b, offset) &&
           a->headers[offset] != b->headers[offset];
}

static void enter(struct ls_spe_layouts *layouts, unsigned probe, unsigned id)
{
    const struct ls_spe_layout *layout = &layouts->items[id];
    unsigned offset = layouts->probes[probe];
    if (!has_header_at(layout, offset))
        return;
    for (unsigned byte = 0; byte <= UINT8_MAX; byte++)
        layouts->ruled_out[probe][byte] |= LS_BIT(id);
    layouts->ruled_out[probe][layout->headers[offset]] &= ~LS_BIT(id);
}

/* Makes sure that a probe tells two different layouts apart. False when there is no room. */
static bool separate(struct ls_spe_layouts *layouts, const struct ls_spe_layout *a,
                     const struct ls_spe_layout *b)
{
    for (unsigned probe = 0; probe < layouts->probe_count; probe++)
        if (differ_at(a, b, layouts->probes[probe]))
            return true;
    if (layouts->probe_count == LS_SPE_MAX_PROBES)
        return false;

    /* Headers fix what follows them, so two layouts first part at a header of both. */
    uint8_t offset = 0;
    while (!differ_at(a, b, offset))
        offset++;
    unsigned probe = layouts->probe_count++;
    layouts->probes[probe] = offset;
    for (unsigned id = 0; id < layouts->count; id++)
        enter(layouts, probe, id);
    return true;
}

/* The one layout that the bytes can have, if they have any. It may be one that is not in use. */
static inline unsigned candidate(const struct ls_spe_layouts *layouts, const uint8_t *bytes)
{
    uint64_t ruled_out = 0;
    const uint8_t *probes = layouts->probes;
    const uint64_t(*table)[UINT8_MAX + 1] = layouts->ruled_out;
    do {
        ruled_out |= (table[0][bytes[probes[0]]] | table[1][bytes[probes[1]]]) |
                     (table[2][bytes[probes[2]]] | table[3][bytes[probes[3]]]);
        table += PROBES_AT_ONCE;
        probes += PROBES_AT_ONCE;
    } while (probes < layouts->probes + layouts->probe_count);
    return __builtin_ctzll(~ruled_out | LS_BIT(LS_SPE_MAX_LAYOUTS - 1));
}

static bool has_body(const struct ls_spe_layout *layout, const uint8_t *bytes)
{
    for (unsigned at = 0; at < layout->body_size; at++)
        if ((bytes[at] & layout->fixed[at]) != layout->headers[at])
            return false;
    return true;
}

/* Makes the padding after this record part of its layout, but never more than there was before. */
static void fit_padding(struct ls_spe_layouts *layouts, unsigned id, const uint8_t *bytes)
{
    struct ls_spe_layout *layout = &layouts->items[id];
    unsigned size = layout->body_size;
    memset(layout->fixed + size, 0, LS_SPE_LAYOUT_SPAN - size);
    for (; size < layouts->sizes[id] && !bytes[size]; size++)
        layout->fixed[size] = UINT8_MAX;
    layouts->sizes[id] = (uint8_t)size;
    layouts->wide |= size > HALF_SPAN;

    layouts->stride = size;
    for (unsigned other = 0; other < layouts->count; other++)
        if (layouts->sizes[other] != size)
            layouts->stride = 0;
}

static bool add(struct ls_spe_layouts *layouts, const uint8_t *bytes)
{
    if (layouts->count == LS_SPE_MAX_LAYOUTS || layouts->probe_count == LS_SPE_MAX_PROBES)
        return false;
    struct ls_spe_layout layout = {0};
    if (!describe(bytes, &layout))
        return false;
    for (unsigned other = 0; other < layouts->count; other++)
        if (!separate(layouts, &layout, &layouts->items[other]))
            return false;

    unsigned id = layouts->count++;
    layouts->items[id] = layout;
    layouts->sizes[id] = layout.body_size > HALF_SPAN ? LS_SPE_LAYOUT_SPAN : HALF_SPAN;
    for (unsigned probe = 0; probe < layouts->probe_count; probe++)
        enter(layouts, probe, id);
    fit_padding(layouts, id, bytes);
    return true;
}

void ls_spe_layouts_learn(struct ls_spe_layouts *layouts, const uint8_t *bytes)
{
    unsigned id = candidate(layouts, bytes);
    if (id < layouts->count && has_body(&layouts->items[id], bytes))
        fit_padding(layouts, id, bytes);
    else if (!add(layouts, bytes))
        layouts->misses++;
}

void ls_spe_layouts_forget(struct ls_spe_layouts *layouts)
{
    memset(layouts->ruled_out, 0, layouts->probe_count * sizeof(*layouts->ruled_out));
    memset(layouts, 0, offsetof(struct ls_spe_layouts, ruled_out));
}

static inline bool half_differs(const struct ls_spe_layout *layout, const uint8_t *bytes,
                                size_t start)
{
    const vector *actual = (const vector *)(bytes + start);
    const vector *fixed = __builtin_assume_aligned(layout->fixed + start, sizeof(vector));
    const vector *headers = __builtin_assume_aligned(layout->headers + start, sizeof(vector));
    vector difference = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < HALF_SPAN / sizeof(vector); i++)
        difference |= (actual[i] & fixed[i]) ^ headers[i];
    return difference[0] | difference[1];
}

/* With a stride, finding the next record need not wait for this one to be recognised. */
static inline __attribute__((always_inline)) size_t match(const struct ls_spe_layouts *layouts,
                                                          const uint8_t **at, const uint8_t *end,
                                                          struct ls_spe_view *restrict views,
                                                          size_t limit, bool has_stride)
{
    const uint8_t *bytes = *at;
    size_t count = 0;
    while (count < limit && end - bytes >= LS_SPE_LAYOUT_SPAN) {
        if (LS_UNLIKELY(!*bytes)) {
            uint64_t word = ls_spe_load(bytes);
            bytes += word ? __builtin_ctzll(word) / 8 : 8;
            continue;
        }
        __builtin_prefetch(bytes + LS_SPE_READ_AHEAD);
        unsigned id = candidate(layouts, bytes);
        const struct ls_spe_layout *layout = &layouts->items[id];
        if (LS_UNLIKELY(id >= layouts->count || half_differs(layout, bytes, 0) ||
                        (layouts->wide && half_differs(layout, bytes, HALF_SPAN))))
            break;
        views[count++] = (struct ls_spe_view){bytes, layout};
        bytes += has_stride ? layouts->stride : layouts->sizes[id];
    }
    *at = bytes;
    return count;
}

size_t ls_spe_layouts_match(const struct ls_spe_layouts *layouts, const uint8_t **at,
                            const uint8_t *end, struct ls_spe_view *views, size_t limit)
{
    return layouts->stride ? match(layouts, at, end, views, limit, true)
                           : match(layouts, at, end, views, limit, false);
}
