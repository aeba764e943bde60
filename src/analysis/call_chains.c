#include "analysis/call_chains.h"

#include "analysis/call_store.h"
#include "base/hash_batch.h"
#include "base/pool.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    GROUP = 64, /* accesses that go through each stage of a look-up together */
    ITEMS_A_THREAD = 2048,
};

/* The same addresses are the same frames for as long as the mappings stay the same. */
struct seen_chain {
    struct seen_key {
        uint64_t digest[2];
        uint32_t maps;
        uint32_t kernel_maps;
    } key;
    uint32_t chain;
};

struct ls_error *ls_call_chains_create(struct ls_session *session,
                                       const struct ls_call_options *options,
                                       struct ls_call_chains **chains)
{
    struct ls_call_chains *made =
        calloc(1, sizeof(*made) + session->threads * sizeof(*made->workers));
    LS_NEED(made);
    made->options = *options;
    made->sites = ls_hash_of(sizeof(struct ls_frame), sizeof(struct ls_frame));
    made->worker_count = session->threads;
    for (unsigned i = 0; i < made->worker_count; i++)
        made->workers[i] = (struct ls_call_worker){
            .seen = ls_hash_of(sizeof(struct seen_key), sizeof(struct seen_chain)),
            .sites = made->sites,
            .tallies = ls_hash_of(2 * sizeof(uint64_t), sizeof(struct ls_call_tally)),
            .rows = ls_hash_of(sizeof(uint64_t), sizeof(struct ls_call_row)),
            .steps = ls_call_steps_of(session, &made->options, i),
        };
    ls_warn_of_partial_chains(session->capture, &session->log);
    *chains = made;
    return nullptr;
}

void ls_call_chains_destroy(struct ls_call_chains *chains)
{
    if (!chains)
        return;
    for (unsigned i = 0; i < chains->worker_count; i++) {
        struct ls_call_worker *worker = &chains->workers[i];
        ls_hash_free(&worker->seen);
        ls_interner_free(&worker->chains);
        ls_hash_free(&worker->sites);
        ls_hash_free(&worker->tallies);
        ls_vector_free(&worker->unsorted);
        ls_vector_free(&worker->tails);
        ls_hash_free(&worker->rows);
        ls_vector_free(&worker->frames);
        ls_vector_free(&worker->ids);
        ls_call_steps_free(&worker->steps);
    }
    ls_hash_free(&chains->sites);
    ls_vector_free(&chains->paths);
    free(chains);
}

/* Replaces `ids` with the frames' indices among `sites`. */
static bool index_frames(struct ls_hash *sites, const struct ls_frame *frames, size_t count,
                         ls_call_ids *ids)
{
    ids->count = 0;
    if (!LS_RESERVE(ids, count))
        return false;
    for (size_t done = 0; done < count; done += GROUP)
        if (!ls_hash_put_all(sites, frames + done, sizeof(*frames), sizeof(*frames),
                             LS_MIN(count - done, GROUP), ids->items + done))
            return false;
    ids->count = count;
    return true;
}

static bool resolve_chain(struct ls_call_worker *worker, const struct ls_call_options *options,
                          const struct ls_batch *batch, size_t index, uint32_t *chain)
{
    bool callers_first = options->order == LS_CALLS_CALLER;
    ls_call_ids *ids = &worker->ids;
    return ls_frames_read(batch, index, options->max_stack, callers_first, &worker->frames) &&
           index_frames(&worker->sites, worker->frames.items, worker->frames.count, ids) &&
           ls_intern(&worker->chains, ids->items, ids->count * sizeof(*ids->items), chain);
}

static bool identify_group(struct ls_call_worker *own, const struct ls_call_options *options,
                           const struct ls_batch *batch, struct ls_call_access *accesses,
                           size_t count)
{
    struct seen_key keys[GROUP];
    for (size_t i = 0; i < count; i++) {
        struct ls_callchain recorded = batch->callchain[accesses[i].index];
        const struct ls_task *task = ls_batch_task(batch, accesses[i].index);
        XXH128_hash_t digest = XXH3_128bits(recorded.ips, recorded.count * sizeof(*recorded.ips));
        keys[i] = (struct seen_key){{digest.low64, digest.high64}, task->maps, task->kernel_maps};
    }
    size_t resolved = own->seen.count;
    uint32_t indices[GROUP];
    if (!ls_hash_put_all(&own->seen, keys, sizeof(*keys), sizeof(*keys), count, indices))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct seen_chain *seen = ls_hash_at(&own->seen, indices[i]);
        if (indices[i] == resolved) {
            if (!resolve_chain(own, options, batch, accesses[i].index, &seen->chain))
                return false;
            resolved++;
        }
        accesses[i].chain = seen->chain;
    }
    return true;
}

