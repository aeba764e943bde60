#include "analysis/call_tree.h"

#include "analysis/call_store.h"

/* One chain of the row, as steps. */
struct path {
    size_t first; /* an index into the builder's ids */
    size_t length;
    struct ls_call_weight weight;
};

/* The paths that pass through a node. Sorting the paths makes them neighbours. */
struct bundle {
    size_t first;
    size_t end;
    size_t depth; /* the steps that they all share */
    size_t rank;  /* the paths that come before them when siblings stand in order of ties */
    struct ls_call_weight total;
    const struct ls_call_step *step; /* the node's first */
};

struct builder {
    struct ls_call_tree *tree;
    struct ls_call_steps *steps;
    uint64_t least; /* the period that a node needs, in all styles but fractal */
    ls_call_ids ids;
    LS_VECTOR(struct path) paths;
    LS_VECTOR(struct bundle) bundles; /* one for each node */
};

static void builder_free(struct builder *builder)
{
    ls_vector_free(&builder->ids);
    ls_vector_free(&builder->paths);
    ls_vector_free(&builder->bundles);
}

void ls_call_tree_free(struct ls_call_tree *tree)
{
    ls_vector_free(&tree->nodes);
    ls_vector_free(&tree->labels);
    ls_vector_free(&tree->ends);
}

static void add_weight(struct ls_call_weight *sum, struct ls_call_weight weight)
{
    sum->period += weight.period;
    sum->count += weight.count;
}

static uint64_t share_of(uint64_t period, double percent, bool round_up)
{
    double share = (double)period * (percent / 100);
    if (!(share > 0))
        return 0;
    if (share >= 0x1p64)
        return UINT64_MAX;
    uint64_t whole = (uint64_t)share;
    return whole + (round_up && (double)whole < share);
}

static bool lists_chains(const struct ls_call_options *options)
{
    return options->style == LS_CALLS_FLAT || options->style == LS_CALLS_FOLDED;
}

static bool add_path(struct builder *builder, const struct ls_call_worker *owner,
                     const struct ls_call_tally *tally, struct ls_call_tail tail)
{
    size_t count;
    const uint32_t *sites = ls_call_sites(owner, tally, &count);
    size_t first = builder->ids.count + tail.steps;
    for (size_t i = tail.frames; i < count; i++)
        if (!ls_call_steps_append(builder->steps, ls_hash_at(&owner->sites, sites[i]),
                                  &builder->ids))
            return false;
    size_t length = builder->ids.count - first;
    return !length || LS_PUSH(&builder->paths, (struct path){first, length, tally->weight});
}

static bool add_paths(struct builder *builder, const struct ls_call_row *row)
{
    for (const struct ls_call_tally *tally = row->tallies; tally; tally = tally->next)
        if (!add_path(builder, tally->owner, tally, (struct ls_call_tail){0}))
            return false;
    for (const struct ls_call_tails *tails = row->tails; tails; tails = tails->next)
        LS_FOR_EACH(tail, &tails->list)
            if (!add_path(builder, tails->owner, ls_hash_at(&tails->owner->tallies, tail->tally),
                          *tail))
                return false;
    return true;
}

/* Any order will do in which a path is followed by all that begin with it. */
static int compare_paths(const void *left, const void *right, void *context)
{
    const struct path *a = left, *b = right;
    const uint32_t *ids = context;
    int order = memcmp(ids + a->first, ids + b->first, LS_MIN(a->length, b->length) * sizeof(*ids));
    return order ? order : LS_COMPARE(a->length, b->length);
}

/* perf breaks ties by falling address, or by falling name where a step has no address. */
static int compare_ties(const void *left, const void *right, void *by_text)
{
    const struct ls_call_step *a = ((const struct bundle *)right)->step;
    const struct ls_call_step *b = ((const struct bundle *)left)->step;
    int order = *(const bool *)by_text ? strcmp(a->rank_text, b->rank_text) : 0;
    if (!order)
        order = LS_COMPARE(a->key.file, b->key.file);
    if (!order)
        order = LS_COMPARE(a->key.address, b->key.address);
    return order ? order : strcmp(a->label, b->label);
}

static int compare_weights(const void *left, const void *right)
{
    const struct bundle *a = left, *b = right;
    int order = LS_COMPARE(b->total.period, a->total.period);
    return order ? order : LS_COMPARE(a->rank, b->rank);
}

/* Among equals, a chain comes after the longer ones that begin with it. */
static int compare_ends(const void *left, const void *right, void *context)
{
    const struct builder *builder = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const struct ls_call_node *nodes = builder->tree->nodes.items;
    const struct bundle *x = &builder->bundles.items[a], *y = &builder->bundles.items[b];
    int order = LS_COMPARE(nodes[b].self.period, nodes[a].self.period);
    return order ? order : LS_COMPARE(x->rank + x->end - x->first, y->rank + y->end - y->first);
}

static uint32_t step_of(const struct builder *builder, size_t path, size_t depth)
{
    return builder->ids.items[builder->paths.items[path].first + depth];
}

