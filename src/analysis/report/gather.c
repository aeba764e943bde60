/* The one pass over a report's accesses: each worker sums them into rows of its own. */
#include "analysis/report/batch_keys.h"
#include "analysis/report/children.h"
#include "analysis/report/routes.h"
#include "analysis/report/screen.h"
#include "base/pool.h"

enum {
    PREFETCH_AHEAD = 16,
    CACHED_ROWS = 512, /* a table with fewer stays in the cache, and needs no prefetching */
    MOST_BLENDED_ROWS = 1 << 18,
    SERIAL_PERCENT = 99, /* perf hides the latency field if this many accesses ran alone */
};

struct worker {
    struct ls_call_access chained[LS_BATCH_ROWS];
    struct ls_screen screen;
    struct ls_batch_keys keys;
    struct ls_hash blend; /* see ls_routes_pour */
    uint64_t counted;
    uint64_t serial;
    size_t parallelism_hint;
    uint64_t *hidden_sums; /* for each sheet, a row that takes the accesses that have no other */
    uint64_t room[];       /* for those, and for the keys */
};

struct gatherer {
    struct ls_report_state *state;
    struct ls_routes routes;
    const struct ls_term *adders[LS_MAX_TERMS];
    unsigned adder_count;
    size_t widest_row;
    struct worker **workers;
    struct ls_origins *origins; /* for each worker */
};

/* One batch on its way into rows. */
struct visit {
    const struct gatherer *gatherer;
    const struct ls_plan *plan;
    struct worker *worker;
    unsigned worker_index;
    struct ls_batch *batch;
    const uint64_t *costs;
    uint64_t least_cost;
};

/* Some rows of a batch. */
struct pick {
    uint16_t rows[LS_BATCH_ROWS];
    size_t count;
};

/* Where accesses are counted. */
struct target {
    struct ls_hash *rows;
    uint16_t sheet;
    uint8_t member;
    uint16_t blended; /* the groups that it stands for, if it is the blend */
};

static struct ls_access access_at(const struct visit *visit, size_t row, uint64_t cost)
{
    struct ls_access access = {visit->batch, row, cost};
    if (visit->plan->needs_parallelism)
        access.parallelism =
            ls_parallelism_at(&visit->gatherer->state->parallelism, visit->batch->when[row],
                              &visit->worker->parallelism_hint);
    return access;
}

static void add_field_sums(const struct visit *visit, const struct target *target, size_t row,
                           uint64_t cost, uint64_t *sums)
{
    const struct gatherer *gatherer = visit->gatherer;
    struct worker *worker = visit->worker;
    struct ls_access access = access_at(visit, row, cost);
    if (visit->plan->needs_parallelism) {
        unsigned tables =
            target->blended ? __builtin_popcount(visit->batch->groups[row] & target->blended) : 1;
        worker->counted += tables;
        worker->serial += access.parallelism == 1 ? tables : 0;
    }
    for (unsigned i = 0; i < gatherer->adder_count; i++)
        gatherer->adders[i]->field->add(&access, sums + gatherer->adders[i]->sum);
}

/* The row of an access, which becomes its witness if it is the earliest. nullptr without memory. */
static inline uint64_t *find_row(const struct visit *visit, struct ls_hash *rows, uint8_t member,
                                 size_t index)
{
    const struct ls_batch *batch = visit->batch;
    size_t known = rows->count;
    uint64_t *row = ls_hash_put_hashed(rows, &visit->worker->keys.words[index * rows->key_words],
                                       visit->worker->keys.hashes[index]);
    if (!row)
        return nullptr;
    struct ls_witness *first = ls_row_witness(visit->plan, row);
    struct ls_witness access = {batch->when[index], {batch->order[index]}, .member = member};
    if (rows->count > known || ls_witness_precedes(&access, first)) {
        *first = access;
        ls_witness_complete(batch, index, first);
    }
    return row;
}