bool ls_call_chains_identify(struct ls_call_chains *chains, unsigned worker,
                             const struct ls_batch *batch, struct ls_call_access *accesses,
                             size_t count)
{
    for (size_t done = 0; done < count; done += GROUP)
        if (!identify_group(&chains->workers[worker], &chains->options, batch, accesses + done,
                            LS_MIN(count - done, GROUP)))
            return false;
    return true;
}

static bool tally_group(struct ls_hash *tallies, struct ls_call_access *accesses, size_t count)
{
    uint64_t keys[GROUP][2];
    for (size_t i = 0; i < count; i++) {
        keys[i][0] = accesses[i].row;
        keys[i][1] = accesses[i].chain;
    }
    uint32_t indices[GROUP];
    if (!ls_hash_put_all(tallies, keys, sizeof(*keys), sizeof(*keys), count, indices))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct ls_call_tally *tally = ls_hash_at(tallies, indices[i]);
        ls_call_weight_add(&tally->weight, (struct ls_call_weight){accesses[i].period, 1});
        accesses[i].tally = indices[i];
    }
    return true;
}

bool ls_call_chains_add(struct ls_call_chains *chains, unsigned worker,
                        const struct ls_batch *batch, struct ls_call_access *accesses, size_t count)
{
    if (!ls_call_chains_identify(chains, worker, batch, accesses, count))
        return false;
    for (size_t done = 0; done < count; done += GROUP)
        if (!tally_group(&chains->workers[worker].tallies, accesses + done,
                         LS_MIN(count - done, GROUP)))
            return false;
    return true;
}

unsigned ls_call_threads_for(const struct ls_call_chains *chains, size_t count)
{
    return (unsigned)LS_MIN(chains->worker_count, count / ITEMS_A_THREAD + 1);
}

size_t ls_call_tally_count(const struct ls_call_chains *chains)
{
    size_t count = 0;
    for (unsigned i = 0; i < chains->worker_count; i++)
        count += chains->workers[i].tallies.count;
    return count;
}

/* This outdates the interner's digests, but nothing more will be interned. */
static struct ls_error *renumber_sites(void *context, unsigned, size_t owner)
{
    struct ls_call_worker *worker = &((struct ls_call_chains *)context)->workers[owner];
    for (uint32_t i = 0; i < worker->chains.table.count; i++) {
        const struct ls_interned *chain = ls_interned(&worker->chains, i);
        uint32_t *sites = (void *)chain->bytes;
        for (size_t frame = 0; frame < chain->length / sizeof(*sites); frame++)
            sites[frame] = worker->ids.items[sites[frame]];
    }
    ls_hash_free(&worker->seen);
    ls_hash_free(&worker->sites);
    ls_vector_free(&worker->ids);
    return nullptr;
}

struct ls_error *ls_call_chains_unite(struct ls_call_chains *chains)
{
    if (chains->united)
        return nullptr;
    chains->united = true;
    size_t chain_count = 0;
    for (unsigned i = 0; i < chains->worker_count; i++) {
        struct ls_call_worker *worker = &chains->workers[i];
        LS_NEED(index_frames(&chains->sites, (const void *)worker->sites.entries,
                             worker->sites.count, &worker->ids));
        chain_count += worker->chains.table.count;
    }
    return ls_parallel_for(ls_call_threads_for(chains, chain_count), chains->worker_count,
                           renumber_sites, chains);
}

const struct ls_frame *ls_call_chains_sites(const struct ls_call_chains *chains, size_t *count)
{
    *count = chains->sites.count;
    return (const void *)chains->sites.entries;
}

const struct ls_interner *ls_call_chains_of(const struct ls_call_chains *chains, unsigned worker)
{
    return &chains->workers[worker].chains;
}
