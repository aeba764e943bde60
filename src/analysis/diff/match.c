/* Pairs the findings of two captures by their names, or failing those by code and place. */
#include "analysis/diff/stages.h"

enum {
    PAGE_SIZE = 4096,    /* ASLR leaves the offset in a page as it is */
    PARTS_COMPARED = 64, /* of each finding */

    /* How alike two findings are: a sum of these. */
    SAME_KIND = 1,
    SAME_STORAGE = 2,
    SAME_BINARY = 2,
    SAME_BYTES = 2,
    SAME_PAGE_OFFSET = 4,
    SAME_CODE = 6,
    SAME_OBJECT = 32,
    SAME_NAME = 64,
    SAME_PART = 128,
    LEAST_LIKENESS = 6,
};

static bool same_text(const char *a, const char *b)
{
    return a && b && !strcmp(a, b);
}

static bool is_named(const struct ls_finding *finding)
{
    LS_FOR_EACH(object, &finding->objects)
        if (object->is_named)
            return true;
    return false;
}

typedef bool part_test(const struct ls_part *a, const struct ls_part *b);

static bool any_parts(const struct ls_finding *a, const struct ls_finding *b, part_test *test)
{
    for (size_t i = 0; i < LS_MIN(a->parts.count, PARTS_COMPARED); i++)
        for (size_t j = 0; j < LS_MIN(b->parts.count, PARTS_COMPARED); j++)
            if (test(&a->parts.items[i], &b->parts.items[j]))
                return true;
    return false;
}

static bool same_part(const struct ls_part *a, const struct ls_part *b)
{
    return same_text(a->full_name, b->full_name);
}

static bool same_bytes(const struct ls_part *a, const struct ls_part *b)
{
    return a->line_offset == b->line_offset && a->accessors.count && b->accessors.count;
}

static bool same_binary(const struct ls_part *a, const struct ls_part *b)
{
    return a->accessors.count && b->accessors.count &&
           same_text(a->accessors.items[0].site.file, b->accessors.items[0].site.file);
}

static bool same_code(const struct ls_part *a, const struct ls_part *b)
{
    if (!a->accessors.count || !b->accessors.count)
        return false;
    const struct ls_code_site *x = &a->accessors.items[0].site;
    const struct ls_code_site *y = &b->accessors.items[0].site;
    if (x->function && y->function)
        return !strcmp(x->function, y->function);
    return x->ip % PAGE_SIZE == y->ip % PAGE_SIZE;
}

static bool same_object(const struct ls_finding *a, const struct ls_finding *b)
{
    for (size_t i = 0; i < LS_MIN(a->objects.count, PARTS_COMPARED); i++)
        LS_FOR_EACH(object, &b->objects)
            if (object->is_named && same_text(object->name, a->objects.items[i].name))
                return true;
    return false;
}

static unsigned likeness_of_places(const struct ls_finding *a, const struct ls_finding *b)
{
    if (!a->objects.count || !b->objects.count)
        return 0;
    enum ls_storage x = a->objects.items[0].storage;
    enum ls_storage y = b->objects.items[0].storage;
    if ((x == LS_STORAGE_KERNEL) != (y == LS_STORAGE_KERNEL))
        return 0;
    unsigned likeness = SAME_STORAGE * (x == y) + SAME_BINARY * any_parts(a, b, same_binary) +
                        SAME_CODE * any_parts(a, b, same_code);
    if (!ls_is_sharing(a->kind))
        return likeness + SAME_BYTES;
    return likeness + SAME_BYTES * any_parts(a, b, same_bytes) +
           SAME_PAGE_OFFSET * (a->example_line % PAGE_SIZE == b->example_line % PAGE_SIZE);
}

static unsigned likeness_of(const struct ls_finding *a, const struct ls_finding *b)
{
    bool same_kind = a->kind == b->kind;
    if (!same_kind && !(ls_is_sharing(a->kind) && ls_is_sharing(b->kind)))
        return 0;
    bool same_name = same_text(a->name, b->name);
    if (!is_named(a) || !is_named(b))
        return likeness_of_places(a, b) + SAME_BINARY * same_name + SAME_KIND * same_kind;
    if (any_parts(a, b, same_part))
        return SAME_PART + SAME_NAME * same_name + SAME_KIND * same_kind;
    /* Members may be renamed, but other members with another trouble are another finding. */
    return same_kind ? SAME_NAME * same_name + SAME_OBJECT * same_object(a, b) : 0;
}

