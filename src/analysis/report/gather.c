/* The one pass over a report's accesses: each worker sums them into rows of its own. */
#include "analysis/report/children.h"
#include "decode/data_src.h"

enum {
    PREFETCH_AHEAD = 16,
    CACHED_ROWS = 512,   /* a table with fewer stays in the cache, and needs no prefetching */
    SERIAL_PERCENT = 99, /* perf hides the latency field if this many accesses ran alone */
};

enum visibility {
    SHOWN,
    CALLERS_ONLY, /* its own code is hidden, but that of its callers may not be */
    HIDDEN,
};

/* Where a channel's accesses go. */
struct route {
    const struct ls_channel *channel;
    struct ls_sheet *sheet; /* NULL for nowhere */
    uint8_t member;
    bool weightless; /* its abort costs would stand among latencies */
};

struct worker {
    ls_key_column parts[LS_KEY_PARTS];
    uint64_t hashes[LS_BATCH_ROWS];
    uint16_t picked[LS_BATCH_ROWS];
    uint8_t visibility[LS_BATCH_ROWS];
    uint64_t accesses;
    uint64_t memory_accesses;
    uint64_t counted;
    uint64_t serial;
    size_t parallelism_hint;
    uint64_t *hidden_sums; /* for each sheet, a row that takes the accesses that have no other */
    uint64_t keys[];       /* the plan's key words for each row of the batch */
};

