#include "analysis/report/children.h"

#include "analysis/call_store.h"
#include "base/pool.h"

struct job {
    struct ls_report_state *state;
    struct ls_origins *origins;
    struct ls_caller_keys keys;
    unsigned threads;
};

bool ls_origins_add(struct ls_origins *origins, const struct ls_plan *plan,
                    const struct ls_access *access, uint8_t member, uint32_t tally)
{
    const struct ls_batch *batch = access->batch;
    bool is_new = tally == origins->list.count;
    if (is_new && !LS_PUSH(&origins->list, (struct ls_origin){}))
        return false;
    struct ls_origin *origin = &origins->list.items[tally];
    struct ls_witness witness = {
        batch->when[access->row], {batch->order[access->row]}, .member = member};
    if (is_new || ls_witness_precedes(&witness, &origin->first)) {
        ls_witness_complete(batch, access->row, &witness);
        origin->first = witness;
    }
    if (plan->children_latency)
        plan->children_latency->field->add(access, &origin->latency);
    return true;
}

void ls_origins_free(struct ls_origins *origins)
{
    ls_vector_free(&origins->list);
    ls_vector_free(&origins->rows);
}

/* Paths are grouped by a hash of what their callers' rows have in common: all but the code. */
static struct ls_error *add_paths(void *context, unsigned, size_t owner)
{
    const struct job *job = context;
    struct ls_call_chains *chains = job->state->chains;
    const struct ls_hash *tallies = &chains->workers[owner].tallies;
    size_t words = job->state->plan.key_words;
    auto rows = &job->origins[owner].rows;
    LS_NEED(LS_RESERVE(rows, tallies->count * (1 + words)));
    for (size_t i = 0; i < tallies->count; i++) {
        const struct ls_call_tally *tally = ls_hash_at(tallies, i);
        struct ls_gathered_id id = ls_gathered_unpack(tally->row);
        const uint64_t *key =
            ls_hash_at(&job->state->sheets.items[id.sheet].gathered[owner], id.row);
        rows->items[rows->count++] = tally->row;
        uint64_t group = ls_hash_mix(ls_hash_mix(0, id.sheet), id.member);
        for (size_t word = 0; word < words; word++) {
            rows->items[rows->count++] = key[word];
            group = ls_hash_mix(group, key[word] & ~job->keys.code_mask[word]);
        }
        LS_NEED(ls_call_paths_add(chains, (unsigned)owner, i, group));
    }
    return nullptr;
}

static struct ls_error *spread_share(void *context, unsigned, size_t share)
{
    const struct job *job = context;
    size_t count = job->state->chains->paths.count;
    return ls_report_spread(job->state, job->origins, &job->keys, (unsigned)share,
                            count * share / job->threads, count * (share + 1) / job->threads);
}

static void job_free(struct job *job)
{
    ls_caller_keys_free(&job->keys);
}

struct ls_error *ls_report_add_callers(struct ls_report_state *state, struct ls_origins *origins)
{
    struct ls_call_chains *chains = state->chains;
    LS_AUTO(job_free) struct job job = {state, origins};
    job.threads = ls_call_threads_for(chains, ls_call_tally_count(chains));
    LS_TRY(ls_call_chains_unite(chains));
    LS_TRY(ls_caller_keys_make(state, &job.keys));
    LS_TRY(ls_parallel_for(job.threads, chains->worker_count, add_paths, &job));
    LS_TRY(ls_call_paths_sort(chains));
    return ls_parallel_for(job.threads, job.threads, spread_share, &job);
}
