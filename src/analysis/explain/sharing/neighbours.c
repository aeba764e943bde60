/* How the busiest written data of a line, and the busiest of another thread, come to lie together.
 */
#include "analysis/explain/sharing/stages.h"

struct side {
    const struct ls_use *use;
    uint64_t start; /* of its object, from the start of the first line */
};

static uint64_t position_of(struct side side)
{
    return side.start + side.use->tally.label->offset;
}

/* With no `writer`, it finds the writer. */
static struct side find_busiest(struct ls_line *const *lines, size_t count, struct side writer)
{
    struct side best = {};
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        LS_FOR_EACH_USE(use, lines[i])
        {
            const struct ls_label *label = use->tally.label;
            if (!use->live || !label->is_named)
                continue;
            uint64_t position = lines[i]->place.offset - lines[0]->place.offset + use->offset;
            struct side side = {use, position - label->datum.offset};
            if (writer.use &&
                (use->thread == writer.use->thread || position_of(side) == position_of(writer)))
                continue;
            /* Falsely shared data goes first, then what is written. */
            uint64_t score = use->all.samples | (use->votes_false ? LS_BIT(62) : 0) |
                             (!writer.use && use->tally.writes ? LS_BIT(63) : 0);
            if (score > most) {
                most = score;
                best = side;
            }
        }
    }
    return best;
}

static enum ls_neighbours within_object(const struct ls_datum *a, const struct ls_datum *b)
{
    if (!a->type)
        return LS_NEIGHBOURS_UNKNOWN;
    struct ls_path one, other;
    ls_type_path(a->type, a->offset, a->width, &one);
    ls_type_path(a->type, b->offset, b->width, &other);
    for (unsigned i = 0; i < LS_MIN(one.count, other.count); i++) {
        if (one.steps[i].member != other.steps[i].member)
            return LS_NEIGHBOURS_MEMBERS;
        if (one.steps[i].index != other.steps[i].index)
            return LS_NEIGHBOURS_ELEMENTS;
    }
    return LS_NEIGHBOURS_UNKNOWN;
}

/* An allocator puts a header or padding between objects, and an array does not. */
static bool has_abutting_objects(struct ls_line *const *lines, size_t count, struct side side)
{
    const struct ls_label *wanted = side.use->tally.label;
    for (size_t i = 0; i < count; i++) {
        LS_FOR_EACH_USE(use, lines[i])
        {
            const struct ls_label *label = use->tally.label;
            uint64_t start =
                lines[i]->place.offset - lines[0]->place.offset + use->offset - label->datum.offset;
            if (label->object_key == wanted->object_key &&
                (start - side.start == label->datum.size ||
                 side.start - start == label->datum.size))
                return true;
        }
    }
    return false;
}

enum ls_neighbours ls_find_neighbours(struct ls_line *const *lines, size_t count)
{
    struct side writer = find_busiest(lines, count, (struct side){});
    struct side other = writer.use ? find_busiest(lines, count, writer) : writer;
    if (!other.use)
        return LS_NEIGHBOURS_UNKNOWN;

    const struct ls_label *a = writer.use->tally.label, *b = other.use->tally.label;
    if (a->object_key != b->object_key)
        return a->datum.variable && b->datum.variable ? LS_NEIGHBOURS_GLOBALS
                                                      : LS_NEIGHBOURS_OBJECTS;
    if (writer.start == other.start)
        return within_object(&a->datum, &b->datum);
    if (a->datum.variable)
        return LS_NEIGHBOURS_GLOBALS;
    bool indexed = a->datum.index_unknown || b->datum.index_unknown;
    return indexed || has_abutting_objects(lines, count, writer) ? LS_NEIGHBOURS_ELEMENTS
                                                                 : LS_NEIGHBOURS_OBJECTS;
}
