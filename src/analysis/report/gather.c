/* The one pass over a report's accesses: each worker sums them into rows of its own. */
#include "analysis/report/batch_keys.h"
#include "analysis/report/children.h"
#include "analysis/report/routes.h"
#include "analysis/report/screen.h"
#include "base/hash_guess.h"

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
    uint32_t numbers[LS_BATCH_ROWS]; /* of their rows in a table, while they are counted */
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

static inline bool comes_before(const struct ls_batch *batch, size_t index, uint8_t member,
                                const struct ls_witness *first)
{
    return ls_witness_precedes(
        &(struct ls_witness){batch->when[index], {batch->order[index]}, .member = member}, first);
}

/* The row of an access, which becomes its witness if it is the earliest. nullptr without memory. */
__attribute__((noinline)) static uint64_t *find_row(const struct visit *visit, struct ls_hash *rows,
                                                    uint8_t member, size_t index)
{
    const struct ls_batch *batch = visit->batch;
    size_t known = rows->count;
    uint64_t *row = ls_hash_put_hashed(rows, &visit->worker->keys.words[index * rows->key_words],
                                       visit->worker->keys.hashes[index]);
    if (!row)
        return nullptr;
    struct ls_witness *first = ls_row_witness(visit->plan, row);
    if (rows->count > known || comes_before(batch, index, member, first)) {
        *first = (struct ls_witness){batch->when[index], {batch->order[index]}, .member = member};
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

static inline uint64_t cost_of(const struct visit *visit, size_t index)
{
    return LS_MAX(visit->costs[index], visit->least_cost);
}

static uint64_t *hidden_row(const struct visit *visit, const struct target *target)
{
    return visit->worker->hidden_sums + target->sheet * visit->gatherer->widest_row;
}

/* Guesses an access's row, and fetches that and the slot of a later access. */
__attribute__((always_inline)) static inline void
look_ahead(const struct ls_hash *table, const uint64_t *hashes, struct pick *pick, size_t i)
{
    uint32_t guess = table->count ? ls_hash_guess(table, hashes[pick->rows[i]]) : LS_NO_GUESS;
    pick->numbers[i] = guess;
    if (table->count <= CACHED_ROWS)
        return;
    ls_row_prefetch(ls_hash_at(table, guess + (guess == LS_NO_GUESS)),
                    table->entry_size / sizeof(uint64_t));
    if (i + PREFETCH_AHEAD < pick->count)
        ls_hash_prefetch(table, hashes[pick->rows[i + PREFETCH_AHEAD]]);
}

/* Finds each access's row, and adds the cost and the count. False when memory runs out. */
static bool add_costs(const struct visit *shared, const struct target *target, struct pick *pick)
{
    /* Copies stay in registers, where the stores to rows cannot alias them. */
    const struct visit visit = *shared;
    struct ls_hash table = *target->rows;
    const uint8_t member = target->member;
    const unsigned first_sum = ls_sum_word(visit.plan, member, 0);
    const uint64_t *keys = visit.worker->keys.words;
    const size_t count = pick->count;
    for (size_t i = 0; i < LS_MIN(count, PREFETCH_AHEAD); i++)
        look_ahead(&table, visit.worker->keys.hashes, pick, i);
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count)
            look_ahead(&table, visit.worker->keys.hashes, pick, i + PREFETCH_AHEAD);
        size_t index = pick->rows[i];
        uint64_t *row = nullptr;
        if (pick->numbers[i] != LS_NO_GUESS) {
            uint64_t *guess = ls_hash_at(&table, pick->numbers[i]);
            const struct ls_witness *first = (struct ls_witness *)(guess + table.key_words);
            if (ls_hash_keys_equal(&table, guess, &keys[index * table.key_words]) &&
                !comes_before(visit.batch, index, member, first))
                row = guess;
        }
        enum ls_visibility visibility = visit.worker->screen.visibility[index];
        if (LS_UNLIKELY(!row) && visibility != LS_HIDDEN) {
            if (!(row = find_row(shared, target->rows, member, index)))
                return false;
            if (LS_UNLIKELY(target->rows->capacity != table.capacity))
                table = *target->rows;
            table.count = target->rows->count;
            pick->numbers[i] = (uint32_t)ls_hash_index(&table, row);
        }
        if (LS_UNLIKELY(visibility != LS_SHOWN))
            row = hidden_row(shared, target);
        row[first_sum + LS_SUM_COST] += cost_of(&visit, index);
        row[first_sum + LS_SUM_SAMPLES]++;
    }
    return true;
}