/* Counts the first of the worker's chained accesses. */
static struct ls_error *count_chains(const struct visit *visit, uint8_t member, size_t count)
{
    const struct gatherer *gatherer = visit->gatherer;
    struct ls_call_access *chained = visit->worker->chained;
    LS_NEED(ls_call_chains_add(gatherer->state->chains, visit->worker_index, visit->batch, chained,
                               count));
    for (size_t i = 0; visit->plan->children && i < count; i++) {
        struct ls_access access = access_at(visit, chained[i].index, chained[i].period);
        LS_NEED(ls_origins_add(&gatherer->origins[visit->worker_index], visit->plan, &access,
                               member, chained[i].tally));
    }
    return nullptr;
}

static struct ls_error *count_accesses(const struct visit *visit, const struct target *target,
                                       const struct pick *pick)
{
    const struct gatherer *gatherer = visit->gatherer;
    struct worker *worker = visit->worker;
    const uint16_t *picked = pick->rows;
    size_t count = pick->count;
    unsigned first_sum = ls_sum_word(visit->plan, target->member, 0);
    bool children = visit->plan->children;
    bool has_chains = gatherer->state->chains && (children || !target->member);
    size_t chained = 0;
    uint64_t *hidden_sums = worker->hidden_sums + target->sheet * gatherer->widest_row;
    /* Workers' tables stand side by side, so a local copy keeps them off each other's lines. */
    struct ls_hash table = *target->rows;
    size_t done = 0;
    for (; done < count; done++) {
        size_t index = picked[done];
        if (table.count > CACHED_ROWS && done + PREFETCH_AHEAD < count) {
            ls_hash_prefetch(&table, worker->keys.hashes[picked[done + PREFETCH_AHEAD]]);
            ls_hash_prefetch_entry(&table, worker->keys.hashes[picked[done + PREFETCH_AHEAD / 2]]);
        }
        enum ls_visibility visibility = worker->screen.visibility[index];
        uint64_t *row =
            visibility == LS_HIDDEN ? hidden_sums : find_row(visit, &table, target->member, index);
        if (!row)
            break;
        uint64_t cost = LS_MAX(visit->costs[index], visit->least_cost);
        uint64_t *sums = (visibility == LS_SHOWN ? row : hidden_sums) + first_sum;
        sums[LS_SUM_COST] += cost;
        sums[LS_SUM_SAMPLES]++;
        if (children)
            sums[LS_SUM_CHILDREN] += cost;
        if (gatherer->adder_count)
            add_field_sums(visit, target, index, cost, sums);
        if (!has_chains || visibility == LS_HIDDEN || !visit->batch->callchain[index].count)
            continue;
        struct ls_gathered_id id = {(uint32_t)ls_hash_index(&table, row), target->sheet,
                                    target->member, visibility == LS_CALLERS_ONLY};
        worker->chained[chained++] = (struct ls_call_access){index, ls_gathered_pack(id), cost};
    }
    *target->rows = table;
    LS_NEED(done == count);
    return chained ? count_chains(visit, target->member, chained) : nullptr;
}

static struct ls_error *count_on_route(const struct visit *visit, const struct ls_route *route,
                                       const struct pick *pick)
{
    struct target target = {&route->sheet->gathered[visit->worker_index],
                            (uint16_t)(route->sheet - visit->gatherer->state->sheets.items),
                            route->member};
    return count_accesses(visit, &target, pick);
}

/* Adds a row if it is wanted, with no branch. */
static inline void pick_if(struct pick *pick, size_t row, bool wanted)
{
    pick->rows[pick->count] = (uint16_t)row;
    pick->count += wanted;
}

/* The samples of recorded events, one event at a time. */
static struct ls_error *count_samples(const struct visit *visit)
{
    const struct ls_batch *batch = visit->batch;
    struct pick waiting;
    struct pick pick;
    waiting.count = 0;
    for (size_t row = 0; row < batch->count; row++)
        pick_if(&waiting, row, !batch->groups[row]);
    while (waiting.count) {
        uint16_t event = batch->event[waiting.rows[0]];
        pick.count = 0;
        for (size_t i = 0; i < waiting.count; i++) {
            uint16_t row = waiting.rows[i - pick.count] = waiting.rows[i];
            pick_if(&pick, row, batch->event[row] == event);
        }
        waiting.count -= pick.count;
        const struct ls_route *route = &visit->gatherer->routes.of_event[event];
        if (route->sheet)
            LS_TRY(count_on_route(visit, route, &pick));
    }
    return nullptr;
}

