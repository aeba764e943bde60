/* Parts the members of a struct, in whichever of the nested types they lie together. */
#include "analysis/explain/advice/adviser.h"

enum {
    MOST_LISTED = 16, /* members, in a sentence that gives a new order */
};

/* A part, at its offset in the type at hand. */
struct use {
    uint64_t offset;
    uint64_t size;
    unsigned group;
};

typedef LS_VECTOR(struct use) use_list;

/* An anonymous struct or union goes by its first member, and a base class by its type. */
static const char *name_of(const struct ls_member *member)
{
    while (!member->name && !member->is_base && member->type && member->type->member_count)
        member = &member->type->members[0];
    if (member->name)
        return member->name;
    return member->type ? member->type->name : "?";
}

static struct ls_advice *record(struct ls_adviser *adviser, const struct ls_layout *layout,
                                enum ls_remedy remedy)
{
    struct ls_advice *change =
        ls_adviser_change(adviser, remedy, layout->type->name, layout->slots.count);
    if (!change)
        return nullptr;
    change->old_size = layout->type->size;
    change->new_size = layout->size;
    for (size_t i = 0; i < layout->slots.count; i++) {
        const struct ls_slot *slot = &layout->slots.items[i];
        change->layout.items[i] = (struct ls_placement){name_of(slot->member), slot->offset,
                                                        slot->size, slot->starts_line};
    }
    return change;
}

static void say_order(struct ls_adviser *adviser, const struct ls_layout *layout)
{
    bool lists_all = layout->slots.count <= MOST_LISTED;
    const char *separator = lists_all ? "put the members in the order " : "move ";
    LS_FOR_EACH(slot, &layout->slots) {
        if (ls_member_is_pinned(slot->member) || (!lists_all && slot->group < LS_GROUP_FIRST_OWNED))
            continue;
        LS_SAY(adviser, "%s`%s`", separator, name_of(slot->member));
        separator = ", ";
    }
    LS_SAY(adviser, "%s, and ", lists_all ? "" : " to the end, in that order");
}

static void say_aligned(struct ls_adviser *adviser, const struct ls_layout *layout)
{
    size_t count = ls_layout_aligned(layout);
    size_t index = 0;
    bool has_bit_field = false;
    bool in_rust = adviser->dialect == LS_DIALECT_RUST;
    LS_SAY(adviser, in_rust ? "wrap " : "declare ");
    LS_FOR_EACH(slot, &layout->slots) {
        if (!slot->starts_line)
            continue;
        ls_say_separator(adviser, index++, count);
        LS_SAY(adviser, "%s`%s`", slot->member->is_base ? "the class " : "", name_of(slot->member));
        has_bit_field |= slot->member->bit_size != 0;
    }
    if (in_rust)
        LS_SAY(adviser, " in `%s struct Padded<T>(T);`", adviser->specifier);
    else if (has_bit_field && adviser->dialect != LS_DIALECT_KERNEL)
        LS_SAY(adviser, " with __attribute__((aligned(%u)))", adviser->alignment);
    else
        LS_SAY(adviser, " with %s", adviser->specifier);
    LS_SAY(adviser, ", so that %s starts a %s. ", count > 1 ? "each" : "it",
           adviser->alignment > adviser->line_size ? "pair of lines" : "new line");
}

struct ls_error *ls_advise_whole_type(struct ls_adviser *adviser, const struct ls_type *type,
                                      enum ls_remedy remedy, const char *what)
{
    LS_AUTO(ls_layout_free) struct ls_layout layout = {};
    LS_NEED(ls_layout_init(&layout, type, adviser->alignment));
    LS_FOR_EACH(slot, &layout.slots)
        slot->offset = slot->member->offset;
    layout.size = ls_round_up(type->size, adviser->alignment);
    struct ls_advice *change = record(adviser, &layout, remedy);
    LS_NEED(change);
    change->layout.items[0].starts_line = true;

    /* C has no alignas for a type. */
    const struct ls_member *first = &type->members[0];
    bool in_c = adviser->dialect == LS_DIALECT_C;
    if (in_c && first->name && !first->bit_size) {
        LS_SAY(adviser, "In ");
        ls_say_type(adviser, type);
        LS_SAY(adviser, ", declare the first member, `%s`, with %s. ", first->name,
               adviser->specifier);
    } else {
        LS_SAY(adviser, "Declare ");
        ls_say_type(adviser, type);
        if (in_c)
            LS_SAY(adviser, " with __attribute__((aligned(%u))). ", adviser->alignment);
        else
            LS_SAY(adviser, " with %s. ", adviser->specifier);
    }
    ls_say_growth(adviser, what, change, true);
    return nullptr;
}

/* A member that follows padding was set apart on purpose, and must not slide into a busy line. */
static void keep_padded_apart(struct ls_layout *layout, unsigned spare_group)
{
    for (size_t i = 1; i < layout->slots.count; i++) {
        struct ls_slot *slot = &layout->slots.items[i];
        const struct ls_member *before = slot[-1].member;
        if (!slot->group && !slot[-1].group && before->name && strstr(before->name, "pad") &&
            before->type && before->type->kind == LS_TYPE_ARRAY &&
            slot->member->offset % layout->line == 0)
            slot->group = spare_group++;
    }
}

static struct ls_error *separate(struct ls_adviser *adviser, const struct ls_type *type,
                                 const use_list *uses, unsigned depth, uint64_t *new_size);

