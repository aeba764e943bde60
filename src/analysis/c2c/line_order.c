/* Puts the most contended lines first. */
#include "analysis/c2c/stages.h"

#include "base/sort.h"

/* Lines are large, so these are sorted in their stead. */
struct standing {
    uint64_t contended;
    uint64_t address;
    struct ls_c2c_line *line;
};

static inline int compare_standings(const void *left, const void *right)
{
    const struct standing *a = left;
    const struct standing *b = right;
    if (a->contended != b->contended)
        return LS_COMPARE(b->contended, a->contended);
    if (a->address != b->address)
        return LS_COMPARE(a->address, b->address);
    return ls_compare_places(a->line->place, b->line->place);
}

struct ls_error *ls_c2c_sort_lines(struct ls_c2c *c2c)
{
    struct ls_c2c_line *lines = c2c->lines.items;
    size_t count = c2c->lines.count;
    ls_auto_free struct standing *order = calloc(count + 1, sizeof(*order));
    LS_NEED(order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct standing){lines[i].contended, lines[i].address, &lines[i]};
    LS_NEED(ls_sort(order, count, sizeof(*order), compare_standings));

    /* Moves the lines round each cycle of the permutation. */
    for (size_t start = 0; start < count; start++) {
        if (!order[start].line)
            continue;
        struct ls_c2c_line displaced = lines[start];
        for (size_t at = start; order[at].line;) {
            size_t from = (size_t)(LS_STEAL(order[at].line) - lines);
            lines[at] = from == start ? displaced : lines[from];
            at = from;
        }
    }
    return nullptr;
}