struct gatherer {
    struct ls_report_state *state;
    struct route *of_event;
    LS_VECTOR(struct route) of_trace; /* those that show a branch's target come last */
    const struct ls_term *adders[LS_MAX_TERMS];
    unsigned adder_count;
    size_t widest_row;
    bool mixes_weights; /* some table has events of both kinds of weight */
    struct worker **workers;
    struct ls_stacks *stacks; /* for each worker */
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

static void keep_picked(struct ls_batch *batch, const uint16_t *rows, size_t count)
{
    if (count < batch->count)
        ls_batch_keep(batch, rows, count);
}

static void keep_memory_accesses(struct ls_batch *batch, uint16_t *rows)
{
    size_t count = 0;
    for (size_t row = 0; row < batch->count; row++) {
        rows[count] = (uint16_t)row;
        count += ls_touches_memory(batch->data_src[row], batch->addr[row]);
    }
    keep_picked(batch, rows, count);
}

static void keep_named(const struct ls_key_context *context, struct ls_batch *batch, uint16_t *rows)
{
    size_t count = 0;
    for (size_t row = 0; row < batch->count; row++)
        if (ls_key_name(context, batch->code_map[row], batch->ip[row]).id)
            rows[count++] = (uint16_t)row;
    keep_picked(batch, rows, count);
}

/* Drops the accesses that do not count at all. */
static void narrow(const struct visit *visit)
{
    const struct ls_report_state *state = visit->gatherer->state;
    const struct ls_filter *filter = state->session->filter;
    struct ls_batch *batch = visit->batch;
    uint16_t *rows = visit->worker->picked;
    visit->worker->accesses += batch->count;
    if (state->options->mode == LS_REPORT_BY_LATENCY)
        keep_memory_accesses(batch, rows);
    visit->worker->memory_accesses += batch->count;
    unsigned stages = LS_FILTER_DROP | (state->options->relative ? LS_FILTER_HIDE : 0);
    if (filter)
        keep_picked(batch, rows,
                    ls_filter_select(filter, stages, visit->worker_index, batch, rows));
    struct ls_key_context context = ls_key_context_of(state, visit->worker_index);
    if (state->options->hide_unresolved)
        keep_named(&context, batch, rows);
}

static void mark_passing(const struct visit *visit, unsigned stages, enum visibility visibility)
{
    struct worker *worker = visit->worker;
    size_t passed = ls_filter_select(visit->gatherer->state->session->filter, stages,
                                     visit->worker_index, visit->batch, worker->picked);
    for (size_t i = 0; i < passed; i++)
        worker->visibility[worker->picked[i]] = (uint8_t)visibility;
}

static void drop_foreign_weights(const struct gatherer *gatherer, struct ls_batch *batch)
{
    for (size_t row = 0; row < batch->count; row++)
        if (gatherer->of_event[batch->event[row]].weightless)
            batch->weight[row] = 0;
}

/* Marks the accesses that count towards the total only. perf treats a guest's so too. */
static void mark_hidden(const struct visit *visit)
{
    const struct ls_report_state *state = visit->gatherer->state;
    const struct ls_batch *batch = visit->batch;
    uint8_t *visibility = visit->worker->visibility;
    memset(visibility, state->session->filter ? HIDDEN : SHOWN, batch->count);
    if (state->session->filter && state->plan.children && state->chains)
        mark_passing(visit, LS_FILTER_HIDE_TASK, CALLERS_ONLY);
    if (state->session->filter)
        mark_passing(visit, LS_FILTER_HIDE, SHOWN);
    for (size_t row = 0, count = batch->count; row < count; row++) {
        bool guest =
            batch->mode[row] == LS_MODE_GUEST_KERNEL || batch->mode[row] == LS_MODE_GUEST_USER;
        visibility[row] = guest ? HIDDEN : visibility[row];
    }
}

static struct ls_error *make_keys(const struct visit *visit)
{
    const struct ls_plan *plan = visit->plan;
    struct worker *worker = visit->worker;
    struct ls_key_context context = ls_key_context_of(visit->gatherer->state, visit->worker_index);
    size_t count = visit->batch->count;
    size_t words = plan->key_words;
    memset(worker->keys, 0, count * words * sizeof(uint64_t));
    for (const struct ls_term *term = plan->terms; term < plan->terms + plan->count; term++) {
        if (term->key)
            LS_NEED(term->key->fill(&context, visit->batch, worker->parts));
        for (unsigned part = 0; part < term->part_count; part++) {
            struct ls_bit_field bits = term->parts[part];
            for (size_t row = 0; row < count; row++)
                worker->keys[row * words + bits.word] |= (worker->parts[part][row] & bits.mask)
                                                         << bits.shift;
        }
    }
    struct ls_hash shape = ls_hash_of(words * sizeof(uint64_t), 0);
    for (size_t row = 0; row < count; row++)
        worker->hashes[row] = ls_hash_key(&shape, &worker->keys[row * words]);
    return NULL;
}

static struct ls_access access_at(const struct visit *visit, size_t row, uint64_t cost)
{
    struct ls_access access = {visit->batch, row, cost};
    if (visit->plan->needs_parallelism)
        access.parallelism =
            ls_parallelism_at(&visit->gatherer->state->parallelism, visit->batch->when[row],
                              &visit->worker->parallelism_hint);
    return access;
}

static void add_field_sums(const struct visit *visit, size_t row, uint64_t cost, uint64_t *sums)
{
    const struct gatherer *gatherer = visit->gatherer;
    struct worker *worker = visit->worker;
    struct ls_access access = access_at(visit, row, cost);
    if (visit->plan->needs_parallelism) {
        worker->counted++;
        worker->serial += access.parallelism == 1;
    }
    for (unsigned i = 0; i < gatherer->adder_count; i++)
        gatherer->adders[i]->field->add(&access, sums + gatherer->adders[i]->sum);
}

/* The row of an access, which becomes its witness if it is the earliest. NULL without memory. */
static inline uint64_t *find_row(const struct visit *visit, struct ls_hash *rows, uint8_t member,
                                 size_t index)
{
    const struct ls_batch *batch = visit->batch;
    size_t known = rows->count;
    uint64_t *row = ls_hash_put_hashed(rows, &visit->worker->keys[index * rows->key_words],
                                       visit->worker->hashes[index]);
    if (!row)
        return NULL;
    struct ls_witness *first = ls_row_witness(visit->plan, row);
    struct ls_witness access = {batch->when[index], {batch->order[index]}, .member = member};
    if (rows->count > known || ls_witness_precedes(&access, first)) {
        *first = access;
        ls_witness_complete(batch, index, first);
    }
    return row;
}

static bool count_chain(const struct visit *visit, size_t index, struct ls_gathered_id id,
                        uint64_t cost)
{
    const struct ls_report_state *state = visit->gatherer->state;
    const struct ls_batch *batch = visit->batch;
    if (!batch->callchain[index].count || (id.member && !state->plan.children))
        return true;
    if (!state->plan.children)
        return ls_call_chains_add(state->chains, visit->worker_index, batch, index,
                                  ls_gathered_pack(id), cost);
    struct ls_access access = access_at(visit, index, cost);
    return ls_stacks_add(&visit->gatherer->stacks[visit->worker_index], state, visit->worker_index,
                         &access, id);
}

/* Counts the picked accesses, which all have the same route. */
static struct ls_error *count_accesses(const struct visit *visit, const struct route *route,
                                       const uint16_t *picked, size_t count)
{
    const struct gatherer *gatherer = visit->gatherer;
    struct worker *worker = visit->worker;
    size_t sheet = route->sheet - gatherer->state->sheets.items;
    struct ls_hash *rows = &route->sheet->gathered[visit->worker_index];
    unsigned first_sum = ls_sum_word(visit->plan, route->member, 0);
    bool has_chains = gatherer->state->chains;
    bool children = visit->plan->children;
    uint64_t *hidden_sums = worker->hidden_sums + sheet * gatherer->widest_row;
    /* Workers' tables stand side by side, so a local copy keeps them off each other's lines. */
    struct ls_hash table = *rows;
    size_t done = 0;
    for (; done < count; done++) {
        size_t index = picked[done];
        if (table.count > CACHED_ROWS && done + PREFETCH_AHEAD < count) {
            ls_hash_prefetch(&table, worker->hashes[picked[done + PREFETCH_AHEAD]]);
            ls_hash_prefetch_entry(&table, worker->hashes[picked[done + PREFETCH_AHEAD / 2]]);
        }
        enum visibility visibility = worker->visibility[index];
        uint64_t *row =
            visibility == HIDDEN ? hidden_sums : find_row(visit, &table, route->member, index);
        if (!row)
            break;
        uint64_t cost = LS_MAX(visit->costs[index], visit->least_cost);
        uint64_t *sums = (visibility == SHOWN ? row : hidden_sums) + first_sum;
        sums[LS_SUM_COST] += cost;
        sums[LS_SUM_SAMPLES]++;
        if (children)
            sums[LS_SUM_CHILDREN] += cost;
        if (gatherer->adder_count)
            add_field_sums(visit, index, cost, sums);
        if (!has_chains || visibility == HIDDEN)
            continue;
        struct ls_gathered_id id = {(uint32_t)ls_hash_index(&table, row), (uint16_t)sheet,
                                    route->member, visibility == CALLERS_ONLY};
        if (!count_chain(visit, index, id, cost))
            break;
    }
    *rows = table;
    LS_NEED(done == count);
    return NULL;
}

/* The samples of recorded events, one event at a time. */
static struct ls_error *count_samples(const struct visit *visit)
{
    const struct ls_batch *batch = visit->batch;
    uint16_t *picked = visit->worker->picked;
    uint16_t waiting[LS_BATCH_ROWS];
    size_t left = 0;
    for (size_t row = 0; row < batch->count; row++) {
        waiting[left] = (uint16_t)row;
        left += !batch->groups[row];
    }
    while (left) {
        uint16_t event = batch->event[waiting[0]];
        size_t count = 0;
        for (size_t i = 0; i < left; i++) {
            uint16_t row = waiting[i];
            picked[count] = waiting[i - count] = row;
            count += batch->event[row] == event;
        }
        left -= count;
        const struct route *route = &visit->gatherer->of_event[event];
        if (route->sheet)
            LS_TRY(count_accesses(visit, route, picked, count));
    }
    return NULL;
}

static struct ls_error *count_trace(const struct visit *visit, const struct route *route)
{
    uint16_t *picked = visit->worker->picked;
    size_t count = 0;
    for (size_t row = 0; row < visit->batch->count; row++) {
        picked[count] = (uint16_t)row;
        count += ls_channel_holds(route->channel, visit->batch, row);
    }
    if (count && route->channel->addr_is_target && visit->plan->columns & LS_COLUMN(ADDR)) {
        ls_batch_use_targets(visit->batch);
        LS_TRY(make_keys(visit));
    }
    return count_accesses(visit, route, picked, count);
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
    narrow(&visit);
    if (gatherer->mixes_weights)
        drop_foreign_weights(gatherer, batch);
    mark_hidden(&visit);
    LS_TRY(make_keys(&visit));
    LS_TRY(count_samples(&visit));
    LS_FOR_EACH(route, &gatherer->of_trace)
        LS_TRY(count_trace(&visit, route));
    return NULL;
}

static bool has_latencies(const struct ls_sheet *sheet)
{
    for (unsigned member = 0; member < sheet->member_count; member++)
        if (!sheet->members[member]->weighs_aborts)
            return true;
    return false;
}

static struct ls_error *add_routes(struct gatherer *gatherer, bool to_targets)
{
    LS_FOR_EACH(sheet, &gatherer->state->sheets) {
        for (unsigned member = 0; member < sheet->member_count; member++) {
            struct route route = {sheet->members[member], sheet, (uint8_t)member};
            route.weightless = route.channel->weighs_aborts && has_latencies(sheet);
            gatherer->mixes_weights |= route.weightless;
            if (!route.channel->group)
                gatherer->of_event[route.channel->event] = route;
            else if (route.channel->addr_is_target == to_targets)
                LS_NEED(LS_PUSH(&gatherer->of_trace, route));
        }
    }
    return NULL;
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
    gatherer->of_event =
        ls_arena_array(arena, state->session->capture->events.count, sizeof(struct route));
    gatherer->workers = ls_arena_array(arena, threads, sizeof(struct worker *));
    gatherer->stacks = ls_arena_array(arena, threads, sizeof(*gatherer->stacks));
    LS_NEED(gatherer->stacks && gatherer->of_event && gatherer->workers);
    size_t key_words = (size_t)LS_BATCH_ROWS * plan->key_words;
    size_t words = key_words + state->sheets.count * gatherer->widest_row;
    for (unsigned i = 0; i < threads; i++) {
        struct worker *worker = ls_arena_array(arena, 1, sizeof(*worker) + words * 8);
        LS_NEED(worker);
        worker->hidden_sums = worker->keys + key_words;
        gatherer->workers[i] = worker;
    }
    LS_TRY(add_routes(gatherer, false));
    return add_routes(gatherer, true);
}

static uint64_t columns_to_read(const struct gatherer *gatherer)
{
    const struct ls_report_state *state = gatherer->state;
    uint64_t columns = state->plan.columns | LS_COLUMN(WHEN) | LS_COLUMN(ORDER) | LS_COLUMN(MODE) |
                       LS_COLUMN(EVENT) | LS_COLUMN(GROUPS);
    if (state->options->mode == LS_REPORT_BY_LATENCY)
        columns |= LS_COLUMN(WEIGHT) | LS_COLUMN(DATA_SRC) | LS_COLUMN(ADDR);
    else
        columns |= LS_COLUMN(PERIOD);
    if (state->options->hide_unresolved)
        columns |= LS_COLUMN(IP) | LS_COLUMN(CODE_MAP);
    if (state->session->filter)
        columns |= ls_filter_columns(state->session->filter);
    if (state->chains)
        columns |= LS_FRAME_COLUMNS;
    LS_FOR_EACH(route, &gatherer->of_trace)
        if (route->channel->addr_is_target && columns & LS_COLUMN(ADDR))
            columns |= LS_COLUMN(TARGET);
    return columns;
}

static void add_up_workers(const struct gatherer *gatherer)
{
    struct ls_report_state *state = gatherer->state;
    uint64_t counted = 0;
    uint64_t serial = 0;
    for (unsigned i = 0; i < state->session->threads; i++) {
        const struct worker *worker = gatherer->workers[i];
        state->accesses += worker->accesses;
        state->memory_accesses += worker->memory_accesses;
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
    ls_vector_free(&gatherer->of_trace);
    for (unsigned i = 0; gatherer->stacks && i < gatherer->state->session->threads; i++)
        ls_vector_free(&gatherer->stacks[i].list);
}

struct ls_error *ls_report_gather(struct ls_report_state *state)
{
    LS_AUTO(ls_arena_free) struct ls_arena arena = {0};
    LS_AUTO(gatherer_free) struct gatherer gatherer = {.state = state};
    LS_TRY(prepare(&gatherer, &arena));
    struct ls_pass pass = {
        .stage = "Grouping samples",
        .columns = columns_to_read(&gatherer),
        .unfiltered = true,
        .skips_auxiliary = state->options->mode == LS_REPORT_BY_LATENCY,
        .visit = visit_batch,
        .context = &gatherer,
    };
    LS_TRY(ls_session_scan(state->session, &pass));
    add_up_workers(&gatherer);
    return state->plan.children && state->chains ? ls_report_add_callers(state, gatherer.stacks)
                                                 : NULL;
}
