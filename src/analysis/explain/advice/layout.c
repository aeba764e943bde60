#include "analysis/explain/advice/layout.h"

#include <limits.h>

bool ls_member_is_pinned(const struct ls_member *member)
{
    return member->is_base || (member->name && !strncmp(member->name, "_vptr", strlen("_vptr")));
}

bool ls_layout_init(struct ls_layout *layout, const struct ls_type *type, unsigned line)
{
    *layout = (struct ls_layout){.type = type, .line = line};
    for (size_t i = 0; i < type->member_count; i++) {
        const struct ls_member *member = &type->members[i];
        if (!LS_PUSH(&layout->slots, (struct ls_slot){.member = member, .size = member->size}))
            return false;
    }
    return true;
}

void ls_layout_free(struct ls_layout *layout)
{
    ls_vector_free(&layout->slots);
}

size_t ls_layout_aligned(const struct ls_layout *layout)
{
    size_t count = 0;
    LS_FOR_EACH(slot, &layout->slots)
        count += slot->starts_line;
    return count;
}

/* Positions are in bits from here on, for the sake of bit-fields. */
static uint64_t present_start(const struct ls_member *member)
{
    return member->offset * CHAR_BIT + member->bit_offset;
}

static uint64_t bits_of(const struct ls_member *member, uint64_t size)
{
    return member->bit_size ? member->bit_size : size * CHAR_BIT;
}

static uint64_t bytes_to(uint64_t position)
{
    return ls_round_up(position, CHAR_BIT) / CHAR_BIT;
}

/* A bit-field follows at once, unless it would straddle two units of its declared type. */
static uint64_t natural_start(const struct ls_type *type, const struct ls_member *member,
                              uint64_t end)
{
    uint64_t packing = LS_MAX(type->alignment, 1);
    if (!member->bit_size)
        return ls_round_up(end, LS_MIN(LS_MAX(member->alignment, 1), packing) * CHAR_BIT);
    uint64_t unit = member->type ? member->type->size * CHAR_BIT : 0;
    bool straddles = unit && end % unit + member->bit_size > unit;
    return straddles && packing * CHAR_BIT >= unit ? ls_round_up(end, unit) : end;
}

/* Unnamed bit-fields, virtual bases and the like leave gaps that debug info does not explain. */
static bool follows_rules(const struct ls_type *type)
{
    uint64_t end = 0;
    for (size_t i = 0; i < type->member_count; i++) {
        const struct ls_member *member = &type->members[i];
        bool after_base = i && member[-1].is_base;
        if (!member->is_base && !after_base &&
            natural_start(type, member, end) != present_start(member))
            return false;
        end = present_start(member) + bits_of(member, member->size);
    }
    return ls_round_up(bytes_to(end), type->alignment) == type->size;
}

/* Aligns each member that would otherwise share a line with an earlier one of another group. */
static void place(struct ls_layout *layout)
{
    uint64_t line = (uint64_t)layout->line * CHAR_BIT;
    uint64_t end = 0;
    uint64_t taken_until = 0; /* the end of the last line that a group holds */
    unsigned holder = LS_GROUP_COLD;
    bool moved = false;
    LS_FOR_EACH(slot, &layout->slots) {
        const struct ls_member *member = slot->member;
        moved |= member != &layout->type->members[slot - layout->slots.items];
        uint64_t start = moved ? natural_start(layout->type, member, end) : present_start(member);
        bool clashes = slot->group && slot->group != holder && start < taken_until;
        slot->starts_line |= clashes && !slot->fills_lines;
        if (slot->starts_line || slot->fills_lines) {
            start = ls_round_up(LS_MAX(start, end), line);
            moved |= start != present_start(member) || slot->size != member->size;
        }
        /* What has no name is aligned through its type, which then grows. */
        if (slot->starts_line && !member->name && !member->bit_size) {
            slot->size = ls_round_up(slot->size, layout->line);
            moved = true;
        }
        slot->offset = start / CHAR_BIT;
        end = start + bits_of(member, slot->size);
        if (slot->group) {
            holder = slot->group;
            taken_until = ls_round_up(LS_MAX(end, start + 1), line);
        }
    }
    uint64_t alignment = LS_MAX(layout->type->alignment, layout->line);
    layout->size = ls_round_up(moved ? bytes_to(end) : layout->type->size, alignment);
}

