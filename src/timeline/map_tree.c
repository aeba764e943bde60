/* The trees are treaps, whose priorities are hashes of the start addresses. */
#include "timeline/map_tree.h"

#include "base/hash.h"

enum side {
    LOWER,
    HIGHER,
};

struct halves {
    uint32_t roots[2];
};

struct ls_piece ls_map_tree_find(const struct ls_map_forest *forest, uint32_t root,
                                 uint64_t address)
{
    struct ls_piece gap = {.end = UINT64_MAX};
    while (root) {
        const struct ls_map_node *node = &forest->nodes.items[root];
        if (address < node->piece.start) {
            gap.end = node->piece.start;
            root = node->children[LOWER];
        } else if (address >= node->piece.end) {
            gap.start = node->piece.end;
            root = node->children[HIGHER];
        } else {
            return node->piece;
        }
    }
    return gap;
}

static uint32_t add_node(struct ls_map_forest *forest, struct ls_map_node node)
{
    bool has_null = forest->nodes.count || LS_PUSH(&forest->nodes, (struct ls_map_node){});
    if (!has_null || forest->nodes.count == LS_MAX_MAP_NODES || !LS_PUSH(&forest->nodes, node)) {
        forest->failed = true;
        return 0;
    }
    return (uint32_t)forest->nodes.count - 1;
}

static uint32_t with_child(struct ls_map_forest *forest, uint32_t index, enum side side,
                           uint32_t child)
{
    struct ls_map_node node = forest->nodes.items[index];
    if (node.children[side] == child)
        return index;
    node.children[side] = child;
    if (index < forest->frozen)
        return add_node(forest, node);
    forest->nodes.items[index] = node;
    return index;
}

/* The pieces that start below `address`, and the rest. */
static struct halves split(struct ls_map_forest *forest, uint32_t root, uint64_t address)
{
    if (!root)
        return (struct halves){};
    const struct ls_map_node *node = &forest->nodes.items[root];
    enum side own = node->piece.start < address ? LOWER : HIGHER;
    enum side other = own == LOWER ? HIGHER : LOWER;
    struct halves halves = split(forest, node->children[other], address);
    halves.roots[own] = with_child(forest, root, other, halves.roots[own]);
    return halves;
}

static uint64_t priority(const struct ls_map_forest *forest, uint32_t index)
{
    uint64_t start = forest->nodes.items[index].piece.start;
    return ls_hash_mix(ls_hash_mix(ls_hash_mix(0, start), forest->salt), 0);
}

static uint32_t join(struct ls_map_forest *forest, uint32_t lower, uint32_t higher)
{
    if (!lower || !higher)
        return lower | higher;
    if (priority(forest, lower) > priority(forest, higher))
        return with_child(forest, lower, HIGHER,
                          join(forest, forest->nodes.items[lower].children[HIGHER], higher));
    return with_child(forest, higher, LOWER,
                      join(forest, lower, forest->nodes.items[higher].children[LOWER]));
}

static uint32_t append(struct ls_map_forest *forest, uint32_t root, struct ls_piece piece)
{
    if (!piece.mapping || piece.start >= piece.end)
        return root;
    return join(forest, root, add_node(forest, (struct ls_map_node){.piece = piece}));
}

uint32_t ls_map_tree_put(struct ls_map_forest *forest, uint32_t root, struct ls_piece piece)
{
    struct ls_piece before = ls_map_tree_find(forest, root, piece.start);
    struct ls_piece after = ls_map_tree_find(forest, root, piece.end - 1);
    before.end = piece.start;
    after.start = piece.end;

    struct halves low = split(forest, root, before.start);
    struct halves high = split(forest, low.roots[HIGHER], piece.end);
    root = append(forest, low.roots[LOWER], before);
    root = append(forest, root, piece);
    root = append(forest, root, after);
    return join(forest, root, high.roots[HIGHER]);
}
