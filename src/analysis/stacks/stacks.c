/* Joins the workers' tallies, puts them in an order that depends on no worker, and names them. */
#include "analysis/stacks/tallies.h"

struct merger {
    struct ls_stack_pass pass;
    struct ls_stacks *result;
    struct ls_stack_tallies tallies;
    struct ls_interner chains; /* arrays of struct ls_frame */
    struct ls_hash sites;      /* struct place */
    ls_frames frames;          /* scratch */
};

struct place {
    uint64_t address;
    uint64_t mapping;
};

static void free_merger(struct merger *merger)
{
    ls_stack_pass_free(&merger->pass);
    ls_hash_free(&merger->tallies.table);
    ls_interner_free(&merger->chains);
    ls_hash_free(&merger->sites);
    ls_vector_free(&merger->frames);
}

static bool intern_plus_one(struct ls_interner *interner, const void *bytes, size_t length,
                            uint32_t *id)
{
    if (!ls_intern(interner, bytes, length, id))
        return false;
    ++*id;
    return true;
}

static struct ls_error *merge_worker(struct merger *merger, unsigned worker)
{
    struct ls_stack_worker *own = &merger->pass.workers[worker];
    ls_frames *frames = &merger->frames;
    for (size_t i = 0; i < own->tallies.table.count; i++) {
        struct ls_stack_tally tally = *(struct ls_stack_tally *)ls_hash_at(&own->tallies.table, i);
        struct ls_stack_key *key = &tally.key;
        if (key->chain) {
            LS_NEED(ls_call_chains_frames(merger->pass.chains, worker, key->chain - 1, frames));
            LS_NEED(intern_plus_one(&merger->chains, frames->items,
                                    frames->count * sizeof(*frames->items), &key->chain));
        }
        for (uint32_t *label = key->labels; label < key->labels + LS_STACK_LABELS; label++) {
            const struct ls_interned *text = *label ? ls_interned(&own->texts, *label - 1) : NULL;
            LS_NEED(!text ||
                    intern_plus_one(&merger->result->texts, text->bytes, text->length, label));
        }
        LS_NEED(ls_stack_tallies_add(&merger->tallies, tally));
    }
    ls_hash_free(&own->tallies.table);
    return NULL;
}

static bool find_site(struct merger *merger, struct ls_frame frame, uint32_t *site)
{
    const void *entry = ls_hash_put(&merger->sites, &(struct place){frame.address, frame.mapping});
    if (entry)
        *site = (uint32_t)ls_hash_index(&merger->sites, entry);
    return entry;
}

/*
 * A chain starts where the interrupt came, which may be past the access, so the access takes that
 * place. Later frames are return addresses, one past their call, but for the first of each mode.
 */
static struct ls_error *add_stack(struct merger *merger, const struct ls_stack_tally *tally)
{
    const struct ls_stack_key *key = &tally->key;
    struct ls_stacks *result = merger->result;
    struct ls_interned chain =
        key->chain ? *ls_interned(&merger->chains, key->chain - 1) : (struct ls_interned){0};
    const struct ls_frame *frames = (const void *)chain.bytes;
    size_t count = chain.length / sizeof(*frames);
    uint32_t *sites = ls_arena_array(&result->paths, count + 1, sizeof(*sites));
    LS_NEED(sites && find_site(merger, key->access, sites));

    struct ls_stack stack = {.sites = sites, .depth = 1};
    for (size_t i = 0; i < count; i++) {
        struct ls_frame frame = frames[i];
        if (!i && (frame.mode == key->access.mode || frame.address == key->access.address))
            continue;
        frame.address -= i && frame.mode == frames[i - 1].mode && frame.address;
        LS_NEED(find_site(merger, frame, &sites[stack.depth++]));
    }
    for (unsigned i = 0; i < LS_STACK_LABELS; i++)
        if (key->labels[i])
            stack.labels[i] = ls_interned(&result->texts, key->labels[i] - 1)->bytes;
    for (unsigned i = 0; i < LS_STACK_MEASURES; i++) {
        stack.values[i] = tally->values[i];
        result->measured[i] |= tally->values[i] != 0;
    }
    LS_NEED(LS_PUSH(&result->stacks, stack));
    return NULL;
}

static int compare_sites(const void *left, const void *right)
{
    const struct ls_stack_site *a = left, *b = right;
    return LS_COMPARE(a->mapping, b->mapping) ?: LS_COMPARE(a->address, b->address);
}

