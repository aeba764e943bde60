/* Makes stacks of the tallies, puts them in an order that depends on no worker, and names them. */
#include "analysis/stacks/shards.h"
#include "base/align.h"
#include "base/parallel_sort.h"
#include "base/pool.h"

#include <stdatomic.h>

enum {
    SITES_A_TASK = 256,
};

/* A site until all are known. Some may be the same place. */
struct draft {
    uint64_t address;
    uint32_t mapping;
    uint32_t number;
};

/* What becomes of one shard. */
struct share {
    struct ls_stack *stacks;
    struct ls_arena paths;
    struct ls_hash accesses; /* struct ls_frame */
    size_t first_access;     /* the number of its draft */
    bool measured[LS_STACK_MEASURES];
    char gap[LS_APART]; /* keeps workers off each other's cache lines */
};

/* Drafts are numbered two to a frame, for itself and the byte before it. The accesses follow. */
struct builder {
    struct ls_stack_pass pass;
    struct ls_stacks *result;
    ls_stack_shards shards;
    struct share *shares;
    const struct ls_frame *frames;
    size_t frame_count;
    atomic_bool *used; /* by the number of a frame's draft */
    uint32_t *sites;   /* by the number of any draft */
};

static void free_builder(struct builder *builder)
{
    for (size_t i = 0; builder->shares && i < builder->shards.count; i++) {
        ls_arena_adopt(&builder->result->paths, &builder->shares[i].paths);
        ls_hash_free(&builder->shares[i].accesses);
    }
    free(builder->shares);
    free(builder->used);
    free(builder->sites);
    ls_stack_shards_free(&builder->shards);
    ls_stack_pass_free(&builder->pass);
}

/*
 * A chain starts where the interrupt came, which may be past the access, so the access takes that
 * place. Later frames are return addresses, one past their call, but for the first of each mode.
 * Returns the count of drafts.
 */
static size_t draft_callers(const struct builder *builder, struct ls_frame access,
                            const uint32_t *ids, size_t count, uint32_t *drafts)
{
    size_t depth = 0;
    for (size_t i = 0; i < count; i++) {
        struct ls_frame frame = builder->frames[ids[i]];
        if (!i && (frame.mode == access.mode || frame.address == access.address))
            continue;
        bool returns = i && frame.mode == builder->frames[ids[i - 1]].mode && frame.address;
        uint32_t number = drafts[depth++] = 2 * ids[i] + returns;
        if (!atomic_load_explicit(&builder->used[number], memory_order_relaxed))
            atomic_store_explicit(&builder->used[number], true, memory_order_relaxed);
    }
    return depth;
}

/* A stack's first site is as yet an index into the share's accesses, and the others are drafts. */
static struct ls_error *draft_stacks(void *context, unsigned, size_t index)
{
    const struct builder *builder = context;
    const struct ls_stack_shard *shard = &builder->shards.items[index];
    struct share *share = &builder->shares[index];
    share->accesses = ls_hash_of(sizeof(struct ls_frame), sizeof(struct ls_frame));
    for (size_t row = 0; row < shard->tallies.table.count; row++) {
        const struct ls_stack_tally *tally = ls_hash_at(&shard->tallies.table, row);
        const struct ls_stack_key *key = &tally->key;
        struct ls_interned chain =
            key->chain ? *ls_interned(&shard->chains, key->chain - 1) : (struct ls_interned){};
        size_t count = chain.length / sizeof(uint32_t);
        uint32_t *sites = ls_arena_array(&share->paths, count + 1, sizeof(*sites));
        const void *access = ls_hash_put(&share->accesses, &key->access);
        LS_NEED(sites && access);
        sites[0] = (uint32_t)ls_hash_index(&share->accesses, access);

        struct ls_stack *stack = &share->stacks[row];
        *stack = (struct ls_stack){
            sites,
            1 + draft_callers(builder, key->access, (const void *)chain.bytes, count, sites + 1)};
        for (unsigned i = 0; i < LS_STACK_LABELS; i++)
            if (key->labels[i])
                stack->labels[i] = ls_interned(&builder->result->texts, key->labels[i] - 1)->bytes;
        for (unsigned i = 0; i < LS_STACK_MEASURES; i++) {
            stack->values[i] = tally->values[i];
            share->measured[i] |= tally->values[i] != 0;
        }
    }
    return nullptr;
}

