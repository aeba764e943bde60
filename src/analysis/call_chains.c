#include "analysis/call_chains.h"

#include "analysis/call_store.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    GROUP = 32, /* accesses that go through each stage of a look-up together */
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
    made->worker_count = session->threads;
    for (unsigned i = 0; i < made->worker_count; i++)
        made->workers[i] = (struct ls_call_worker){
            .seen = ls_hash_of(sizeof(struct seen_key), sizeof(struct seen_chain)),
            .sites = ls_hash_of(sizeof(struct ls_frame), sizeof(struct ls_frame)),
            .tallies = ls_hash_of(2 * sizeof(uint64_t), sizeof(struct ls_call_tally)),
            .rows = ls_hash_of(sizeof(uint64_t), sizeof(struct ls_call_row)),
            .steps = ls_call_steps_of(session, &made->options, i),
        };
    ls_warn_of_partial_chains(session->capture, &session->log);
    *chains = made;
    return NULL;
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
        ls_vector_free(&worker->paths);
        ls_vector_free(&worker->tails);
        ls_hash_free(&worker->rows);
        ls_vector_free(&worker->frames);
        ls_vector_free(&worker->ids);
        ls_call_steps_free(&worker->steps);
    }
    free(chains);
}

static bool resolve_chain(struct ls_call_worker *worker, const struct ls_call_options *options,
                          const struct ls_batch *batch, size_t index, uint32_t *chain)
{
    bool callers_first = options->order == LS_CALLS_CALLER;
    if (!ls_frames_read(batch, index, options->max_stack, callers_first, &worker->frames))
        return false;

    ls_call_ids *ids = &worker->ids;
    ids->count = 0;
    LS_FOR_EACH(frame, &worker->frames) {
        const void *site = ls_hash_put(&worker->sites, frame);
        if (!site || !LS_PUSH(ids, (uint32_t)ls_hash_index(&worker->sites, site)))
            return false;
    }
    return ls_intern(&worker->chains, ids->items, ids->count * sizeof(*ids->items), chain);
}

static bool identify_group(struct ls_call_worker *own, const struct ls_call_options *options,
                           const struct ls_batch *batch, struct ls_call_access *accesses,
                           size_t count)
{
    struct seen_key keys[GROUP];
    uint64_t hashes[GROUP];
    for (size_t i = 0; i < count; i++) {
        struct ls_callchain recorded = batch->callchain[accesses[i].index];
        const struct ls_task *task = ls_batch_task(batch, accesses[i].index);
        XXH128_hash_t digest = XXH3_128bits(recorded.ips, recorded.count * sizeof(*recorded.ips));
        keys[i] = (struct seen_key){{digest.low64, digest.high64}, task->maps, task->kernel_maps};
        hashes[i] = ls_hash_mix(digest.low64, (uint64_t)task->kernel_maps << 32 | task->maps);
        ls_hash_prefetch(&own->seen, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        ls_hash_prefetch_entry(&own->seen, hashes[i]);
    for (size_t i = 0; i < count; i++) {
        size_t known = own->seen.count;
        struct seen_chain *seen = ls_hash_put_hashed(&own->seen, &keys[i], hashes[i]);
        if (!seen || (own->seen.count > known &&
                      !resolve_chain(own, options, batch, accesses[i].index, &seen->chain)))
            return false;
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
    uint64_t hashes[GROUP];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = ls_hash_mix(ls_hash_mix(0, accesses[i].row), accesses[i].chain);
        ls_hash_prefetch(tallies, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        ls_hash_prefetch_entry(tallies, hashes[i]);
    for (size_t i = 0; i < count; i++) {
        struct ls_call_tally *tally = ls_hash_put_hashed(
            tallies, (uint64_t[]){accesses[i].row, accesses[i].chain}, hashes[i]);
        if (!tally)
            return false;
        ls_call_weight_add(&tally->weight, (struct ls_call_weight){accesses[i].period, 1});
        accesses[i].tally = (uint32_t)(tally - (struct ls_call_tally *)ls_hash_at(tallies, 0));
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

bool ls_call_chains_frames(const struct ls_call_chains *chains, unsigned worker, uint32_t chain,
                           ls_frames *frames)
{
    const struct ls_call_worker *own = &chains->workers[worker];
    const struct ls_interned *interned = ls_interned(&own->chains, chain);
    const uint32_t *sites = (const void *)interned->bytes;
    frames->count = 0;
    for (size_t i = 0; i < interned->length / sizeof(*sites); i++)
        if (!LS_PUSH(frames, *(const struct ls_frame *)ls_hash_at(&own->sites, sites[i])))
            return false;
    return true;
}
