/*
 * A tree grows from its root, a step at a time, and a branch under the threshold is not followed.
 * So the work, and the naming of frames, goes by what is shown and not by what was recorded.
 */
#include "analysis/call_tree.h"

#include "analysis/call_store.h"

/* A range of paths that have been the same so far. */
struct strand {
    uint32_t first;
    uint32_t end;
    uint32_t frames;         /* that have been entered */
    struct ls_call_run left; /* the steps of the last of them that are still to come */
    struct ls_call_weight weight;
};

typedef LS_VECTOR(struct strand) strand_list;

/* The chains that pass through a node. */
struct bundle {
    strand_list strands; /* before the node's first step, until the node is made */
    uint64_t rank; /* the samples that come before them when siblings stand in order of ties */
    struct ls_call_weight total;
    const struct ls_call_step *step; /* the node's first, while siblings are put in order */
};

struct builder {
    struct ls_call_tree *tree;
    const struct ls_call_chains *chains;
    struct ls_call_steps *steps;
    uint64_t least;                   /* the period that a node needs, in all styles but fractal */
    LS_VECTOR(struct bundle) bundles; /* one for each node */
    strand_list ready;                /* those of the node in the making that have a next step */
};

static void builder_free(struct builder *builder)
{
    LS_FOR_EACH(bundle, &builder->bundles)
        ls_vector_free(&bundle->strands);
    ls_vector_free(&builder->bundles);
    ls_vector_free(&builder->ready);
}

