#include "analysis/report/routes.h"

#include "base/pool.h"

enum {
    POUR_ROWS = 256,
};

static bool has_latencies(const struct ls_sheet *sheet)
{
    for (unsigned member = 0; member < sheet->member_count; member++)
        if (!sheet->members[member]->weighs_aborts)
            return true;
    return false;
}

static struct ls_error *add_routes(const struct ls_report_state *state, bool to_targets,
                                   struct ls_routes *routes)
{
    LS_FOR_EACH(sheet, &state->sheets) {
        for (unsigned member = 0; member < sheet->member_count; member++) {
            struct ls_route route = {sheet->members[member], sheet, (uint8_t)member};
            route.weightless = route.channel->weighs_aborts && has_latencies(sheet);
            route.to_targets =
                route.channel->addr_is_target && state->plan.columns & LS_COLUMN(ADDR);
            routes->mixes_weights |= route.weightless;
            if (!route.channel->group)
                routes->of_event[route.channel->event] = route;
            else if (route.to_targets == to_targets)
                LS_NEED(LS_PUSH(&routes->of_trace, route));
        }
    }
    return nullptr;
}

struct ls_error *ls_routes_make(struct ls_report_state *state, struct ls_routes *routes)
{
    routes->of_event = calloc(state->session->capture->events.count + 1, sizeof(struct ls_route));
    routes->blend = (struct ls_sheet){state, .row_words = ls_sum_word(&state->plan, 1, 0)};
    routes->blend.gathered = calloc(state->session->threads, sizeof(struct ls_hash));
    LS_NEED(routes->of_event && routes->blend.gathered);
    for (unsigned worker = 0; worker < state->session->threads; worker++)
        routes->blend.gathered[worker] = ls_sheet_hash(&routes->blend);
    LS_TRY(add_routes(state, false, routes));
    /* Chains are filed under the row of one table, so they rule out a blend. */
    if (state->plan.groups.mask && !state->chains)
        LS_FOR_EACH(route, &routes->of_trace)
            routes->blended |= route->channel->group;
    return add_routes(state, true, routes);
}

void ls_routes_free(struct ls_routes *routes)
{
    const struct ls_sheet *blend = &routes->blend;
    for (unsigned worker = 0; blend->gathered && worker < blend->state->session->threads; worker++)
        ls_hash_free(&blend->gathered[worker]);
    free(blend->gathered);
    free(routes->of_event);
    ls_vector_free(&routes->of_trace);
}

void ls_routes_drop_weights(const struct ls_routes *routes, struct ls_batch *batch)
{
    for (size_t row = 0; routes->mixes_weights && row < batch->count; row++)
        if (routes->of_event[batch->event[row]].weightless)
            batch->weight[row] = 0;
}

static struct ls_error *pour_row(const struct ls_route *route, struct ls_hash *rows,
                                 uint64_t *blended, uint64_t hash)
{
    const struct ls_plan *plan = &route->sheet->state->plan;
    size_t known = rows->count;
    uint64_t *row = ls_hash_put_hashed(rows, blended, hash);
    LS_NEED(row);
    struct ls_witness *first = ls_row_witness(plan, blended);
    first->member = route->member;
    if (rows->count > known || ls_witness_precedes(first, ls_row_witness(plan, row)))
        *ls_row_witness(plan, row) = *first;
    for (unsigned sum = 0; sum < plan->sum_count; sum++)
        row[ls_sum_word(plan, route->member, sum)] += blended[ls_sum_word(plan, 0, sum)];
    return nullptr;
}

static struct ls_error *pour_block(const struct ls_routes *routes, unsigned worker,
                                   const struct ls_hash *blend, size_t start)
{
    const struct ls_plan *plan = &routes->blend.state->plan;
    const struct ls_bit_field *bits = &plan->groups;
    size_t count = LS_MIN(POUR_ROWS, blend->count - start);
    uint64_t hashes[POUR_ROWS];
    uint16_t groups[POUR_ROWS];
    for (size_t i = 0; i < count; i++) {
        uint64_t *row = ls_hash_at(blend, start + i);
        groups[i] = ls_row_witness(plan, row)->merged ? 0 : (uint16_t)ls_row_bits(row, bits);
        row[bits->word] &= ~(bits->mask << bits->shift);
        hashes[i] = ls_hash_key(blend, row);
    }
    LS_FOR_EACH(route, &routes->of_trace) {
        struct ls_hash *rows = &route->sheet->gathered[worker];
        uint16_t picked[POUR_ROWS];
        size_t picked_count = 0;
        for (size_t i = 0; i < count; i++) {
            picked[picked_count] = (uint16_t)i;
            picked_count += (groups[i] & route->channel->group) != 0;
        }
        for (size_t i = 0; i < picked_count; i++)
            ls_hash_prefetch(rows, hashes[picked[i]]);
        for (size_t i = 0; i < picked_count; i++)
            ls_hash_prefetch_entry(rows, hashes[picked[i]]);
        for (size_t i = 0; i < picked_count; i++)
            LS_TRY(pour_row(route, rows, ls_hash_at(blend, start + picked[i]), hashes[picked[i]]));
    }
    return nullptr;
}

struct ls_error *ls_routes_pour(const struct ls_routes *routes, unsigned worker)
{
    struct ls_hash *blend = &routes->blend.gathered[worker];
    for (size_t start = 0; start < blend->count; start += POUR_ROWS)
        LS_TRY(pour_block(routes, worker, blend, start));
    ls_hash_clear(blend);
    return nullptr;
}

static struct ls_error *pour_last(void *context, unsigned, size_t owner)
{
    const struct ls_routes *routes = context;
    LS_TRY(ls_routes_pour(routes, (unsigned)owner));
    ls_hash_free(&routes->blend.gathered[owner]);
    return nullptr;
}

struct ls_error *ls_routes_finish(struct ls_routes *routes)
{
    if (!routes->blended)
        return nullptr;
    /* Joining first keeps the work from growing with the number of workers. */
    LS_TRY(ls_sheet_join(&routes->blend));
    unsigned threads = routes->blend.state->session->threads;
    return ls_parallel_for(threads, threads, pour_last, routes);
}
