/* Parts data that shares a line by accident. The way depends on how it came to lie together. */
#include "analysis/explain/advice/adviser.h"

#include <inttypes.h>

enum {
    MOST_RANGES = 6, /* of bytes, in one sentence */
};

/*
 * The type of the elements to pad. Of nested arrays it takes the outermost whose elements are small
 * or are rows that end within a line, else the innermost, whose padding parts the outer ones too.
 */
static const struct ls_type *shared_element(const struct ls_adviser *adviser,
                                            const struct ls_part *part)
{
    /* Through a pointer, the object's type is already the element's. */
    const struct ls_type *element = adviser->finding->objects.items[part->object].type;
    if (!element)
        return nullptr;
    struct ls_path path;
    ls_type_path(element, part->offset, 0, &path);
    for (const struct ls_step *step = path.steps; step < path.steps + path.count; step++) {
        if (step->member || step->container->element_count == 1)
            continue;
        element = step->type;
        if (element->size % adviser->alignment &&
            (element->size < adviser->alignment || element->kind == LS_TYPE_ARRAY))
            break;
    }
    return element;
}

/* The costliest part that lies in an array, else the first. */
static const struct ls_part *example_element(const struct ls_finding *finding)
{
    const struct ls_part *example = nullptr;
    LS_FOR_EACH(part, &finding->parts)
        if (part->full_name && strstr(part->full_name, "[]") &&
            (!example || part->cost.weight > example->cost.weight))
            example = part;
    return example ? example : finding->parts.items;
}

static void say_wrapper(struct ls_adviser *adviser, const struct ls_type *type)
{
    const char *specifier = adviser->specifier;
    int stem = (int)strcspn(type->name, "[");
    const char *bounds = type->name + stem;
    if (adviser->dialect == LS_DIALECT_RUST)
        LS_SAY(adviser, "`%s struct Padded(%s);`", specifier, type->name);
    else if (adviser->dialect == LS_DIALECT_KERNEL)
        LS_SAY(adviser, "`struct { %.*s value%s; } %s`", stem, type->name, bounds, specifier);
    else
        LS_SAY(adviser, "`struct padded { %s %.*s value%s; }`", specifier, stem, type->name,
               bounds);
}

/* For a type that cannot itself be aligned. */
static struct ls_error *wrap(struct ls_adviser *adviser, const char *subject,
                             const struct ls_type *type, enum ls_remedy remedy)
{
    struct ls_advice *change = ls_adviser_change(adviser, remedy, subject, 1);
    LS_NEED(change);
    change->old_size = type->size;
    change->new_size = ls_round_up(type->size, adviser->alignment);
    change->layout.items[0] = (struct ls_placement){"value", 0, type->size, true};
    say_wrapper(adviser, type);
    LS_SAY(adviser, ". ");
    ls_say_growth(adviser, "Each", change, true);
    return nullptr;
}

/* "counts", or "pool.counts" for an array that is a member. */
static const char *array_name(struct ls_adviser *adviser, const struct ls_part *part)
{
    const struct ls_object *object = &adviser->finding->objects.items[part->object];
    const char *bracket = part->full_name ? strstr(part->full_name, "[]") : nullptr;
    if (bracket)
        return ls_arena_copy(adviser->arena, part->full_name, (size_t)(bracket - part->full_name));
    return object->reached_by ? object->reached_by : object->name;
}

static struct ls_error *pad_elements(struct ls_adviser *adviser)
{
    const struct ls_finding *finding = adviser->finding;
    const struct ls_part *part = example_element(finding);
    const struct ls_type *element = shared_element(adviser, part);
    if (!element || !element->size)
        return nullptr;
    if (ls_type_is_editable(element)) {
        LS_TRY(ls_advise_whole_type(adviser, element, LS_REMEDY_PAD_ELEMENTS, "Each element"));
    } else {
        const char *array = array_name(adviser, part);
        LS_NEED(array);
        LS_SAY(adviser, "Make each element of `%s` a ", array);
        LS_TRY(wrap(adviser, array, element, LS_REMEDY_PAD_ELEMENTS));
        LS_SAY(adviser, "Or have each thread work in a local, and store its result once. ");
    }
    ls_say_allocation(adviser, &finding->objects.items[part->object]);
    return nullptr;
}

/* Two globals that each start a line cannot share one, in whatever order they are linked. */
static struct ls_error *align_globals(struct ls_adviser *adviser)
{
    const struct ls_finding *finding = adviser->finding;
    size_t count = 0;
    LS_FOR_EACH(object, &finding->objects)
        count += object->is_named;
    if (!count)
        return nullptr;
    struct ls_advice *change = ls_adviser_change(adviser, LS_REMEDY_ALIGN_GLOBALS, nullptr, count);
    LS_NEED(change);
    bool in_rust = adviser->dialect == LS_DIALECT_RUST;
    LS_SAY(adviser, in_rust ? "Wrap " : "Declare ");
    size_t index = 0;
    LS_FOR_EACH(object, &finding->objects) {
        if (!object->is_named)
            continue;
        ls_say_separator(adviser, index, count);
        LS_SAY(adviser, "`%s`", object->name);
        change->layout.items[index++] =
            (struct ls_placement){object->name, change->new_size, object->size, true};
        change->old_size += object->size;
        change->new_size += ls_round_up(LS_MAX(object->size, 1), adviser->alignment);
    }
    change->subject = change->layout.items[0].name;
    if (in_rust) {
        LS_SAY(adviser, " in `%s struct Padded<T>(T);`. ", adviser->specifier);
        return nullptr;
    }
    bool in_section =
        adviser->dialect == LS_DIALECT_KERNEL && adviser->alignment == adviser->line_size;
    LS_SAY(adviser, " with %s. ", in_section ? "__cacheline_aligned_in_smp" : adviser->specifier);
    if (count > 1)
        LS_SAY(adviser, "Align %s: the linker may put one that is not right after one that is. ",
               count > 2 ? "them all" : "both");
    else
        LS_SAY(adviser, "Pad it to a multiple of %u bytes too, so that nothing follows it. ",
               adviser->alignment);
    return nullptr;
}