static void add_other_sums(const struct visit *visit, const struct target *target,
                           const struct pick *pick)
{
    for (size_t i = 0; i < pick->count; i++) {
        size_t index = pick->rows[i];
        uint64_t *row = visit->worker->screen.visibility[index] == LS_SHOWN
                            ? ls_hash_at(target->rows, pick->numbers[i])
                            : hidden_row(visit, target);
        uint64_t *sums = row + ls_sum_word(visit->plan, target->member, 0);
        if (visit->plan->children)
            sums[LS_SUM_CHILDREN] += cost_of(visit, index);
        if (visit->gatherer->adder_count)
            add_field_sums(visit, target, index, cost_of(visit, index), sums);
    }
}

/* Gives the worker the accesses that have chains, and returns their number. */
static size_t list_chained(const struct visit *visit, const struct target *target,
                           const struct pick *pick)
{
    size_t count = 0;
    for (size_t i = 0; i < pick->count; i++) {
        size_t index = pick->rows[i];
        enum ls_visibility visibility = visit->worker->screen.visibility[index];
        if (visibility == LS_HIDDEN || !visit->batch->callchain[index].count)
            continue;
        struct ls_gathered_id id = {pick->numbers[i], target->sheet, target->member,
                                    visibility == LS_CALLERS_ONLY};
        visit->worker->chained[count++] =
            (struct ls_call_access){index, ls_gathered_pack(id), cost_of(visit, index)};
    }
    return count;
}

static struct ls_error *count_accesses(const struct visit *visit, const struct target *shared,
                                       struct pick *pick)
{
    const struct gatherer *gatherer = visit->gatherer;
    bool children = visit->plan->children;
    bool has_chains = gatherer->state->chains && (children || !shared->member);
    /* Workers' tables stand side by side, so a local copy keeps them off each other's lines. */
    struct ls_hash table = *shared->rows;
    struct target target = *shared;
    target.rows = &table;
    bool added = add_costs(visit, &target, pick);
    *shared->rows = table;
    LS_NEED(added);
    if (children || gatherer->adder_count)
        add_other_sums(visit, &target, pick);
    size_t chained = has_chains ? list_chained(visit, &target, pick) : 0;
    return chained ? count_chains(visit, target.member, chained) : nullptr;
}

static struct ls_error *count_on_route(const struct visit *visit, const struct ls_route *route,
                                       struct pick *pick)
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
    struct ls_hash *blend = &routes->blend.gathered[visit->worker_index];
    struct pick pick;
    pick.count = 0;
    for (size_t row = 0; row < visit->batch->count; row++) {
        bool shown = worker->screen.visibility[row] == LS_SHOWN;
        pick_if(&pick, row, shown & ((visit->batch->groups[row] & routes->blended) != 0));
        pick_if(hidden, row, !shown);
    }
    LS_TRY(count_accesses(visit, &(struct target){blend, .blended = routes->blended}, &pick));
    bool is_full = blend->count > MOST_BLENDED_ROWS - LS_BATCH_ROWS;
    return is_full ? ls_routes_pour(routes, visit->worker_index) : nullptr;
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
        const struct ls_channel channel = *route->channel; /* which `pick` cannot alias */
        bool is_blended = channel.group & routes->blended;
        for (size_t i = 0, count = is_blended ? hidden.count : visit->batch->count; i < count;
             i++) {
            size_t row = is_blended ? hidden.rows[i] : i;
            pick_if(&pick, row, ls_channel_holds(&channel, visit->batch, row));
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
            ls_batch_keys_free(&gatherer->workers[i]->keys);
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
    LS_TRY(ls_routes_finish(&gatherer.routes));
    add_up_workers(&gatherer);
    return state->plan.children && state->chains ? ls_report_add_callers(state, gatherer.origins)
                                                 : nullptr;
}
