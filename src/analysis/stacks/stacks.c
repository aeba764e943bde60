/* Joins the workers' tallies, puts them in an order that depends on no worker, and names them. */
#include "analysis/stacks/tallies.h"
#include "base/pool.h"
#include "base/sort.h"

enum {
    SITES_A_TASK = 256,
};

typedef LS_VECTOR(uint32_t) id_list;

struct merger {
    struct ls_stack_pass pass;
    struct ls_stacks *result;
    struct ls_stack_tallies tallies;
    struct ls_interner chains; /* arrays of uint32_t, which index `frames` */
    const struct ls_frame *frames;
    /* For each frame, plus 1 once it is needed: its own site, and that of the byte before it. */
    uint32_t (*sites_of_frame)[2];
    struct ls_hash sites; /* struct place */
};

struct place {
    uint64_t address;
    uint64_t mapping;
};

static void free_merger(struct merger *merger)
{
    ls_stack_pass_free(&merger->pass);
    ls_hash_free(&merger->tallies.table);
    free(merger->sites_of_frame);
    ls_interner_free(&merger->chains);
    ls_hash_free(&merger->sites);
}

static bool intern_plus_one(struct ls_interner *interner, const void *bytes, size_t length,
                            uint32_t *id)
{
    if (!ls_intern(interner, bytes, length, id))
        return false;
    ++*id;
    return true;
}

static struct ls_error *unite_frames(struct merger *merger)
{
    LS_TRY(ls_call_chains_unite(merger->pass.chains));
    size_t count;
    merger->frames = ls_call_chains_sites(merger->pass.chains, &count);
    LS_NEED(merger->sites_of_frame = calloc(count + 1, sizeof(*merger->sites_of_frame)));
    return nullptr;
}

/* Gives each of a worker's chains the merger's id for it, plus 1. */
static struct ls_error *merge_chains(struct merger *merger, unsigned worker, id_list *ids)
{
    const struct ls_interner *chains = ls_call_chains_of(merger->pass.chains, worker);
    for (uint32_t i = 0; i < chains->table.count; i++) {
        const struct ls_interned *chain = ls_interned(chains, i);
        uint32_t id;
        LS_NEED(intern_plus_one(&merger->chains, chain->bytes, chain->length, &id) &&
                LS_PUSH(ids, id));
    }
    return nullptr;
}

static struct ls_error *merge_worker(struct merger *merger, unsigned worker)
{
    struct ls_stack_worker *own = &merger->pass.workers[worker];
    LS_AUTO(ls_vector_free) id_list chain_ids = {};
    LS_NEED(LS_PUSH(&chain_ids, 0));
    if (merger->pass.chains)
        LS_TRY(merge_chains(merger, worker, &chain_ids));
    for (size_t i = 0; i < own->tallies.table.count; i++) {
        struct ls_stack_tally tally = *(struct ls_stack_tally *)ls_hash_at(&own->tallies.table, i);
        struct ls_stack_key *key = &tally.key;
        key->chain = chain_ids.items[key->chain];
        for (uint32_t *label = key->labels; label < key->labels + LS_STACK_LABELS; label++) {
            const struct ls_interned *text =
                *label ? ls_interned(&own->texts, *label - 1) : nullptr;
            LS_NEED(!text ||
                    intern_plus_one(&merger->result->texts, text->bytes, text->length, label));
        }
        LS_NEED(ls_stack_tallies_add(&merger->tallies, tally));
    }
    ls_hash_free(&own->tallies.table);
    return nullptr;
}

static bool find_site(struct merger *merger, struct ls_frame frame, uint32_t *site)
{
    const void *entry = ls_hash_put(&merger->sites, &(struct place){frame.address, frame.mapping});
    if (entry)
        *site = (uint32_t)ls_hash_index(&merger->sites, entry);
    return entry;
}

