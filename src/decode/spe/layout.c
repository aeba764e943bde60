#include "decode/spe/layout.h"

struct ls_spe_layout ls_spe_spill_layout(void)
{
    struct ls_spe_layout layout = {};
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
    const struct ls_spe_layout *layout = &layouts->items[id].layout;
    unsigned offset = layouts->probes[probe];
    if (!has_header_at(layout, offset))
        return;
    for (unsigned byte = 0; byte <= UINT8_MAX; byte++)
        layouts->allowed[probe][byte] &= ~LS_BIT(id);
    layouts->allowed[probe][layout->headers[offset]] |= LS_BIT(id);
}

/* A probe that is not in use allows all. */
static void clear_probes(struct ls_spe_layouts *layouts, unsigned first)
{
    memset(layouts->allowed + first, UINT8_MAX, LS_SPE_PROBES_AT_ONCE * sizeof(*layouts->allowed));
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
    if (probe % LS_SPE_PROBES_AT_ONCE == 0)
        clear_probes(layouts, probe);
    layouts->probes[probe] = offset;
    for (unsigned id = 0; id < layouts->count; id++)
        enter(layouts, probe, id);
    return true;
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
    struct ls_spe_layout *layout = &layouts->items[id].layout;
    unsigned size = layout->body_size;
    memset(layout->fixed + size, 0, LS_SPE_LAYOUT_SPAN - size);
    for (; size < layouts->sizes[id] && !bytes[size]; size++)
        layout->fixed[size] = UINT8_MAX;
    layouts->sizes[id] = (uint8_t)size;
    layouts->wide |= size > LS_SPE_HALF_SPAN;

    layouts->stride = size;
    for (unsigned other = 0; other < layouts->count; other++)
        if (layouts->sizes[other] != size)
            layouts->stride = 0;
}

static bool add(struct ls_spe_layouts *layouts, const uint8_t *bytes)
{
    if (layouts->count == LS_SPE_MAX_LAYOUTS || layouts->probe_count == LS_SPE_MAX_PROBES)
        return false;
    struct ls_spe_layout layout = {};
    if (!describe(bytes, &layout))
        return false;
    for (unsigned other = 0; other < layouts->count; other++)
        if (!separate(layouts, &layout, &layouts->items[other].layout))
            return false;

    unsigned id = layouts->count++;
    layouts->items[id].layout = layout;
    layouts->sizes[id] =
        layout.body_size > LS_SPE_HALF_SPAN ? LS_SPE_LAYOUT_SPAN : LS_SPE_HALF_SPAN;
    for (unsigned probe = 0; probe < layouts->probe_count; probe++)
        enter(layouts, probe, id);
    fit_padding(layouts, id, bytes);
    return true;
}

void ls_spe_layouts_learn(struct ls_spe_layouts *layouts, const uint8_t *bytes)
{
    unsigned id = (unsigned)ls_spe_layouts_candidate(layouts, bytes);
    if (id < layouts->count && has_body(&layouts->items[id].layout, bytes))
        fit_padding(layouts, id, bytes);
    else if (!add(layouts, bytes))
        layouts->misses++;
}

void ls_spe_layouts_forget(struct ls_spe_layouts *layouts)
{
    memset(layouts, 0, offsetof(struct ls_spe_layouts, allowed));
    clear_probes(layouts, 0);
    for (size_t id = 0; id < LS_SPE_MAX_LAYOUTS; id++) {
        layouts->items[id].layout.fixed[0] = 0;
        layouts->items[id].layout.headers[0] = UINT8_MAX;
    }
}