/* Leaves the hidden accesses, which have no rows, in `hidden`. */
static struct ls_error *count_in_blend(const struct visit *visit, struct pick *hidden)
{
    const struct ls_routes *routes = &visit->gatherer->routes;
    struct worker *worker = visit->worker;
    struct pick pick;
    pick.count = 0;
    for (size_t row = 0; row < visit->batch->count; row++) {
        bool shown = worker->screen.visibility[row] == LS_SHOWN;
        pick_if(&pick, row, shown & ((visit->batch->groups[row] & routes->blended) != 0));
        pick_if(hidden, row, !shown);
    }
    LS_TRY(
        count_accesses(visit, &(struct target){&worker->blend, .blended = routes->blended}, &pick));
    bool is_full = worker->blend.count > MOST_BLENDED_ROWS - LS_BATCH_ROWS;
    return is_full ? ls_routes_pour(routes, visit->worker_index, &worker->blend) : nullptr;
}

static struct ls_error *make_keys(const struct visit *visit, uint16_t groups)
{
    return ls_batch_keys_make(&visit->worker->keys, visit->gatherer->state, visit->worker_index,
                              visit->batch, groups);
}

static struct ls_error *count_trace(const struct visit *visit)
{
    const struct ls_routes *routes = &visit->gatherer->routes;
    struct pick hidden;
    hidden.count = 0;
    if (routes->blended)
        LS_TRY(count_in_blend(visit, &hidden));
    bool has_targets = false;
    LS_FOR_EACH(route, &routes->of_trace) {
        struct pick pick;
        pick.count = 0;
        bool is_blended = route->channel->group & routes->blended;
        for (size_t i = 0, count = is_blended ? hidden.count : visit->batch->count; i < count;
             i++) {
            size_t row = is_blended ? hidden.rows[i] : i;
            pick_if(&pick, row, ls_channel_holds(route->channel, visit->batch, row));
        }
        if (pick.count && route->to_targets && !has_targets) {
            has_targets = true;
            ls_batch_use_targets(visit->batch);
            LS_TRY(make_keys(visit, 0));
        }
        LS_TRY(count_on_route(visit, route, &pick));
    }
    return nullptr;
}

static struct ls_error *visit_batch(void *context, unsigned worker, struct ls_batch *batch)
{
    const struct gatherer *gatherer = context;
    bool by_latency = gatherer->state->options->mode == LS_REPORT_BY_LATENCY;
    struct visit visit = {
        .gatherer = gatherer,
        .plan = &gatherer->state->plan,
        .worker = gatherer->workers[worker],
        .worker_index = worker,
        .batch = batch,
        .costs = by_latency ? batch->weight : batch->period,
        .least_cost = by_latency,
    };
    ls_screen_batch(&visit.worker->screen, gatherer->state, worker, batch);
    ls_routes_drop_weights(&gatherer->routes, batch);
    LS_TRY(make_keys(&visit, gatherer->routes.blended));
    LS_TRY(count_samples(&visit));
    return count_trace(&visit);
}

static struct ls_error *pour_blend(void *context, unsigned, size_t owner)
{
    const struct gatherer *gatherer = context;
    return ls_routes_pour(&gatherer->routes, (unsigned)owner, &gatherer->workers[owner]->blend);
}

static struct ls_error *prepare(struct gatherer *gatherer, struct ls_arena *arena)
{
    struct ls_report_state *state = gatherer->state;
    const struct ls_plan *plan = &state->plan;
    for (const struct ls_term *term = plan->terms; term < plan->terms + plan->count; term++)
        if (term->field && term->field->add)
            gatherer->adders[gatherer->adder_count++] = term;
    LS_FOR_EACH(sheet, &state->sheets)
        gatherer->widest_row = LS_MAX(gatherer->widest_row, sheet->row_words);