struct pair {
    size_t indices[LS_SIDES];
    unsigned likeness;
};

static int compare_pairs(const void *left, const void *right)
{
    const struct pair *a = left;
    const struct pair *b = right;
    if (a->likeness != b->likeness)
        return LS_COMPARE(b->likeness, a->likeness);
    enum ls_side side = a->indices[LS_BEFORE] != b->indices[LS_BEFORE] ? LS_BEFORE : LS_AFTER;
    return LS_COMPARE(a->indices[side], b->indices[side]);
}

struct matcher {
    struct ls_diff *diff;
    LS_VECTOR(struct pair) pairs;       /* the most alike first */
    struct ls_change **homes[LS_SIDES]; /* for each finding: its change, or nullptr */
};

static void matcher_free(struct matcher *matcher)
{
    ls_vector_free(&matcher->pairs);
    free(matcher->homes[LS_BEFORE]);
    free(matcher->homes[LS_AFTER]);
}

/* Room for every change is reserved, so they do not move. */
static struct ls_change *add_change(struct ls_diff *diff)
{
    struct ls_change *change = &diff->changes.items[diff->changes.count++];
    *change = (struct ls_change){};
    return change;
}

static void place(struct matcher *matcher, enum ls_side side, size_t index,
                  struct ls_change *change)
{
    const struct ls_finding *finding = &matcher->diff->sides[side]->findings.list.items[index];
    matcher->homes[side][index] = change;
    if (!change->findings[side] || finding < change->findings[side])
        change->findings[side] = finding;
    change->costs[side].samples += finding->cost.samples;
    change->costs[side].weight += finding->cost.weight;
}

static struct ls_error *list_pairs(struct matcher *matcher)
{
    const struct ls_findings *before = &matcher->diff->sides[LS_BEFORE]->findings;
    const struct ls_findings *after = &matcher->diff->sides[LS_AFTER]->findings;
    for (size_t i = 0; i < before->list.count; i++) {
        for (size_t j = 0; j < after->list.count; j++) {
            struct pair pair = {{i, j}, likeness_of(&before->list.items[i], &after->list.items[j])};
            if (pair.likeness >= LEAST_LIKENESS)
                LS_NEED(LS_PUSH(&matcher->pairs, pair));
        }
    }
    LS_SORT(&matcher->pairs, compare_pairs);
    return nullptr;
}

static void join_pairs(struct matcher *matcher)
{
    LS_FOR_EACH(pair, &matcher->pairs) {
        if (matcher->homes[LS_BEFORE][pair->indices[LS_BEFORE]] ||
            matcher->homes[LS_AFTER][pair->indices[LS_AFTER]])
            continue;
        struct ls_change *change = add_change(matcher->diff);
        change->matched_by_place = pair->likeness < SAME_OBJECT;
        for (enum ls_side side = 0; side < LS_SIDES; side++)
            place(matcher, side, pair->indices[side], change);
    }
    /* What is one finding in one run may be two in the other. */
    LS_FOR_EACH(pair, &matcher->pairs)
        for (enum ls_side side = 0; side < LS_SIDES && pair->likeness >= SAME_PART; side++)
            if (!matcher->homes[side][pair->indices[side]])
                place(matcher, side, pair->indices[side],
                      matcher->homes[!side][pair->indices[!side]]);
}

struct ls_error *ls_diff_match(struct ls_diff *diff)
{
    LS_AUTO(matcher_free) struct matcher matcher = {diff};
    size_t most = 1;
    for (enum ls_side side = 0; side < LS_SIDES; side++) {
        most += diff->sides[side]->findings.list.count;
        LS_NEED(matcher.homes[side] = calloc(most, sizeof(*matcher.homes[side])));
    }
    LS_NEED(LS_RESERVE(&diff->changes, most));
    LS_TRY(list_pairs(&matcher));
    join_pairs(&matcher);
    for (enum ls_side side = 0; side < LS_SIDES; side++)
        for (size_t i = 0; i < diff->sides[side]->findings.list.count; i++)
            if (!matcher.homes[side][i])
                place(&matcher, side, i, add_change(diff));
    return nullptr;
}