static int compare_drafts(const void *left, const void *right)
{
    const struct draft *a = left, *b = right;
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

/* Lists each place once, in order. */
static struct ls_error *make_sites(struct builder *builder)
{
    LS_AUTO(ls_vector_free) LS_VECTOR(struct draft) drafts = {};
    size_t number = 0;
    for (; number < 2 * builder->frame_count; number++) {
        struct ls_frame frame = builder->frames[number / 2];
        LS_NEED(!builder->used[number] ||
                LS_PUSH(&drafts, (struct draft){frame.address - number % 2, frame.mapping,
                                                (uint32_t)number}));
    }
    for (struct share *share = builder->shares; share < builder->shares + builder->shards.count;
         share++) {
        share->first_access = number;
        for (size_t i = 0; i < share->accesses.count; i++) {
            const struct ls_frame *frame = ls_hash_at(&share->accesses, i);
            LS_NEED(LS_PUSH(&drafts,
                            (struct draft){frame->address, frame->mapping, (uint32_t)number++}));
        }
    }
    LS_NEED(number < UINT32_MAX);
    LS_NEED(builder->sites = calloc(number + 1, sizeof(*builder->sites)));
    LS_TRY(ls_parallel_sort(builder->pass.session->threads, drafts.items, drafts.count,
                            sizeof(*drafts.items), compare_drafts));
    auto sites = &builder->result->sites;
    LS_FOR_EACH(draft, &drafts) {
        if (draft == drafts.items || compare_drafts(draft - 1, draft))
            LS_NEED(LS_PUSH(sites, (struct ls_stack_site){draft->address, draft->mapping}));
        builder->sites[draft->number] = (uint32_t)sites->count - 1;
    }
    return nullptr;
}

static struct ls_error *finish_stacks(void *context, unsigned, size_t index)
{
    const struct builder *builder = context;
    const struct share *share = &builder->shares[index];
    for (size_t row = 0; row < builder->shards.items[index].tallies.table.count; row++) {
        uint32_t *sites = (uint32_t *)share->stacks[row].sites;
        sites[0] += (uint32_t)share->first_access;
        for (size_t i = 0; i < share->stacks[row].depth; i++)
            sites[i] = builder->sites[sites[i]];
    }
    return nullptr;
}

static struct ls_error *make_stacks(struct builder *builder)
{
    struct ls_stacks *result = builder->result;
    size_t count = builder->shards.count, total = 0;
    LS_FOR_EACH(shard, &builder->shards)
        total += shard->tallies.table.count;
    builder->shares = calloc(count, sizeof(*builder->shares));
    builder->used = calloc(2 * builder->frame_count + 1, sizeof(*builder->used));
    LS_NEED(builder->shares && builder->used && LS_RESERVE(&result->stacks, total + 1));
    for (size_t i = 0; i < count; i++) {
        builder->shares[i].stacks = result->stacks.items + result->stacks.count;
        result->stacks.count += builder->shards.items[i].tallies.table.count;
    }
    unsigned threads = builder->pass.session->threads;
    LS_TRY(ls_parallel_for(threads, count, draft_stacks, builder));

    result->measured[LS_STACK_SAMPLES] = true;
    for (unsigned measure = 0; measure < LS_STACK_MEASURES; measure++) {
        for (size_t i = 0; i < count; i++)
            result->measured[measure] |= builder->shares[i].measured[measure];
        result->weight = result->measured[measure] ? measure : result->weight;
    }
    LS_TRY(make_sites(builder));
    return ls_parallel_for(threads, count, finish_stacks, builder);
}

static struct ls_error *gather(struct ls_session *session, unsigned label_count,
                               struct ls_stacks *stacks)
{
    LS_AUTO(free_builder) struct builder builder = {.pass.session = session, .result = stacks};
    LS_TRY(ls_stack_pass_run(&builder.pass, label_count));
    if (builder.pass.chains) {
        LS_TRY(ls_call_chains_unite(builder.pass.chains));
        builder.frames = ls_call_chains_sites(builder.pass.chains, &builder.frame_count);
    }
    LS_TRY(ls_stack_shards_join(&builder.pass, &stacks->texts, &builder.shards));
    for (unsigned label = builder.shards.items[0].tallies.label_count; label < label_count; label++)
        ls_warn(
            &session->log,
            "the %s label is left out, as it makes over %d stacks: filter the samples to keep it",
            ls_stack_label_name(label), LS_MOST_LABELLED_STACKS);
    return make_stacks(&builder);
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
    stacks->timeline = session->timeline;
    LS_TRY(gather(session, detailed ? LS_STACK_LABELS : 0, stacks));
    if (detailed)
        LS_TRY(ls_parallel_sort(session->threads, stacks->stacks.items, stacks->stacks.count,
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