static struct ls_error *align_objects(struct ls_adviser *adviser)
{
    const struct ls_object *example = nullptr;
    LS_FOR_EACH(object, &adviser->finding->objects) {
        const struct ls_type *type = object->type;
        if (!type || !type->size)
            continue;
        if (!example)
            LS_SAY(adviser, "These are separate objects that lie side by side. ");
        example = object;
        if (ls_type_is_editable(type)) {
            LS_TRY(ls_advise_whole_type(adviser, type, LS_REMEDY_ALIGN_OBJECTS, "Each"));
        } else {
            LS_SAY(adviser, "Make each `%s` a ", type->name);
            LS_TRY(wrap(adviser, object->name, type, LS_REMEDY_ALIGN_OBJECTS));
        }
    }
    if (example)
        ls_say_allocation(adviser, example);
    return nullptr;
}

static void say_ranges(struct ls_adviser *adviser)
{
    const struct ls_finding *finding = adviser->finding;
    const struct ls_part *parts = finding->parts.items;
    size_t said = 0;
    for (size_t first = 0, next = 0; first < finding->parts.count; first = next) {
        while (next < finding->parts.count && adviser->groups[next] == adviser->groups[first] &&
               parts[next].object == parts[first].object)
            next++;
        if (said++ == MOST_RANGES) {
            LS_SAY(adviser, " and so on");
            return;
        }
        if (first)
            LS_SAY(adviser, next < finding->parts.count ? ", " : " and ");
        const struct ls_part *last = &parts[next - 1];
        LS_SAY(adviser, "%" PRId64, parts[first].line_offset);
        int64_t end = last->line_offset + (int64_t)last->size - 1;
        if (end > parts[first].line_offset)
            LS_SAY(adviser, "-%" PRId64, end);
    }
}

static void advise_by_offsets(struct ls_adviser *adviser)
{
    const struct ls_finding *finding = adviser->finding;
    const struct ls_part *slot = nullptr;
    LS_FOR_EACH(part, &finding->parts)
        if (part->is_slot && !slot)
            slot = part;
    if (slot) {
        LS_SAY(adviser, "Each thread writes a slot of its own, as at byte %" PRId64 ": start each",
               slot->line_offset);
    } else if (finding->parts.count > 1) {
        LS_SAY(adviser, "Move the data at bytes ");
        say_ranges(adviser);
        LS_SAY(adviser, " of the line apart: start each");
    } else {
        LS_SAY(adviser, "Start each thread's data");
    }
    LS_SAY(adviser, " at a multiple of %u bytes, with %s. ", adviser->alignment,
           adviser->specifier);

    bool lacks_types = false;
    LS_FOR_EACH(object, &finding->objects)
        lacks_types |= !object->type;
    if (!lacks_types)
        return;
    if (finding->objects.items[0].storage == LS_STORAGE_HEAP)
        ls_say_allocation(adviser, finding->objects.items);
    LS_SAY(adviser,
           adviser->dialect == LS_DIALECT_KERNEL
               ? "For names, give the kernel's vmlinux, with debug info, to --vmlinux. "
               : "For names, build with -g, and give the binaries' folder to --binaries. ");
}

static struct ls_error *change_layout(struct ls_adviser *adviser)
{
    const struct ls_finding *finding = adviser->finding;
    switch (finding->neighbours) {
    case LS_NEIGHBOURS_MEMBERS:
        for (size_t i = 0; i < finding->objects.count; i++)
            LS_TRY(ls_advise_members(adviser, i));
        if (adviser->last_change)
            ls_say_allocation(adviser, finding->objects.items);
        return nullptr;
    case LS_NEIGHBOURS_ELEMENTS:
        return pad_elements(adviser);
    case LS_NEIGHBOURS_GLOBALS:
        LS_TRY(align_globals(adviser));
        for (size_t i = 0; i < finding->objects.count; i++)
            LS_TRY(ls_advise_members(adviser, i));
        return nullptr;
    case LS_NEIGHBOURS_OBJECTS:
        return align_objects(adviser);
    case LS_NEIGHBOURS_UNKNOWN:
        break;
    }
    return nullptr;
}

struct ls_error *ls_advise_false_sharing(struct ls_adviser *adviser)
{
    const struct ls_finding *finding = adviser->finding;
    ls_auto_free unsigned *groups = calloc(finding->parts.count + 1, sizeof(*groups));
    LS_NEED(groups && ls_group_parts(finding, groups));
    adviser->groups = groups;
    if (adviser->alignment > adviser->line_size)
        LS_SAY(adviser, "The CPU fetches lines in pairs, so keep this data %u bytes apart. ",
               adviser->alignment);
    if (finding->parts.count)
        LS_TRY(change_layout(adviser));
    if (!adviser->last_change)
        advise_by_offsets(adviser);
    else if (adviser->dialect == LS_DIALECT_C && strstr(ls_text_string(&adviser->text), "alignas"))
        LS_SAY(adviser, "Include <stdalign.h>. ");
    return nullptr;
}
