/* Nests a sheet's rows. A row of an upper level is one whose deeper keys have been cleared. */
#include "analysis/report/state.h"

/* The rows of one level, in order, and chained under their parents. */
struct level {
    struct ls_row_list list;
    size_t *first_child; /* by index in the level's table; as `next`, a place in a list plus 1 */
    size_t *next;
};

struct nester {
    struct ls_sheet *sheet;
    const struct ls_plan *plan;
    struct level levels[LS_MAX_TERMS];
    struct ls_row_list nested;
    struct ls_arena arena;
};

static void key_at_depth(const struct ls_plan *plan, const uint64_t *row, unsigned depth,
                         uint64_t key[LS_MAX_KEY_WORDS])
{
    memcpy(key, row, plan->key_words * sizeof(*key));
    for (const struct ls_term *term = plan->terms; term < plan->terms + plan->count; term++)
        for (unsigned i = 0; term->level > depth && i < term->part_count; i++)
            key[term->parts[i].word] &= ~(term->parts[i].mask << term->parts[i].shift);
}

static struct ls_error *sum_level(struct nester *nester, unsigned depth)
{
    const struct ls_plan *plan = nester->plan;
    struct ls_hash *parents = &nester->sheet->levels[depth];
    struct ls_row_list children = nester->levels[depth + 1].list;
    *parents = ls_sheet_hash(nester->sheet);
    for (size_t i = 0; i < children.count; i++) {
        uint64_t key[LS_MAX_KEY_WORDS];
        key_at_depth(plan, children.rows[i], depth, key);
        size_t known = parents->count;
        uint64_t *parent = ls_hash_put(parents, key);
        LS_NEED(parent);
        if (parents->count > known)
            *ls_row_witness(plan, parent) = *ls_row_witness(plan, children.rows[i]);
        ls_row_absorb(nester->sheet, parent, children.rows[i]);
    }
    struct level *level = &nester->levels[depth];
    level->list.rows = ls_arena_array(&nester->arena, parents->count, sizeof(uint64_t *));
    level->first_child = ls_arena_array(&nester->arena, parents->count, sizeof(size_t));
    LS_NEED(level->list.rows && level->first_child);
    for (; level->list.count < parents->count; level->list.count++)
        level->list.rows[level->list.count] = ls_hash_at(parents, level->list.count);
    return NULL;
}

static struct ls_error *order_level(struct nester *nester, unsigned depth)
{
    struct level *level = &nester->levels[depth];
    for (size_t i = 0; i < level->list.count; i++)
        ls_row_witness(nester->plan, level->list.rows[i])->depth = (uint8_t)depth;
    LS_TRY(ls_sheet_measure(nester->sheet, level->list));
    LS_TRY(ls_sheet_order(nester->sheet, &level->list));
    if (!depth)
        return NULL;

    level->next = ls_arena_array(&nester->arena, level->list.count, sizeof(size_t));
    LS_NEED(level->next);
    const struct ls_hash *parents = &nester->sheet->levels[depth - 1];
    for (size_t place = level->list.count; place; place--) {
        uint64_t key[LS_MAX_KEY_WORDS];
        key_at_depth(nester->plan, level->list.rows[place - 1], depth - 1, key);
        size_t *first = &level[-1].first_child[ls_hash_index(parents, ls_hash_find(parents, key))];
        level->next[place - 1] = *first;
        *first = place;
    }
    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than there are keys */
static void list_subtree(struct nester *nester, unsigned depth, uint64_t *row)
{
    nester->nested.rows[nester->nested.count++] = row;
    if (depth + 1 == nester->plan->levels)
        return;
    const struct level *below = &nester->levels[depth + 1];
    size_t index = ls_hash_index(&nester->sheet->levels[depth], row);
    for (size_t place = below[-1].first_child[index]; place; place = below->next[place - 1])
        list_subtree(nester, depth + 1, below->list.rows[place - 1]);
}

static void nester_free(struct nester *nester)
{
    ls_arena_free(&nester->arena);
}

struct ls_error *ls_sheet_nest(struct ls_sheet *sheet)
{
    LS_AUTO(nester_free) struct nester nester = {sheet, &sheet->state->plan};
    unsigned levels = nester.plan->levels;
    sheet->levels = ls_arena_array(&sheet->state->arena, levels, sizeof(*sheet->levels));
    LS_NEED(sheet->levels);
    nester.levels[levels - 1].list = sheet->list;
    for (unsigned depth = levels - 1; depth; depth--)
        LS_TRY(sum_level(&nester, depth - 1));
    size_t count = 0;
    for (unsigned depth = 0; depth < levels; depth++) {
        LS_TRY(order_level(&nester, depth));
        count += nester.levels[depth].list.count;
    }

    nester.nested.rows = reallocarray(NULL, count + 1, sizeof(uint64_t *));
    LS_NEED(nester.nested.rows);
    for (size_t i = 0; i < nester.levels[0].list.count; i++)
        list_subtree(&nester, 0, nester.levels[0].list.rows[i]);
    free(sheet->list.rows);
    sheet->list = nester.nested;
    return NULL;
}
