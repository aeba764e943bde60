#include "analysis/call_chains.h"

#include "analysis/call_store.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The same addresses are the same frames for as long as the mappings stay the same. */
struct seen_chain {
    struct seen_key {
        uint64_t digest[2];
        uint32_t maps;
        uint32_t kernel_maps;
    } key;
    uint32_t chain;
    bool resolved;
};

struct ls_error *ls_call_chains_create(struct ls_session *session,
                                       const struct ls_call_options *options,
                                       struct ls_call_chains **chains)
{
    struct ls_call_chains *made =
        calloc(1, sizeof(*made) + session->threads * sizeof(*made->workers));
    LS_NEED(made);
    made->options = *options;
    made->rows = ls_hash_of(sizeof(uint64_t), sizeof(struct ls_call_row));
    made->worker_count = session->threads;
    for (unsigned i = 0; i < made->worker_count; i++)
        made->workers[i] = (struct ls_call_worker){
            .seen = ls_hash_of(sizeof(struct seen_key), sizeof(struct seen_chain)),
            .sites = ls_hash_of(sizeof(struct ls_frame), sizeof(struct ls_frame)),
            .tallies = ls_hash_of(2 * sizeof(uint64_t), sizeof(struct ls_call_tally)),
            .tails = ls_hash_of(sizeof(uint64_t), sizeof(struct ls_call_tails)),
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
        for (size_t row = 0; row < worker->tails.count; row++)
            ls_vector_free(&((struct ls_call_tails *)ls_hash_at(&worker->tails, row))->list);
        ls_hash_free(&worker->tails);
        ls_vector_free(&worker->frames);
        ls_vector_free(&worker->ids);
        ls_call_steps_free(&worker->steps);
    }
    ls_hash_free(&chains->rows);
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

bool ls_call_chains_add(struct ls_call_chains *chains, unsigned worker,
                        const struct ls_batch *batch, size_t index, uint64_t row, uint64_t period)
{
    uint32_t number;
    return !batch->callchain[index].count ||
           ls_call_chains_tally(chains, worker, batch, index, row, period, &number);
}

bool ls_call_chains_identify(struct ls_call_chains *chains, unsigned worker,
                             const struct ls_batch *batch, size_t index, uint32_t *chain)
{
    struct ls_callchain recorded = batch->callchain[index];
    struct ls_call_worker *own = &chains->workers[worker];
    const struct ls_task *task = ls_batch_task(batch, index);
    XXH128_hash_t hash = XXH3_128bits(recorded.ips, recorded.count * sizeof(*recorded.ips));
    struct seen_key key = {{hash.low64, hash.high64}, task->maps, task->kernel_maps};
    struct seen_chain *seen = ls_hash_put(&own->seen, &key);
    if (!seen)
        return false;
    if (!seen->resolved && !resolve_chain(own, &chains->options, batch, index, &seen->chain))
        return false;
    seen->resolved = true;
    *chain = seen->chain;
    return true;
}

bool ls_call_chains_tally(struct ls_call_chains *chains, unsigned worker,
                          const struct ls_batch *batch, size_t index, uint64_t row, uint64_t period,
                          uint32_t *number)
{
    uint32_t chain;
    if (!ls_call_chains_identify(chains, worker, batch, index, &chain))
        return false;
    struct ls_call_worker *own = &chains->workers[worker];
    struct ls_call_tally *tally = ls_hash_put(&own->tallies, (uint64_t[]){row, chain});
    if (!tally)
        return false;
    tally->weight.period += period;
    tally->weight.count++;
    *number = (uint32_t)ls_hash_index(&own->tallies, tally);
    return true;
}

bool ls_call_chains_frames(const struct ls_call_chains *chains, unsigned worker, uint32_t chain,
                           ls_frames *frames)
{
    const struct ls_call_worker *own = &chains->workers[worker];
    size_t count;
    const uint32_t *sites = ls_call_sites(own, &(struct ls_call_tally){.chain = chain}, &count);
    frames->count = 0;
    for (size_t i = 0; i < count; i++)
        if (!LS_PUSH(frames, *(const struct ls_frame *)ls_hash_at(&own->sites, sites[i])))
            return false;
    return true;
}

bool ls_call_chains_add_tail(struct ls_call_chains *chains, unsigned worker, uint64_t row,
                             struct ls_call_tail tail)
{
    struct ls_call_tails *tails = ls_hash_put(&chains->workers[worker].tails, &row);
    return tails && LS_PUSH(&tails->list, tail);
}

struct ls_error *ls_call_chains_merge(struct ls_call_chains *chains, ls_call_row_fn *rename,
                                      void *context)
{
    for (unsigned i = 0; i < chains->worker_count; i++) {
        struct ls_call_worker *worker = &chains->workers[i];
        ls_hash_free(&worker->seen);
        for (size_t index = 0; index < worker->tallies.count; index++) {
            struct ls_call_tally *tally = ls_hash_at(&worker->tallies, index);
            uint64_t id = rename ? rename(context, i, tally->row) : tally->row;
            if (id == LS_NO_CALL_ROW)
                continue;
            struct ls_call_row *row = ls_hash_put(&chains->rows, &id);
            LS_NEED(row);
            tally->owner = worker;
            tally->next = row->tallies;
            row->tallies = tally;
        }
        for (size_t index = 0; index < worker->tails.count; index++) {
            struct ls_call_tails *tails = ls_hash_at(&worker->tails, index);
            uint64_t id = rename ? rename(context, i, tails->row) : tails->row;
            struct ls_call_row *row = ls_hash_put(&chains->rows, &id);
            LS_NEED(row);
            tails->owner = worker;
            tails->next = row->tails;
            row->tails = tails;
        }
    }
    return NULL;
}
