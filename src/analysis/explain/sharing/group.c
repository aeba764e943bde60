/*
 * Joins the lines that hold the same member or global. Other lines are joined by the code that uses
 * them most.
 */
#include "analysis/explain/sharing/stages.h"
#include "base/align.h"
#include "base/sort.h"

enum {
    MINOR = 16, /* a part with so many times fewer samples than its line joins it to no others */
    OVERSIZED = 32,
};

struct part_count {
    uint64_t key;
    uint64_t samples;
};

struct line_key {
    uint64_t key;
    uint64_t number; /* the line's index, plus 1 */
};

/* One worker's share of the work. */
struct linker {
    alignas(LS_APART) struct ls_hash parts; /* of the line at hand */
    LS_VECTOR(struct line_key) keys;
};

struct linking {
    const struct ls_sharing *sharing;
    struct linker *linkers;
};

/* What ties a use to those on other lines, the most telling first. */
enum tie {
    BY_NAME,
    BY_OWN_CODE,
    BY_COMMON_CODE,
    TIES
};

static uint32_t find_root(struct ls_line *lines, uint32_t index)
{
    while (lines[index].group != index)
        index = lines[index].group = lines[lines[index].group].group;
    return index;
}

static struct ls_error *join(struct ls_sharing *sharing, struct ls_hash *firsts,
                             const struct line_key *line)
{
    struct line_key *first = ls_hash_put(firsts, &line->key);
    LS_NEED(first);
    if (!first->number)
        first->number = line->number;
    ls_join_groups(sharing, (uint32_t)first->number - 1, (uint32_t)line->number - 1);
    return nullptr;
}

/* A number or a lock that is known only by its type could be any. */
static bool is_distinct(const struct ls_datum *datum)
{
    return datum->variable || (datum->type && datum->type->member_count && !datum->type->is_opaque);
}

static struct ls_error *count_parts(const struct ls_line *line, enum tie tie, struct ls_hash *parts)
{
    bool is_dense = line->samples >= LS_DENSE_SAMPLES;
    LS_FOR_EACH_USE(use, line)
    {
        const struct ls_tally *tally = &use->tally;
        if (is_distinct(&tally->label->datum) != (tie == BY_NAME))
            continue;
        uint64_t key = tally->label->part_key;
        if (tie != BY_NAME) {
            /* A sparse line may well have no sample from the code that would tell it apart. */
            if (is_dense && tally->code->is_common != (tie == BY_COMMON_CODE))
                continue;
            key = ls_hash_mix(key, tally->code->function_key);
            if (tie == BY_COMMON_CODE && tally->label->datum.storage == LS_STORAGE_FILE)
                key = ls_hash_mix(key, use->offset);
        }
        struct part_count *part = ls_hash_put(parts, &key);
        LS_NEED(part);
        part->samples += use->all.samples;
    }
    return nullptr;
}

static struct ls_error *list_keys(void *context, unsigned worker, struct ls_line *line)
{
    const struct linking *linking = context;
    struct linker *own = &linking->linkers[worker];
    line->group = (uint32_t)(line - linking->sharing->lines.items);
    /* Emptying costs as much as the table is large, so one that a busy line grew is let go. */
    if (own->parts.capacity > line->use_count * OVERSIZED)
        ls_hash_free(&own->parts);
    ls_hash_clear(&own->parts);
    for (enum tie tie = 0; tie < TIES && !own->parts.count; tie++)
        LS_TRY(count_parts(line, tie, &own->parts));
    for (size_t i = 0; i < own->parts.count; i++) {
        const struct part_count *part = ls_hash_at(&own->parts, i);
        if (part->samples * MINOR >= line->samples)
            LS_NEED(LS_PUSH(&own->keys, (struct line_key){part->key, line->group + UINT64_C(1)}));
    }
    return nullptr;
}

static struct ls_error *join_all(struct ls_sharing *sharing, struct linker *linkers)
{
    LS_TRY(ls_visit_lines(sharing, list_keys, &(struct linking){sharing, linkers}));
    LS_AUTO(ls_hash_free)
    struct ls_hash firsts = ls_hash_of(sizeof(uint64_t), sizeof(struct line_key));
    for (unsigned i = 0; i < sharing->session->threads; i++)
        LS_FOR_EACH(line, &linkers[i].keys)
            LS_TRY(join(sharing, &firsts, line));
    return nullptr;
}

struct ls_error *ls_sharing_group(struct ls_sharing *sharing)
{
    unsigned threads = sharing->session->threads;
    ls_auto_free struct linker *linkers = ls_calloc_apart(threads, sizeof(*linkers));
    LS_NEED(linkers);
    for (unsigned i = 0; i < threads; i++)
        linkers[i] = (struct linker){ls_hash_of(sizeof(uint64_t), sizeof(struct part_count))};
    struct ls_error *error = join_all(sharing, linkers);
    for (unsigned i = 0; i < threads; i++) {
        ls_hash_free(&linkers[i].parts);
        ls_vector_free(&linkers[i].keys);
    }
    return error;
}

void ls_join_groups(struct ls_sharing *sharing, uint32_t one, uint32_t other)
{
    struct ls_line *lines = sharing->lines.items;
    uint32_t a = find_root(lines, one), b = find_root(lines, other);
    lines[LS_MAX(a, b)].group = LS_MIN(a, b);
}

static inline int compare_numbers(const void *left, const void *right)
{
    return LS_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

struct ls_error *ls_lines_by_group(struct ls_sharing *sharing, uint64_t states, ls_line_list *lines)
{
    struct ls_line *all = sharing->lines.items;
    LS_AUTO(ls_vector_free) LS_VECTOR(uint64_t) keys = {};
    for (uint32_t i = 0; i < sharing->lines.count; i++) {
        all[i].group = find_root(all, all[i].group);
        if (states & LS_BIT(all[i].state))
            LS_NEED(LS_PUSH(&keys, (uint64_t)all[i].group << 32 | i));
    }
    LS_NEED(ls_sort(keys.items, keys.count, sizeof(*keys.items), compare_numbers));
    LS_FOR_EACH(key, &keys)
        LS_NEED(LS_PUSH(lines, &all[(uint32_t)*key]));
    return nullptr;
}

size_t ls_group_length(const ls_line_list *lines, size_t first)
{
    size_t end = first;
    while (end < lines->count && lines->items[end]->group == lines->items[first]->group)
        end++;
    return end - first;
}