/* Appends a bundle for each next step among those paths of `parent` that reach `least`. */
static bool split_bundle(struct builder *builder, struct bundle parent, uint64_t least)
{
    for (size_t path = parent.first; path < parent.end;) {
        uint32_t step = step_of(builder, path, parent.depth);
        struct bundle child = {.first = path, .depth = parent.depth};
        for (; path < parent.end && step_of(builder, path, parent.depth) == step; path++)
            add_weight(&child.total, builder->paths.items[path].weight);
        child.end = path;
        child.step = ls_call_step_at(builder->steps, step);
        if (child.total.period >= least && !LS_PUSH(&builder->bundles, child))
            return false;
    }
    return true;
}

static void order_siblings(struct bundle *siblings, size_t count, size_t rank)
{
    bool by_text = false;
    for (size_t i = 0; i < count; i++)
        by_text |= siblings[i].step->ranks_by_text;
    qsort_r(siblings, count, sizeof(*siblings), compare_ties, &by_text);
    for (size_t i = 0; i < count; i++) {
        siblings[i].rank = rank;
        rank += siblings[i].end - siblings[i].first;
    }
    qsort(siblings, count, sizeof(*siblings), compare_weights);
}

/* Makes the node of a bundle, out of all the steps that its paths go on to share. */
static bool add_node(struct builder *builder, size_t parent, struct bundle *bundle)
{
    struct ls_call_tree *tree = builder->tree;
    size_t first_label = tree->labels.count;
    for (; bundle->depth < builder->paths.items[bundle->first].length; bundle->depth++) {
        uint32_t step = step_of(builder, bundle->first, bundle->depth);
        if (step != step_of(builder, bundle->end - 1, bundle->depth))
            break;
        if (!LS_PUSH(&tree->labels, ls_call_step_at(builder->steps, step)->label))
            return false;
    }
    return LS_PUSH(&tree->nodes, (struct ls_call_node){
                                     .first_label = first_label,
                                     .label_count = tree->labels.count - first_label,
                                     .parent = parent,
                                     .total = bundle->total,
                                 });
}

static bool add_children(struct builder *builder, size_t index)
{
    struct ls_call_tree *tree = builder->tree;
    struct ls_call_node *node = &tree->nodes.items[index];
    struct bundle rest = builder->bundles.items[index];
    while (rest.first < rest.end && builder->paths.items[rest.first].length == rest.depth)
        add_weight(&node->self, builder->paths.items[rest.first++].weight);
    if (lists_chains(tree->options) && node->self.period >= LS_MAX(builder->least, 1) &&
        !LS_PUSH(&tree->ends, index))
        return false;

    uint64_t least = builder->least;
    if (tree->options->style == LS_CALLS_FRACTAL)
        least = share_of(node->total.period - node->self.period, tree->options->threshold, true);
    node->first_child = builder->bundles.count;
    if (!split_bundle(builder, rest, least))
        return false;
    node->child_count = builder->bundles.count - node->first_child;
    order_siblings(builder->bundles.items + node->first_child, node->child_count, rest.rank);

    for (size_t child = node->first_child; child < builder->bundles.count; child++)
        if (!add_node(builder, index, &builder->bundles.items[child]))
            return false;
    return true;
}

struct ls_error *ls_call_tree_build(struct ls_call_chains *chains, unsigned worker, uint64_t row,
                                    uint64_t row_period, uint64_t report_period,
                                    struct ls_call_tree *tree)
{
    tree->options = &chains->options;
    tree->row_period = row_period;
    tree->report_period = report_period;
    tree->nodes.count = tree->labels.count = tree->ends.count = 0;
    LS_NEED(LS_PUSH(&tree->nodes, (struct ls_call_node){0}));

    LS_AUTO(builder_free)
    struct builder builder = {.tree = tree, .steps = &chains->workers[worker].steps};
    if (tree->options->style != LS_CALLS_FRACTAL)
        builder.least = share_of(report_period, tree->options->threshold, false);
    /* Most rows of a long report are too light for a graph, and need no frame named. */
    const struct ls_call_row *found =
        row_period < builder.least ? NULL : ls_hash_find(&chains->rows, &row);
    LS_NEED(!found || add_paths(&builder, found));
    if (!builder.paths.count)
        return NULL;

    qsort_r(builder.paths.items, builder.paths.count, sizeof(*builder.paths.items), compare_paths,
            builder.ids.items);
    LS_FOR_EACH(path, &builder.paths)
        add_weight(&tree->nodes.items[0].total, path->weight);
    LS_NEED(LS_PUSH(&builder.bundles, (struct bundle){.end = builder.paths.count}));
    for (size_t node = 0; node < tree->nodes.count; node++)
        LS_NEED(add_children(&builder, node));
    if (tree->ends.count)
        qsort_r(tree->ends.items, tree->ends.count, sizeof(*tree->ends.items), compare_ends,
                &builder);
    return NULL;
}