static bool site_of_frame(struct merger *merger, uint32_t id, bool byte_before, uint32_t *site)
{
    uint32_t *known = &merger->sites_of_frame[id][byte_before];
    if (!*known) {
        struct ls_frame frame = merger->frames[id];
        frame.address -= byte_before;
        if (!find_site(merger, frame, known))
            return false;
        ++*known;
    }
    *site = *known - 1;
    return true;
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
        key->chain ? *ls_interned(&merger->chains, key->chain - 1) : (struct ls_interned){};
    const uint32_t *ids = (const void *)chain.bytes;
    size_t count = chain.length / sizeof(*ids);
    uint32_t *sites = ls_arena_array(&result->paths, count + 1, sizeof(*sites));
    LS_NEED(sites && find_site(merger, key->access, sites));

    struct ls_stack stack = {.sites = sites, .depth = 1};
    for (size_t i = 0; i < count; i++) {
        struct ls_frame frame = merger->frames[ids[i]];
        if (!i && (frame.mode == key->access.mode || frame.address == key->access.address))
            continue;
        bool returns = i && frame.mode == merger->frames[ids[i - 1]].mode && frame.address;
        LS_NEED(site_of_frame(merger, ids[i], returns, &sites[stack.depth++]));
    }
    for (unsigned i = 0; i < LS_STACK_LABELS; i++)
        if (key->labels[i])
            stack.labels[i] = ls_interned(&result->texts, key->labels[i] - 1)->bytes;
    for (unsigned i = 0; i < LS_STACK_MEASURES; i++) {
        stack.values[i] = tally->values[i];
        result->measured[i] |= tally->values[i] != 0;
    }
    LS_NEED(LS_PUSH(&result->stacks, stack));
    return nullptr;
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

static struct ls_error *order_sites(struct merger *merger)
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
    return nullptr;
}

struct naming {
    struct ls_stacks *stacks;
    struct ls_names *names;
    bool lines;
};

static struct ls_error *name_sites(void *context, unsigned worker, size_t task)
{
    const struct naming *naming = context;
    struct ls_stacks *stacks = naming->stacks;
    struct ls_stack_namer *own = &stacks->namers[worker];
    size_t end = LS_MIN((task + 1) * SITES_A_TASK, stacks->sites.count);
    for (size_t i = task * SITES_A_TASK; i < end; i++) {
        struct ls_stack_site *site = &stacks->sites.items[i];
        struct ls_frame frame = {site->address, site->mapping};
        LS_NEED(ls_activations_find(&own->finder, naming->names, worker, &frame, true));
        size_t count = own->finder.list.count;
        struct ls_activation *running = ls_arena_array(&own->arena, count, sizeof(*running));
        LS_NEED(running);
        site->activations = memcpy(running, own->finder.list.items, count * sizeof(*running));
        site->activation_count = (uint32_t)count;
        if (naming->lines && running[count - 1].function)
            running[count - 1].line =
                ls_names_line(naming->names, worker, site->mapping, site->address);
    }
    return nullptr;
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
    if (merger.pass.chains)
        LS_TRY(unite_frames(&merger));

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
    LS_TRY(order_sites(&merger));
    LS_NEED(!detailed || ls_sort(stacks->stacks.items, stacks->stacks.count,
                                 sizeof(struct ls_stack), compare_stacks));

    LS_NEED(stacks->namers = calloc(session->threads, sizeof(*stacks->namers)));
    stacks->namer_count = session->threads;
    return ls_parallel_for(session->threads,
                           (stacks->sites.count + SITES_A_TASK - 1) / SITES_A_TASK, name_sites,
                           &(struct naming){stacks, session->names, detailed});
}

void ls_stacks_free(struct ls_stacks *stacks)
{
    ls_vector_free(&stacks->stacks);
    ls_vector_free(&stacks->sites);
    ls_arena_free(&stacks->paths);
    ls_interner_free(&stacks->texts);
    for (unsigned i = 0; i < stacks->namer_count; i++) {
        ls_activations_free(&stacks->namers[i].finder);
        ls_arena_free(&stacks->namers[i].arena);
    }
    free(stacks->namers);
}