static bool is_flexible(const struct ls_layout *layout, const struct ls_slot *slot)
{
    return !slot->size && slot->member == &layout->type->members[layout->type->member_count - 1];
}

struct ranked_slot {
    uint64_t rank;
    struct ls_slot slot;
};

static int by_rank(const void *left, const void *right)
{
    const struct ranked_slot *a = left;
    const struct ranked_slot *b = right;
    int order = LS_COMPARE(a->rank, b->rank);
    return order ? order : LS_COMPARE(a->slot.member, b->slot.member);
}

/* Cold members go with the read-mostly ones, at the front. */
static uint64_t rank_in_c(const struct ls_layout *layout, const struct ls_slot *slot)
{
    if (ls_member_is_pinned(slot->member))
        return 0;
    return is_flexible(layout, slot) ? UINT64_MAX : LS_MAX(slot->group, LS_GROUP_READ_MOSTLY);
}

/* rustc puts the most aligned fields first. */
static uint64_t rank_in_rust(const struct ls_layout *layout, const struct ls_slot *slot)
{
    return UINT64_MAX - (slot->fills_lines ? layout->line : slot->member->alignment);
}

static bool sort_slots(struct ls_layout *layout,
                       uint64_t (*rank)(const struct ls_layout *, const struct ls_slot *))
{
    LS_AUTO(ls_vector_free) LS_VECTOR(struct ranked_slot) ranked = {};
    LS_FOR_EACH(slot, &layout->slots)
        if (!LS_PUSH(&ranked, (struct ranked_slot){rank(layout, slot), *slot}))
            return false;
    LS_SORT(&ranked, by_rank);
    for (size_t i = 0; i < ranked.count; i++)
        layout->slots.items[i] = ranked.items[i].slot;
    return true;
}

/* Rust aligns types and not fields, so the fields of every group but the lowest are wrapped. */
static bool solve_in_rust(struct ls_layout *layout)
{
    unsigned lowest = UINT_MAX;
    LS_FOR_EACH(slot, &layout->slots)
        if (slot->group && !slot->fills_lines)
            lowest = LS_MIN(lowest, slot->group);
    LS_FOR_EACH(slot, &layout->slots) {
        if (slot->group <= lowest || slot->fills_lines)
            continue;
        slot->starts_line = slot->fills_lines = true;
        slot->size = ls_round_up(slot->size, layout->line);
    }
    if (!sort_slots(layout, rank_in_rust))
        return false;
    place(layout);
    return true;
}

bool ls_layout_solve(struct ls_layout *layout)
{
    layout->is_exact = follows_rules(layout->type);
    if (layout->type->language == LS_LANGUAGE_RUST)
        return solve_in_rust(layout);

    LS_AUTO(ls_layout_free)
    struct ls_layout grouped = {.type = layout->type, .line = layout->line, .is_reordered = true};
    if (!LS_APPEND(&grouped.slots, &layout->slots) || !sort_slots(&grouped, rank_in_c))
        return false;
    place(layout);
    place(&grouped);
    size_t aligned = ls_layout_aligned(&grouped);
    if (aligned && aligned < ls_layout_aligned(layout) && grouped.size < layout->size) {
        struct ls_layout in_order = *layout;
        grouped.is_exact = layout->is_exact;
        *layout = grouped;
        grouped = in_order;
    }
    /* Whether the members after an aligned base use its padding depends on its constructors. */
    LS_FOR_EACH(slot, &layout->slots)
        if (slot->member->is_base && (slot->starts_line || slot->fills_lines))
            layout->is_exact = false;
    return true;
}