static int compare_stacks(const void *left, const void *right)
{
    const struct ls_stack *a = left, *b = right;
    for (size_t i = 1; i <= LS_MIN(a->depth, b->depth); i++)
        if (a->sites[a->depth - i] != b->sites[b->depth - i])
            return LS_COMPARE(a->sites[a->depth - i], b->sites[b->depth - i]);
    int order = LS_COMPARE(a->depth, b->depth);
    for (unsigned i = 0; !order && i < LS_STACK_LABELS; i++)
        order = strcmp(a->labels[i] ?: "", b->labels[i] ?: "");
    return order ?: memcmp(a->values, b->values, sizeof(a->values));
}

static struct ls_error *put_in_order(struct merger *merger)
{
    struct ls_stacks *result = merger->result;
    for (size_t i = 0; i < merger->sites.count; i++) {
        const struct place *place = ls_hash_at(&merger->sites, i);
        LS_NEED(LS_PUSH(&result->sites,
                        (struct ls_stack_site){place->address, (uint32_t)place->mapping}));
    }
    LS_SORT(&result->sites, compare_sites);

    ls_auto_free uint32_t *ranks = calloc(result->sites.count + 1, sizeof(*ranks));
    LS_NEED(ranks);
    LS_FOR_EACH(site, &result->sites) {
        const void *entry =
            ls_hash_find(&merger->sites, &(struct place){site->address, site->mapping});
        ranks[ls_hash_index(&merger->sites, entry)] = (uint32_t)(site - result->sites.items);
    }
    LS_FOR_EACH(stack, &result->stacks)
        for (size_t i = 0; i < stack->depth; i++)
            ((uint32_t *)stack->sites)[i] = ranks[stack->sites[i]];
    LS_SORT(&result->stacks, compare_stacks);
    return NULL;
}

static struct ls_error *name_sites(struct ls_stacks *stacks, struct ls_names *names, bool lines)
{
    LS_FOR_EACH(site, &stacks->sites) {
        struct ls_frame frame = {site->address, site->mapping};
        LS_NEED(ls_activations_find(&stacks->finder, names, 0, &frame, true));
        site->first_activation = stacks->activations.count;
        site->activation_count = (uint32_t)stacks->finder.list.count;
        struct ls_activation *innermost = &stacks->finder.list.items[site->activation_count - 1];
        if (lines && innermost->function)
            innermost->line = ls_names_line(names, 0, site->mapping, site->address);
        LS_NEED(LS_APPEND(&stacks->activations, &stacks->finder.list));
    }
    return NULL;
}

struct ls_error *ls_stacks_gather(struct ls_session *session, bool detailed,
                                  struct ls_stacks *stacks)
{
    unsigned wanted = detailed ? LS_STACK_LABELS : 0;
    LS_AUTO(free_merger)
    struct merger merger = {
        .pass.session = session,
        .result = stacks,
        .sites = ls_hash_of(sizeof(struct place), sizeof(struct place)),
    };
    stacks->timeline = session->timeline;
    LS_TRY(ls_stack_pass_run(&merger.pass, wanted));

    /* What was too much for one worker is too much for all, however they shared the work. */
    unsigned kept = wanted;
    for (unsigned i = 0; i < session->threads; i++)
        kept = LS_MIN(kept, merger.pass.workers[i].tallies.label_count);
    merger.tallies = ls_stack_tallies_of(kept);
    for (unsigned i = 0; i < session->threads; i++)
        LS_TRY(merge_worker(&merger, i));
    for (unsigned label = merger.tallies.label_count; label < wanted; label++)
        ls_warn(
            &session->log,
            "the %s label is left out, as it makes over %d stacks: filter the samples to keep it",
            ls_stack_label_name(label), LS_MOST_LABELLED_STACKS);

    for (size_t i = 0; i < merger.tallies.table.count; i++)
        LS_TRY(add_stack(&merger, ls_hash_at(&merger.tallies.table, i)));
    stacks->measured[LS_STACK_SAMPLES] = true;
    for (unsigned i = 0; i < LS_STACK_MEASURES; i++)
        stacks->weight = stacks->measured[i] ? i : stacks->weight;
    LS_TRY(put_in_order(&merger));
    return name_sites(stacks, session->names, detailed);
}

void ls_stacks_free(struct ls_stacks *stacks)
{
    ls_vector_free(&stacks->stacks);
    ls_vector_free(&stacks->sites);
    ls_vector_free(&stacks->activations);
    ls_arena_free(&stacks->paths);
    ls_interner_free(&stacks->texts);
    ls_activations_free(&stacks->finder);
}