void ls_call_tree_free(struct ls_call_tree *tree)
{
    ls_vector_free(&tree->nodes);
    ls_vector_free(&tree->labels);
    ls_vector_free(&tree->ends);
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

uint64_t ls_call_least_period(const struct ls_call_options *options, uint64_t report_period)
{
    bool fractal = options->style == LS_CALLS_FRACTAL;
    return fractal ? 0 : share_of(report_period, options->threshold, false);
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
    return order ? order : LS_COMPARE(x->rank + x->total.count, y->rank + y->total.count);
}

static void order_siblings(struct bundle *siblings, size_t count, uint64_t rank)
{
    bool by_text = false;
    for (size_t i = 0; i < count; i++)
        by_text |= siblings[i].step->ranks_by_text;
    qsort_r(siblings, count, sizeof(*siblings), compare_ties, &by_text);
    for (size_t i = 0; i < count; i++) {
        siblings[i].rank = rank;
        rank += siblings[i].total.count;
    }
    qsort(siblings, count, sizeof(*siblings), compare_weights);
}

/* Goes into the next frame, which all of the strand's paths must share. */
static bool enter_frame(struct builder *builder, struct strand *strand)
{
    uint32_t site = builder->chains->paths.items[strand->first].sites[strand->frames++];
    return ls_call_steps_find(builder->steps, &builder->chains->sites, site, &strand->left);
}

/* Cuts off the first paths that have the same next frame, or that all have none. */
static struct strand take_alike(const struct ls_call_chains *chains, struct strand *rest)
{
    const struct ls_call_path *paths = chains->paths.items;
    const struct ls_call_path *first = &paths[rest->first];
    uint32_t frame = rest->frames;
    uint32_t alike = rest->first + 1;
    /* A binary search that tries the last path first, since most ranges do not fork. */
    for (uint32_t other = rest->end, probe = other - 1; alike < other;
         probe = alike + (other - alike) / 2) {
        if (first->length == frame ? paths[probe].length == frame
                                   : paths[probe].sites[frame] == first->sites[frame])
            alike = probe + 1;
        else
            other = probe;
    }
    struct strand taken = *rest;
    taken.end = rest->first = alike;
    taken.weight = ls_call_paths_weight(chains, taken.first, taken.end);
    return taken;
}

/* Empties `waiting`: each of its paths goes to `ready` or, if it has no more steps, to `ended`. */
static bool find_next_steps(struct builder *builder, strand_list *waiting,
                            struct ls_call_weight *ended)
{
    builder->ready.count = 0;
    while (waiting->count) {
        struct strand strand = waiting->items[--waiting->count];
        if (strand.left.first < strand.left.end) {
            if (!LS_PUSH(&builder->ready, strand))
                return false;
            continue;
        }
        while (strand.first < strand.end) {
            struct strand part = take_alike(builder->chains, &strand);
            if (builder->chains->paths.items[part.first].length == part.frames)
                ls_call_weight_add(ended, part.weight);
            else if (!enter_frame(builder, &part) || !LS_PUSH(waiting, part))
                return false;
        }
    }
    return true;
}

static struct ls_call_step *next_step(const struct builder *builder, const struct strand *strand)
{
    return ls_call_step_at(builder->steps, builder->steps->ids.items[strand->left.first]);
}

static bool ready_strands_agree(const struct builder *builder)
{
    LS_FOR_EACH(strand, &builder->ready)
        if (next_step(builder, strand) != next_step(builder, builder->ready.items))
            return false;
    return true;
}

/* Gives a node all the steps that its strands go on to share, and leaves the rest in `ready`. */
static bool follow_run(struct builder *builder, struct ls_call_node *node, strand_list *strands)
{
    struct ls_call_tree *tree = builder->tree;
    node->first_label = tree->labels.count;
    do {
        if (!LS_PUSH(&tree->labels, next_step(builder, strands->items)->label))
            return false;
        node->label_count++;
        LS_FOR_EACH(strand, strands)
            strand->left.first++;
        if (!find_next_steps(builder, strands, &node->self))
            return false;
        if (node->self.count || !ready_strands_agree(builder))
            return true;
    } while (LS_APPEND(strands, &builder->ready));
    return false;
}

/* Appends a bundle for each next step of the ready strands that reaches `least`. */
static bool split_ready(struct builder *builder, uint64_t least)
{
    size_t first = builder->bundles.count;
    LS_FOR_EACH(strand, &builder->ready)
        next_step(builder, strand)->branch = 0; /* which is the root's number, and no child's */
    LS_FOR_EACH(strand, &builder->ready) {
        struct ls_call_step *step = next_step(builder, strand);
        if (!step->branch) {
            step->branch = (uint32_t)builder->bundles.count;
            if (!LS_PUSH(&builder->bundles, (struct bundle){.step = step}))
                return false;
        }
        ls_call_weight_add(&builder->bundles.items[step->branch].total, strand->weight);
    }
    LS_FOR_EACH(strand, &builder->ready) {
        struct bundle *bundle = &builder->bundles.items[next_step(builder, strand)->branch];
        if (bundle->total.period >= least && !LS_PUSH(&bundle->strands, *strand))
            return false;
    }
    size_t kept = first;
    for (size_t i = first; i < builder->bundles.count; i++)
        if (builder->bundles.items[i].strands.count)
            builder->bundles.items[kept++] = builder->bundles.items[i];
    builder->bundles.count = kept;
    return true;
}

/* Out of the ready strands. */
static bool add_children(struct builder *builder, size_t index)
{
    struct ls_call_tree *tree = builder->tree;
    struct ls_call_node *node = &tree->nodes.items[index];
    uint64_t least = builder->least;
    if (tree->options->style == LS_CALLS_FRACTAL)
        least = share_of(node->total.period - node->self.period, tree->options->threshold, true);
    node->first_child = builder->bundles.count;
    if (!split_ready(builder, least))
        return false;
    node->child_count = builder->bundles.count - node->first_child;
    order_siblings(builder->bundles.items + node->first_child, node->child_count,
                   builder->bundles.items[index].rank);

    for (size_t child = node->first_child; child < builder->bundles.count; child++)
        if (!LS_PUSH(&tree->nodes, (struct ls_call_node){
                                       .parent = index,
                                       .total = builder->bundles.items[child].total,
                                   }))
            return false;
    return true;
}

static struct ls_error *make_node(struct builder *builder, size_t index)
{
    struct ls_call_tree *tree = builder->tree;
    struct ls_call_node *node = &tree->nodes.items[index];
    strand_list *strands = &builder->bundles.items[index].strands;
    LS_NEED(follow_run(builder, node, strands));
    ls_vector_free(strands);
    if (lists_chains(tree->options) && node->self.period >= LS_MAX(builder->least, 1))
        LS_NEED(LS_PUSH(&tree->ends, index));
    LS_NEED(add_children(builder, index));
    return nullptr;
}

static struct ls_error *add_tails(struct builder *builder, const struct ls_call_worker *owner,
                                  uint64_t row, strand_list *strands)
{
    const struct ls_call_row *found = ls_hash_find(&owner->rows, &row);
    for (uint32_t next = found ? found->tails : 0; next;) {
        const struct ls_call_tail *tail = &owner->tails.items[next - 1];
        struct strand strand = {tail->first, tail->end, tail->frames,
                                .weight =
                                    ls_call_paths_weight(builder->chains, tail->first, tail->end)};
        LS_NEED(!tail->steps || enter_frame(builder, &strand));
        strand.left.first += tail->steps;
        LS_NEED(LS_PUSH(strands, strand));
        next = tail->next;
    }
    return nullptr;
}

static struct ls_error *make_root(struct builder *builder, uint64_t row)
{
    const struct ls_call_chains *chains = builder->chains;
    LS_AUTO(ls_vector_free) strand_list strands = {};
    for (unsigned owner = 0; owner < chains->worker_count; owner++)
        LS_TRY(add_tails(builder, &chains->workers[owner], row, &strands));
    struct ls_call_weight stepless = {}; /* such chains are no part of the tree */
    LS_NEED(find_next_steps(builder, &strands, &stepless));
    LS_FOR_EACH(strand, &builder->ready)
        ls_call_weight_add(&builder->tree->nodes.items[0].total, strand->weight);
    LS_NEED(LS_PUSH(&builder->bundles, (struct bundle){}) && add_children(builder, 0));
    return nullptr;
}

struct ls_error *ls_call_tree_build(struct ls_call_chains *chains, unsigned worker, uint64_t row,
                                    uint64_t row_period, uint64_t report_period,
                                    struct ls_call_tree *tree)
{
    tree->options = &chains->options;
    tree->row_period = row_period;
    tree->report_period = report_period;
    tree->nodes.count = tree->labels.count = tree->ends.count = 0;
    LS_NEED(LS_PUSH(&tree->nodes, (struct ls_call_node){}));
    uint64_t least = ls_call_least_period(tree->options, report_period);
    if (row_period < least)
        return nullptr;

    LS_AUTO(builder_free)
    struct builder builder = {tree, chains, &chains->workers[worker].steps, least};
    LS_TRY(make_root(&builder, row));
    for (size_t node = 1; node < tree->nodes.count; node++)
        LS_TRY(make_node(&builder, node));
    if (tree->ends.count)
        qsort_r(tree->ends.items, tree->ends.count, sizeof(*tree->ends.items), compare_ends,
                &builder);
    return nullptr;
}
