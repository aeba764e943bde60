/*
 * A finding's name. It must come out the same in another run, so it holds no address, leaves out
 * what was barely sampled, and lists the rest alphabetically.
 */
#include "analysis/explain/describe.h"

enum {
    MOST_NAMES = 3,
    MINOR = 8, /* times fewer samples than the leader has */
};

struct candidate {
    const char *name;
    uint64_t samples;
};

typedef LS_VECTOR(struct candidate) candidates;

static int compare_candidates(const void *left, const void *right)
{
    return strcmp(((const struct candidate *)left)->name, ((const struct candidate *)right)->name);
}

static uint64_t samples_of(const struct ls_accessor *accessor)
{
    return LS_MAX(LS_MAX(accessor->reads, accessor->writes), accessor->cost.samples);
}

/* Sums the candidates that have one name, and gives the greatest sum. */
static uint64_t merge(candidates *list)
{
    LS_SORT(list, compare_candidates);
    size_t count = 0;
    uint64_t most = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (count && !compare_candidates(&list->items[count - 1], &list->items[i]))
            list->items[count - 1].samples += list->items[i].samples;
        else
            list->items[count++] = list->items[i];
        most = LS_MAX(most, list->items[count - 1].samples);
    }
    list->count = count;
    return most;
}

static void put_leaders(candidates *list, struct ls_text *text)
{
    uint64_t most = merge(list);
    unsigned shown = 0;
    LS_FOR_EACH(candidate, list) {
        if (candidate->samples * MINOR < most || shown == MOST_NAMES)
            continue;
        ls_text_put(text, shown++ ? ", " : "");
        ls_text_put(text, candidate->name);
    }
}

/* A struct of several lines can have several findings, which only their members tell apart. */
static const char *name_of_part(const struct ls_finding *finding, const struct ls_part *part)
{
    const struct ls_object *object = &finding->objects.items[part->object];
    const struct ls_type *type = object->type;
    while (type && type->kind == LS_TYPE_ARRAY)
        type = type->element;
    bool has_many_lines = finding->line_size && type && type->size > finding->line_size;
    return has_many_lines && part->name ? part->full_name : object->name;
}

/* A hash function or a copy sees a struct's bytes through a pointer to a number. */
static bool is_bare_number(const struct ls_object *object)
{
    return object->storage != LS_STORAGE_GLOBAL && object->type &&
           object->type->kind == LS_TYPE_SCALAR;
}

static struct ls_error *list_data(const struct ls_finding *finding, bool named, candidates *list)
{
    bool has_better = false;
    LS_FOR_EACH(object, &finding->objects)
        has_better |= object->type && object->type->member_count;
    LS_FOR_EACH(part, &finding->parts) {
        const struct ls_object *object = &finding->objects.items[part->object];
        if (object->is_named != named || (has_better && is_bare_number(object)))
            continue;
        struct candidate candidate = {name_of_part(finding, part), 0};
        LS_FOR_EACH(accessor, &part->accessors)
            candidate.samples += samples_of(accessor);
        LS_NEED(LS_PUSH(list, candidate));
    }
    return nullptr;
}

/*
 * Code with no symbol goes by its file alone, as an offset would change with every build. That says
 * nothing more of a binary's or the kernel's own data.
 */
static struct ls_error *list_code(const struct ls_finding *finding, candidates *list)
{
    /* Summing by address first leaves few names to sort. */
    LS_AUTO(ls_hash_free)
    struct ls_hash sums = ls_hash_of(sizeof(const char *), sizeof(struct candidate));
    LS_FOR_EACH(part, &finding->parts) {
        enum ls_storage storage = finding->objects.items[part->object].storage;
        bool files_tell = storage != LS_STORAGE_FILE && storage != LS_STORAGE_KERNEL;
        LS_FOR_EACH(accessor, &part->accessors) {
            const char *name = accessor->site.function;
            if (!name && files_tell)
                name = accessor->site.file;
            if (!name || !*name)
                continue;
            struct candidate *sum = ls_hash_put(&sums, (const void *)&name);
            LS_NEED(sum);
            sum->samples += samples_of(accessor);
        }
    }
    for (size_t i = 0; i < sums.count; i++)
        LS_NEED(LS_PUSH(list, *(const struct candidate *)ls_hash_at(&sums, i)));
    return nullptr;
}

struct ls_error *ls_name_finding(struct ls_describer *describer, struct ls_finding *finding)
{
    LS_AUTO(ls_vector_free) candidates data = {};
    LS_AUTO(ls_vector_free) candidates code = {};
    LS_TRY(list_data(finding, true, &data));
    if (!data.count)
        LS_TRY(list_data(finding, false, &data));
    bool is_vague = true;
    LS_FOR_EACH(object, &finding->objects)
        is_vague &= !object->is_named || is_bare_number(object);
    if (is_vague)
        LS_TRY(list_code(finding, &code));
    put_leaders(&data, &describer->text);
    ls_text_put(&describer->text, code.count ? " used by " : "");
    put_leaders(&code, &describer->text);
    LS_NEED(finding->name = ls_describer_keep_text(describer));
    return nullptr;
}