/* Gives a slot its group, or else parts the groups within it. */
static struct ls_error *fill_slot(struct ls_adviser *adviser, struct ls_slot *slot,
                                  const use_list *uses, unsigned depth)
{
    const struct ls_member *member = slot->member;
    bool is_flexible = !member->size && member->type && member->type->kind == LS_TYPE_ARRAY;
    LS_AUTO(ls_vector_free) use_list inner = {};
    LS_FOR_EACH(use, uses) {
        uint64_t offset = use->offset - member->offset;
        if (use->offset < member->offset || (offset >= member->size && !is_flexible))
            continue;
        LS_NEED(LS_PUSH(&inner, (struct use){offset, use->size, use->group}));
        slot->group = LS_MAX(slot->group, use->group);
    }
    uint64_t new_size = 0;
    LS_TRY(separate(adviser, member->type, &inner, depth + 1, &new_size));
    slot->fills_lines = new_size != 0;
    slot->size = LS_MAX(new_size, slot->size);
    return nullptr;
}

static struct ls_error *separate_members(struct ls_adviser *adviser, const struct ls_type *type,
                                         const use_list *uses, unsigned depth, uint64_t *new_size)
{
    LS_AUTO(ls_layout_free) struct ls_layout layout = {};
    LS_NEED(ls_layout_init(&layout, type, adviser->alignment));
    bool inner_changed = false;
    size_t used = 0;
    LS_FOR_EACH(slot, &layout.slots) {
        LS_TRY(fill_slot(adviser, slot, uses, depth));
        inner_changed |= slot->fills_lines;
        used += slot->group != LS_GROUP_COLD;
    }
    if (used < 2 && !inner_changed)
        return nullptr;
    keep_padded_apart(&layout, LS_GROUP_FIRST_OWNED + (unsigned)adviser->finding->parts.count);
    LS_NEED(ls_layout_solve(&layout));
    *new_size = layout.size;
    if (!ls_layout_aligned(&layout))
        return inner_changed
                   ? nullptr
                   : ls_advise_whole_type(adviser, type, LS_REMEDY_ALIGN_MEMBERS, "The struct");

    const struct ls_advice *change =
        record(adviser, &layout,
               layout.is_reordered ? LS_REMEDY_REORDER_MEMBERS : LS_REMEDY_ALIGN_MEMBERS);
    LS_NEED(change);
    LS_SAY(adviser, "In ");
    ls_say_type(adviser, type);
    LS_SAY(adviser, ", ");
    if (layout.is_reordered)
        say_order(adviser, &layout);
    say_aligned(adviser, &layout);
    if (layout.is_reordered)
        LS_SAY(adviser, "Check initialisers that go by the order. ");
    ls_say_growth(adviser, "The struct", change, layout.is_exact);
    return nullptr;
}

static struct ls_error *separate_in_elements(struct ls_adviser *adviser, const struct ls_type *type,
                                             const use_list *uses, unsigned depth,
                                             uint64_t *new_size)
{
    if (!type->element || !type->element->size)
        return nullptr;
    LS_AUTO(ls_vector_free) use_list inner = {};
    LS_NEED(LS_APPEND(&inner, uses));
    LS_FOR_EACH(use, &inner)
        use->offset %= type->element->size;
    LS_TRY(separate(adviser, type->element, &inner, depth + 1, new_size));
    *new_size *= LS_MAX(type->element_count, 1);
    return nullptr;
}

/* Only within one alternative can anything be parted. */
static struct ls_error *separate_in_union(struct ls_adviser *adviser, const struct ls_type *type,
                                          const use_list *uses, unsigned depth, uint64_t *new_size)
{
    struct ls_path path;
    ls_type_path(type, uses->items[0].offset, (unsigned)uses->items[0].size, &path);
    if (path.count)
        LS_TRY(separate(adviser, path.steps[0].type, uses, depth + 1, new_size));
    if (*new_size)
        *new_size = LS_MAX(*new_size, ls_round_up(type->size, adviser->alignment));
    return nullptr;
}

/* Leaves `new_size` at 0 unless the type changes. */
static struct ls_error *separate(struct ls_adviser *adviser, const struct ls_type *type,
                                 const use_list *uses, unsigned depth, uint64_t *new_size)
{
    bool differ = false;
    LS_FOR_EACH(use, uses)
        differ |= use->group != uses->items[0].group;
    if (!differ || !type || type->is_opaque || depth >= LS_MAX_TYPE_DEPTH)
        return nullptr;
    if (type->kind == LS_TYPE_ARRAY)
        return separate_in_elements(adviser, type, uses, depth, new_size);
    if (type->kind == LS_TYPE_UNION)
        return separate_in_union(adviser, type, uses, depth, new_size);
    return ls_type_is_editable(type) ? separate_members(adviser, type, uses, depth, new_size)
                                     : nullptr;
}

struct ls_error *ls_advise_members(struct ls_adviser *adviser, size_t object)
{
    const struct ls_finding *finding = adviser->finding;
    LS_AUTO(ls_vector_free) use_list uses = {};
    bool is_written = false, other_is_written = false;
    for (size_t i = 0; i < finding->parts.count; i++) {
        const struct ls_part *part = &finding->parts.items[i];
        *(part->object == object ? &is_written : &other_is_written) |= ls_writers_of(part).count;
        if (part->object == object)
            LS_NEED(LS_PUSH(&uses, (struct use){part->offset, part->size, adviser->groups[i]}));
    }
    /* A neighbour that is only read has nothing to keep apart. */
    if (other_is_written && !is_written)
        return nullptr;
    uint64_t new_size = 0;
    return separate(adviser, finding->objects.items[object].type, &uses, 0, &new_size);
}
