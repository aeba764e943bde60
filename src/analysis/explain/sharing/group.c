/*
 * Names what is on each line, and joins the lines that hold the same member or global. Lines with
 * no names are joined by the code that uses them most.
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

static uint64_t start_of(const struct ls_use *use)
{
    return use->offset - use->tally.label->datum.offset;
}

/*
 * Code with no type for its operand, or with only a member's as in pthread_mutex_lock, touches the
 * same object as other code on the line does.
 */
static struct ls_error *adopt_largest(struct ls_sharing *sharing, struct ls_line *line)
{
    const struct ls_use *largest = NULL;
    LS_FOR_EACH_USE(use, line)
    {
        const struct ls_datum *datum = &use->tally.label->datum;
        if (datum->type && !datum->variable && !datum->index_unknown &&
            (!largest || datum->size > largest->tally.label->datum.size))
            largest = use;
    }
    if (!largest)
        return NULL;
    struct ls_datum whole = largest->tally.label->datum;
    uint64_t start = start_of(largest);
    LS_FOR_EACH_USE(use, line)
    {
        const struct ls_label *label = use->tally.label;
        struct ls_datum datum = whole;
        datum.offset = use->offset - start;
        datum.width = use->tally.touch.width;
        if (datum.offset < whole.size && !label->datum.variable &&
            (!label->is_named || label->datum.size < whole.size))
            LS_NEED(use->tally.label = ls_label_of(&sharing->describer, &datum));
    }
    return NULL;
}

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
    return NULL;
}

static struct ls_error *count_parts(struct ls_sharing *sharing, const struct ls_line *line,
                                    bool named, struct ls_hash *parts)
{
    LS_FOR_EACH_USE(use, line)
    {
        const struct ls_tally *tally = &use->tally;
        if (tally->label->is_named != named)
            continue;
        uint64_t key = tally->label->part_key;
        if (!named) {
            const struct ls_known_site *site =
                ls_site_of(&sharing->describer, tally->touch.code_map, tally->touch.ip);
            LS_NEED(site);
            key = ls_hash_mix(key, site->function_key);
        }
        struct part_count *part = ls_hash_put(parts, &key);
        LS_NEED(part);
        part->samples += use->all.samples;
    }
    return NULL;
}

static struct ls_error *join_line(struct ls_sharing *sharing, uint32_t index,
                                  struct ls_hash *firsts)
{
    const struct ls_line *line = &sharing->lines.items[index];
    LS_AUTO(ls_hash_free)
    struct ls_hash parts = ls_hash_of(sizeof(uint64_t), sizeof(struct part_count));
    LS_TRY(count_parts(sharing, line, true, &parts));
    if (!parts.count)
        LS_TRY(count_parts(sharing, line, false, &parts));
    for (size_t i = 0; i < parts.count; i++) {
        const struct part_count *part = ls_hash_at(&parts, i);
        if (part->samples * MINOR >= line->samples)
            LS_TRY(join(sharing, firsts, part->key, index));
    }
    return NULL;
}

struct ls_error *ls_sharing_group(struct ls_sharing *sharing)
{
    LS_AUTO(ls_hash_free)
    struct ls_hash firsts = ls_hash_of(sizeof(uint64_t), sizeof(struct first_line));
    for (uint32_t i = 0; i < sharing->lines.count; i++) {
        struct ls_line *line = &sharing->lines.items[i];
        line->group = i;
        LS_FOR_EACH_USE(use, line)
        LS_TRY(ls_label_tally(&sharing->describer, &use->tally));
        LS_TRY(adopt_largest(sharing, line));
        LS_TRY(join_line(sharing, i, &firsts));
    }
    return NULL;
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
    return NULL;
}

size_t ls_group_length(const ls_line_list *lines, size_t first)
{
    size_t end = first;
    while (end < lines->count && lines->items[end]->group == lines->items[first]->group)
        end++;
    return end - first;
}
