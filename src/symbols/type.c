#include "symbols/type.h"

enum {
    MAX_UNION_TRIALS = 4096, /* for one path: nested unions multiply their alternatives */
};

struct search {
    unsigned width;
    unsigned trials;
};

bool ls_type_is_open_ended(const struct ls_type *type)
{
    while (type->kind == LS_TYPE_STRUCT && type->member_count)
        type = type->members[type->member_count - 1].type;
    return type->kind == LS_TYPE_ARRAY && !type->element_count;
}

bool ls_member_overlaps(const struct ls_member *member, uint64_t offset, unsigned width)
{
    return member->offset <= offset ? offset - member->offset < member->size
                                    : member->size && member->offset - offset < width;
}

static bool touches_bit_field(const struct ls_member *member, uint64_t offset, unsigned width)
{
    return member->bit_size && ls_member_overlaps(member, offset, width);
}

/* An access to one bit-field may take in its neighbours, and then it could be for any of them. */
static const struct ls_member *lone_bit_field(const struct ls_type *type, size_t index,
                                              uint64_t offset, unsigned width)
{
    const struct ls_member *member = &type->members[index];
    bool shared = (index && touches_bit_field(member - 1, offset, width)) ||
                  (index + 1 < type->member_count && touches_bit_field(member + 1, offset, width));
    return shared ? nullptr : member;
}

static const struct ls_member *struct_member(const struct ls_type *type, uint64_t offset,
                                             unsigned width)
{
    size_t after = 0;
    for (size_t high = type->member_count; after < high;) {
        size_t middle = (after + high) / 2;
        if (type->members[middle].offset <= offset)
            after = middle + 1;
        else
            high = middle;
    }
    if (after && after == type->member_count && ls_type_is_open_ended(type))
        return &type->members[after - 1];
    while (after && !type->members[after - 1].size)
        after--;
    if (!after || !ls_member_overlaps(&type->members[after - 1], offset, 1))
        return nullptr;
    return type->members[after - 1].bit_size ? lone_bit_field(type, after - 1, offset, width)
                                             : &type->members[after - 1];
}

static bool take_step(const struct ls_type *type, uint64_t offset, struct search *search,
                      struct ls_step *step);

/* Whether the access is just one whole scalar of the type. */
static bool fits(const struct ls_type *type, uint64_t offset, struct search *search)
{
    for (struct ls_step step; take_step(type, offset, search, &step); type = step.type)
        offset -= step.offset;
    return !offset && type->size == search->width;
}

static const struct ls_member *union_member(const struct ls_type *type, uint64_t offset,
                                            struct search *search)
{
    const struct ls_member *holder = nullptr;
    const struct ls_member *fitting = nullptr;
    size_t holders = 0;
    size_t fitters = 0;
    for (size_t i = 0; i < type->member_count; i++) {
        const struct ls_member *member = &type->members[i];
        if (++search->trials > MAX_UNION_TRIALS)
            return nullptr;
        if (!ls_member_overlaps(member, offset, 1))
            continue;
        holder = member;
        holders++;
        if (search->width && fits(member->type, offset - member->offset, search)) {
            fitting = member;
            fitters++;
        }
    }
    if (holders == 1)
        return holder;
    return fitters == 1 && search->trials <= MAX_UNION_TRIALS ? fitting : nullptr;
}

/* The step's offset is from the start of `type`. */
static bool take_step(const struct ls_type *type, uint64_t offset, struct search *search,
                      struct ls_step *step)
{
    if (type->is_opaque)
        return false;
    if (type->kind == LS_TYPE_ARRAY) {
        uint64_t size = type->element->size;
        if (!size || (type->element_count && offset / size >= type->element_count))
            return false;
        *step =
            (struct ls_step){type, nullptr, offset / size, type->element, offset - offset % size};
        return true;
    }
    const struct ls_member *member = type->kind == LS_TYPE_UNION
                                         ? union_member(type, offset, search)
                                         : struct_member(type, offset, search->width);
    if (member)
        *step = (struct ls_step){type, member, 0, member->type, member->offset};
    return member;
}

void ls_type_path(const struct ls_type *type, uint64_t offset, unsigned width, struct ls_path *path)
{
    struct search search = {.width = width};
    uint64_t start = 0;
    for (path->count = 0; path->count < LS_MAX_TYPE_DEPTH; path->count++) {
        struct ls_step *step = &path->steps[path->count];
        if (!take_step(type, offset - start, &search, step))
            return;
        step->offset += start;
        start = step->offset;
        type = step->type;
    }
}

uint64_t ls_type_in_first_elements(const struct ls_type *type, uint64_t offset, unsigned width)
{
    struct ls_path path;
    ls_type_path(type, offset, width, &path);
    for (const struct ls_step *step = path.steps; step < path.steps + path.count; step++)
        if (!step->member)
            offset -= step->index * step->type->size;
    return offset;
}

void ls_path_put(const struct ls_path *path, unsigned first, bool indices, struct ls_text *text)
{
    for (unsigned i = first; i < path->count; i++) {
        const struct ls_step *step = &path->steps[i];
        if (!step->member) {
            ls_text_char(text, '[');
            if (indices)
                ls_text_unsigned(text, step->index, 0, ' ');
            ls_text_char(text, ']');
        } else if (step->member->name) {
            ls_text_char(text, '.');
            ls_text_put(text, step->member->name);
        }
    }
}
