#include "analysis/data/value.h"

#include <string.h>

enum {
    MOST_SEARCHED_PARTS = 4096, /* a type with more is taken to have many arrays */
};

static uint64_t magnitude(uint64_t number)
{
    return (int64_t)number < 0 ? -number : number;
}

/* The greatest common divisor, or 1 if a stride cannot hold it. */
static uint32_t common_stride(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a <= UINT32_MAX ? (uint32_t)a : 1;
}

/* Each compilation unit has its own copy of a type. */
static bool same_type(const struct ls_type *a, const struct ls_type *b)
{
    return a == b || (a->size == b->size && a->kind == b->kind &&
                      a->member_count == b->member_count && !strcmp(a->name, b->name));
}

static bool is_scalar(const struct ls_type *type)
{
    return type->kind == LS_TYPE_SCALAR || type->kind == LS_TYPE_POINTER;
}

/* A name that the library or the compiler chose tells the user nothing. */
static bool is_telling(const char *name)
{
    return name && strcmp(name, "this") != 0 &&
           !(name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z')));
}

uint64_t ls_value_divisor(const struct ls_value *value)
{
    return value->kind == LS_VALUE_NUMBER ? common_stride(magnitude(value->offset), value->stride)
                                          : 1;
}

static struct ls_value difference(const struct ls_value *a, const struct ls_value *b)
{
    if (a->kind != LS_VALUE_POINTER || b->kind != LS_VALUE_POINTER || !same_type(a->type, b->type))
        return ls_value_unknown();
    uint32_t stride = common_stride(common_stride(a->stride, b->stride), a->type->size);
    return (struct ls_value){.offset = a->offset - b->offset, .stride = LS_MAX(stride, 1)};
}

static int64_t signed_stride(const struct ls_value *value)
{
    return value->descends ? -(int64_t)value->stride : value->stride;
}

struct ls_value ls_value_add(struct ls_value base, struct ls_value index, int64_t scale)
{
    if (index.kind != LS_VALUE_NUMBER) {
        if (scale == 1 && base.kind == LS_VALUE_NUMBER)
            return ls_value_add(index, base, 1);
        if (scale == 1 || scale == -1)
            return scale == 1 ? ls_value_unknown() : difference(&base, &index);
        index = ls_value_unknown();
    }
    base.offset += index.offset * (uint64_t)scale;
    base.copy = 0;
    if (!index.stride)
        return base;
    /* Compilers multiply by shifting and adding: x * 8 + x is a multiple of 9. */
    int64_t step = signed_stride(&index) * scale;
    bool is_linear = !base.stride || (base.multiple && base.multiple == index.multiple);
    int64_t total = signed_stride(&base) + step;
    is_linear &= magnitude((uint64_t)total) <= UINT32_MAX;
    base.stride = is_linear ? (uint32_t)magnitude((uint64_t)total)
                            : common_stride(base.stride, magnitude((uint64_t)step));
    base.multiple = is_linear ? index.multiple : 0;
    base.descends = base.multiple && total < 0;
    return base;
}

static bool can_step_through(const struct ls_type *array, uint32_t stride)
{
    uint64_t size = array->element->size;
    return size && stride % size == 0 && (!array->element_count || stride < array->size);
}

/* The step into the outermost array that a pointer's stride can step through; else all 0. */
static struct ls_step find_stepped(const struct ls_value *pointer)
{
    struct ls_path path;
    ls_type_path(pointer->type, pointer->offset, 0, &path);
    for (const struct ls_step *step = path.steps; step < path.steps + path.count; step++)
        if (!step->member && can_step_through(step->container, pointer->stride))
            return *step;
    return (struct ls_step){};
}

static bool may_be_folded(const struct ls_value *pointer, struct ls_step element)
{
    return element.type && (element.index || pointer->descends);
}

bool ls_value_may_be_folded(const struct ls_value *pointer)
{
    return pointer->type && pointer->stride && may_be_folded(pointer, find_stepped(pointer));
}

static unsigned count_arrays(const struct ls_type *type, uint32_t stride, int *parts_left)
{
    if (--*parts_left < 0)
        return 2;
    if (type->is_opaque)
        return 0;
    if (type->kind == LS_TYPE_ARRAY)
        return can_step_through(type, stride) ? 1 : count_arrays(type->element, stride, parts_left);
    unsigned count = 0;
    for (size_t i = 0; i < type->member_count && count < 2; i++) {
        unsigned within = count_arrays(type->members[i].type, stride, parts_left);
        count = type->kind == LS_TYPE_UNION ? LS_MAX(count, within) : count + within;
    }
    return LS_MIN(count, 2U);
}

unsigned ls_type_count_arrays(const struct ls_type *type, uint32_t stride)
{
    return count_arrays(type, stride, &(int){MOST_SEARCHED_PARTS});
}

/* The size of the elements that it steps over; or 0 if that could be in either of two arrays. */
static uint32_t element_stride(const struct ls_value *pointer)
{
    struct ls_step element = find_stepped(pointer);
    if (may_be_folded(pointer, element) && ls_type_count_arrays(pointer->type, pointer->stride) > 1)
        return 0;
    return element.type ? (uint32_t)element.type->size : 0;
}

bool ls_value_settle(struct ls_value *pointer)
{
    if (pointer->kind != LS_VALUE_POINTER)
        return false;
    const struct ls_type *type = pointer->type;
    bool is_flexible = ls_type_is_open_ended(type);
    bool is_inside = is_flexible ? (int64_t)pointer->offset >= 0 : pointer->offset < type->size;
    if (is_inside && !pointer->stride)
        return true;
    /* Past a struct there may be anything, unless the code is seen to step over whole ones. */
    if (!is_flexible && !pointer->is_variable && type->size && type->size <= UINT32_MAX &&
        pointer->stride % type->size == 0 &&
        (is_inside || (!pointer->is_single && (pointer->stride || is_scalar(type))))) {
        int64_t size = (int64_t)type->size;
        pointer->offset = (uint64_t)(((int64_t)pointer->offset % size + size) % size);
        pointer->stride = (uint32_t)size;
        return true;
    }
    pointer->stride = is_inside ? element_stride(pointer) : 0;
    return pointer->stride;
}

/* gcc gives a lambda's captures the names of their variables, after two underscores. */
static const char *member_name(const struct ls_step *step)
{
    const char *name = step->member ? step->member->name : nullptr;
    const struct ls_type *owner = step->container;
    bool is_capture = name && !strncmp(name, "__", 2) && owner->language == LS_LANGUAGE_CPP &&
                      name[strlen(name) - 1] != '_';
    return is_capture ? name + 2 : name;
}

const struct ls_type *ls_value_pointer_at(const struct ls_value *place, const char **name)
{
    const struct ls_type *type = place->type;
    uint64_t start = 0;
    struct ls_path path;
    ls_type_path(type, place->offset, sizeof(uint64_t), &path);
    for (const struct ls_step *step = path.steps; step < path.steps + path.count; step++) {
        if (step->container->kind == LS_TYPE_UNION && step->container->member_count > 1)
            return nullptr;
        if (is_telling(member_name(step)))
            *name = member_name(step);
        type = step->type;
        start = step->offset;
    }
    /* An atomic pointer wraps a plain one. */
    while (type->kind == LS_TYPE_STRUCT && type->member_count == 1)
        type = type->members[0].type;
    return type->kind == LS_TYPE_POINTER && start == place->offset ? type : nullptr;
}

enum nesting {
    APART,     /* the inner object does not start within the outer */
    UNRELATED, /* it does, where the outer has something else */
    STORED,    /* in raw bytes or a union, which say less than the inner type does */
    NESTED,
};

/* How two objects lie, given that both pointers are the same address. */
static enum nesting nesting_of(struct ls_value outer, const struct ls_value *inner)
{
    outer.offset -= inner->offset;
    if (!ls_value_settle(&outer))
        return APART;
    if (!outer.offset && same_type(outer.type, inner->type))
        return NESTED;
    struct ls_path path;
    ls_type_path(outer.type, outer.offset, 0, &path);
    const struct ls_type *part = outer.type;
    for (const struct ls_step *step = path.steps; step < path.steps + path.count; step++) {
        part = step->type;
        if (step->offset == outer.offset && same_type(part, inner->type))
            return NESTED;
    }
    /* Paths pass by empty base classes, and do not enter locks and atomics. */
    bool is_empty = inner->type->kind == LS_TYPE_STRUCT && inner->type->size == 1;
    if (is_empty ||
        ((part->is_opaque || is_scalar(inner->type)) && inner->type->size <= part->size))
        return NESTED;
    return part->kind == LS_TYPE_UNION || part->size == 1 ? STORED : UNRELATED;
}

bool ls_type_holds(const struct ls_type *outer, uint64_t offset, const struct ls_type *inner)
{
    struct ls_value whole = {.kind = LS_VALUE_POINTER, .type = outer, .offset = offset};
    return nesting_of(whole, &(struct ls_value){.type = inner}) == NESTED;
}

struct ls_value ls_value_refine(struct ls_value known, struct ls_value claim)
{
    claim.copy = known.copy;
    if (known.kind != LS_VALUE_POINTER)
        return known.kind == LS_VALUE_DISPUTED ? known : claim;
    enum nesting inward = nesting_of(known, &claim);
    if (inward == NESTED) {
        if (same_type(known.type, claim.type) && !known.is_variable && !is_telling(known.name) &&
            (!known.name || is_telling(claim.name)))
            known.name = claim.name;
        return known;
    }
    if (same_type(known.type, claim.type) && !claim.offset) {
        claim.stride = common_stride(claim.type->size, 0);
        return claim;
    }
    if (inward == STORED || nesting_of(claim, &known) == NESTED)
        return claim;
    if (inward == UNRELATED && !claim.offset && is_scalar(known.type))
        return claim;
    if (inward == UNRELATED)
        return claim.offset ? known
                            : (struct ls_value){.kind = LS_VALUE_DISPUTED, .copy = known.copy};
    return claim.offset ? known : claim;
}

/* Two branches that choose different members agree on none. */
static bool is_same_member(struct ls_value a, struct ls_value b, uint32_t stride)
{
    a.stride = b.stride = stride;
    if (!ls_value_settle(&a) || !ls_value_settle(&b) || a.stride != b.stride)
        return false;
    struct ls_path first, second;
    ls_type_path(a.type, a.offset, 0, &first);
    ls_type_path(b.type, b.offset, 0, &second);
    for (unsigned i = 0; i < LS_MIN(first.count, second.count); i++)
        if (first.steps[i].member != second.steps[i].member)
            return false;
    return true;
}

/* A pointer into a part and a pointer to the part's type agree on the part. */
static struct ls_value join_types(struct ls_value a, struct ls_value b)
{
    if (a.kind != LS_VALUE_POINTER || b.kind != LS_VALUE_POINTER)
        return ls_value_unknown();
    if (nesting_of(b, &a) == NESTED && a.type->size <= b.type->size)
        return a;
    return nesting_of(a, &b) == NESTED && b.type->size < a.type->size ? b : ls_value_unknown();
}

static bool is_null(const struct ls_value *value)
{
    return ls_value_is_constant(value) && !value->offset;
}

struct ls_value ls_value_join(struct ls_value old, struct ls_value arriving, bool around_loop)
{
    old.copy = arriving.copy = old.copy == arriving.copy ? old.copy : 0;
    if (old.multiple != arriving.multiple || old.stride != arriving.stride ||
        old.offset != arriving.offset || old.descends != arriving.descends) {
        old.multiple = arriving.multiple = 0;
        old.descends = arriving.descends = false;
    }
    if (old.kind != arriving.kind && (is_null(&old) || is_null(&arriving)))
        return is_null(&old) ? arriving : old;
    if (old.kind != arriving.kind || old.area != arriving.area ||
        (old.type && !same_type(old.type, arriving.type)))
        return join_types(old, arriving);

    uint64_t step = magnitude(arriving.offset - old.offset);
    uint32_t known = common_stride(old.stride, arriving.stride);
    uint32_t stride = common_stride(known, step);
    if (old.type && stride != known && !around_loop && !is_same_member(old, arriving, stride))
        return ls_value_unknown();
    old.stride = stride;
    old.is_single |= arriving.is_single;
    /* Round a loop, the name that it started with still says how the object was reached. */
    if (old.name != arriving.name && (!around_loop || old.is_variable)) {
        old.name = nullptr;
        old.is_variable = false;
    }
    return old;
}
