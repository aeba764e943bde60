#include "analysis/report/caller_keys.h"

#include "base/align.h"
#include "base/pool.h"

enum {
    SITES_A_TASK = 512,
};

struct namer {
    struct ls_activations running;
    struct ls_arena arena;
    char gap[LS_APART]; /* keeps workers off each other's cache lines */
};

struct job {
    const struct ls_report_state *state;
    struct ls_caller_site *sites;
    struct namer *namers;
    const struct ls_frame *frames;
    size_t count;
};

static bool names_code(const struct ls_term *term)
{
    return term->key && term->key->of_code;
}

static void put_parts(const struct ls_term *term, const uint64_t *parts, uint64_t *key)
{
    for (unsigned i = 0; i < term->part_count; i++)
        key[term->parts[i].word] |= (parts[i] & term->parts[i].mask) << term->parts[i].shift;
}

static bool make_key(const struct ls_plan *plan, const struct ls_key_context *context,
                     const struct ls_code *code, uint64_t *key)
{
    for (const struct ls_term *term = plan->terms; term < plan->terms + plan->count; term++) {
        if (!names_code(term))
            continue;
        uint64_t parts[LS_KEY_PARTS];
        if (!term->key->of_code(context, code, parts))
            return false;
        put_parts(term, parts, key);
    }
    return true;
}

static struct ls_error *name_site(const struct job *job, unsigned worker, size_t number)
{
    const struct ls_frame *frame = &job->frames[number];
    const struct ls_session *session = job->state->session;
    const struct ls_plan *plan = &job->state->plan;
    const struct ls_call_options *options = &job->state->options->calls;
    struct ls_activations *running = &job->namers[worker].running;
    LS_NEED(ls_activations_find(running, session->names, worker, frame, options->inlines));
    if (!running->list.items[0].function && options->hide_unresolved)
        return nullptr;

    size_t count = running->list.count;
    uint64_t *keys =
        ls_arena_array(&job->namers[worker].arena, count * plan->key_words, sizeof(*keys));
    LS_NEED(keys);
    struct ls_key_context context = ls_key_context_of(job->state, worker);
    for (size_t i = 0; i < count; i++) {
        struct ls_code code = {frame->mapping, frame->address,
                               ls_activation_at(running, i, options->order == LS_CALLS_CALLER)};
        LS_NEED(make_key(plan, &context, &code, keys + i * plan->key_words));
    }
    bool allowed = !session->filter ||
                   ls_filter_allows_code(session->filter, worker, frame->mapping, frame->address);
    job->sites[number] = (struct ls_caller_site){keys, (uint32_t)count, allowed};
    return nullptr;
}

static struct ls_error *name_sites(void *context, unsigned worker, size_t task)
{
    const struct job *job = context;
    for (size_t i = task * SITES_A_TASK; i < LS_MIN((task + 1) * SITES_A_TASK, job->count); i++)
        LS_TRY(name_site(job, worker, i));
    return nullptr;
}

struct ls_error *ls_caller_keys_make(const struct ls_report_state *state,
                                     struct ls_caller_keys *keys)
{
    const struct ls_plan *plan = &state->plan;
    uint64_t all_bits[LS_KEY_PARTS];
    memset(all_bits, UINT8_MAX, sizeof(all_bits));
    for (const struct ls_term *term = plan->terms; term < plan->terms + plan->count; term++)
        if (names_code(term))
            put_parts(term, all_bits, keys->code_mask);

    unsigned threads = state->session->threads;
    struct job job = {state};
    job.frames = ls_call_chains_sites(state->chains, &job.count);
    job.sites = keys->sites = ls_arena_array(&keys->arena, job.count, sizeof(*keys->sites));
    job.namers = ls_arena_array(&keys->arena, threads, sizeof(*job.namers));
    LS_NEED(job.sites && job.namers);
    struct ls_error *error =
        ls_parallel_for(threads, (job.count + SITES_A_TASK - 1) / SITES_A_TASK, name_sites, &job);
    for (unsigned i = 0; i < threads; i++) {
        ls_activations_free(&job.namers[i].running);
        ls_arena_adopt(&keys->arena, &job.namers[i].arena);
    }
    return error;
}

void ls_caller_keys_free(struct ls_caller_keys *keys)
{
    ls_arena_free(&keys->arena);
}