    unsigned threads = state->session->threads;
    gatherer->workers = ls_arena_array(arena, threads, sizeof(struct worker *));
    gatherer->origins = ls_arena_array(arena, threads, sizeof(*gatherer->origins));
    LS_NEED(gatherer->origins && gatherer->workers);
    size_t key_words = (size_t)LS_BATCH_ROWS * plan->key_words;
    size_t words = key_words + state->sheets.count * gatherer->widest_row;
    for (unsigned i = 0; i < threads; i++) {
        struct worker *worker = ls_arena_array(arena, 1, sizeof(*worker) + words * 8);
        LS_NEED(worker);
        worker->keys.words = worker->room;
        worker->hidden_sums = worker->room + key_words;
        worker->blend = ls_hash_of(plan->key_words * sizeof(uint64_t),
                                   ls_sum_word(plan, 1, 0) * sizeof(uint64_t));
        gatherer->workers[i] = worker;
    }
    return nullptr;
}

static uint64_t columns_to_read(const struct ls_report_state *state)
{
    bool by_latency = state->options->mode == LS_REPORT_BY_LATENCY;
    return state->plan.columns | ls_screen_columns(state) | LS_COLUMN(WHEN) | LS_COLUMN(ORDER) |
           LS_COLUMN(EVENT) | LS_COLUMN(GROUPS) |
           (by_latency ? LS_COLUMN(WEIGHT) : LS_COLUMN(PERIOD)) |
           (state->chains ? LS_FRAME_COLUMNS : 0);
}

static void add_up_workers(const struct gatherer *gatherer)
{
    struct ls_report_state *state = gatherer->state;
    uint64_t counted = 0;
    uint64_t serial = 0;
    for (unsigned i = 0; i < state->session->threads; i++) {
        const struct worker *worker = gatherer->workers[i];
        state->accesses += worker->screen.accesses;
        state->memory_accesses += worker->screen.memory_accesses;
        counted += worker->counted;
        serial += worker->serial;
        uint64_t *sums = worker->hidden_sums;
        LS_FOR_EACH(sheet, &state->sheets) {
            ls_row_absorb(sheet, sheet->totals, sums);
            sums += gatherer->widest_row;
        }
    }
    state->ran_in_parallel = counted && serial * 100 / counted < SERIAL_PERCENT;
}

static void gatherer_free(struct gatherer *gatherer)
{
    ls_routes_free(&gatherer->routes);
    for (unsigned i = 0; gatherer->workers && i < gatherer->state->session->threads; i++)
        if (gatherer->workers[i])
            ls_hash_free(&gatherer->workers[i]->blend);
    for (unsigned i = 0; gatherer->origins && i < gatherer->state->session->threads; i++)
        ls_origins_free(&gatherer->origins[i]);
}

struct ls_error *ls_report_gather(struct ls_report_state *state)
{
    LS_AUTO(ls_arena_free) struct ls_arena arena = {};
    LS_AUTO(gatherer_free) struct gatherer gatherer = {.state = state};
    LS_TRY(prepare(&gatherer, &arena));
    struct ls_pass pass = {
        .stage = "Grouping samples",
        .columns = columns_to_read(state),
        .unfiltered = true,
        .skips_auxiliary = state->options->mode == LS_REPORT_BY_LATENCY,
        .visit = visit_batch,
        .context = &gatherer,
    };
    LS_TRY(ls_routes_make(state, &gatherer.routes));
    LS_FOR_EACH(route, &gatherer.routes.of_trace)
        pass.columns |= route->to_targets ? LS_COLUMN(TARGET) : 0;
    LS_TRY(ls_session_scan(state->session, &pass));
    unsigned threads = state->session->threads;
    if (gatherer.routes.blended)
        LS_TRY(ls_parallel_for(threads, threads, pour_blend, &gatherer));
    add_up_workers(&gatherer);
    return state->plan.children && state->chains ? ls_report_add_callers(state, gatherer.origins)
                                                 : nullptr;
}
