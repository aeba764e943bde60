/*
 * Joins the lines that hold the same member or global. Other lines are joined by the code that uses
 * them most.
 */
#include "analysis/explain/sharing/stages.h"

enum {
    MINOR = 16, /* a part with so many times fewer samples than its line joins it to no others */
};

struct part_count {
    uint64_t key;
    uint64_t samples;
};

struct first_line {
    uint64_t key;
    uint64_t number; /* the line's index, plus 1 */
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

static struct ls_error *join(struct ls_sharing *sharing, struct ls_hash *firsts, uint64_t key,
                             uint32_t index)
{
    struct first_line *first = ls_hash_put(firsts, &key);
    LS_NEED(first);
    if (!first->number)
        first->number = index + 1;
    ls_join_groups(sharing, (uint32_t)first->number - 1, index);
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

static struct ls_error *join_line(struct ls_sharing *sharing, uint32_t index,
                                  struct ls_hash *firsts)
{
    const struct ls_line *line = &sharing->lines.items[index];
    LS_AUTO(ls_hash_free)
    struct ls_hash parts = ls_hash_of(sizeof(uint64_t), sizeof(struct part_count));
    for (enum tie tie = 0; tie < TIES && !parts.count; tie++)
        LS_TRY(count_parts(line, tie, &parts));
    for (size_t i = 0; i < parts.count; i++) {
        const struct part_count *part = ls_hash_at(&parts, i);
        if (part->samples * MINOR >= line->samples)
            LS_TRY(join(sharing, firsts, part->key, index));
    }
    return nullptr;
}

struct ls_error *ls_sharing_group(struct ls_sharing *sharing)
{
    LS_AUTO(ls_hash_free)
    struct ls_hash firsts = ls_hash_of(sizeof(uint64_t), sizeof(struct first_line));
    for (uint32_t i = 0; i < sharing->lines.count; i++) {
        sharing->lines.items[i].group = i;
        LS_TRY(join_line(sharing, i, &firsts));
    }
    return nullptr;
}

void ls_join_groups(struct ls_sharing *sharing, uint32_t one, uint32_t other)
{
    struct ls_line *lines = sharing->lines.items;
    uint32_t a = find_root(lines, one), b = find_root(lines, other);
    lines[LS_MAX(a, b)].group = LS_MIN(a, b);
}

static int compare_groups(const void *left, const void *right)
{
    const struct ls_line *a = *(struct ls_line *const *)left, *b = *(struct ls_line *const *)right;
    return a->group != b->group ? LS_COMPARE(a->group, b->group) : LS_COMPARE(a, b);
}

struct ls_error *ls_lines_by_group(struct ls_sharing *sharing, uint64_t states, ls_line_list *lines)
{
    LS_FOR_EACH(line, &sharing->lines) {
        line->group = find_root(sharing->lines.items, line->group);
        if (states & LS_BIT(line->state))
            LS_NEED(LS_PUSH(lines, line));
    }
    LS_SORT(lines, compare_groups);
    return nullptr;
}

size_t ls_group_length(const ls_line_list *lines, size_t first)
{
    size_t end = first;
    while (end < lines->count && lines->items[end]->group == lines->items[first]->group)
        end++;
    return end - first;
}
