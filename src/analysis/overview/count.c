/* The overview's one pass. It counts on integers, and names nothing. */
#include "analysis/overview/stages.h"

enum {
    SMALL_GLOBAL = 4096, /* bytes; up to here, its members are told apart */
    ALIGNMENT_MASK = 15, /* the bits of an address that can rule out a type */
};

static unsigned bucket_of(uint64_t latency)
{
    if (latency < 2)
        return latency ? 0 : LS_LATENCY_BUCKETS;
    unsigned top = 63 - __builtin_clzll(latency);
    return LS_MIN(2 * top - 1 + (unsigned)(latency >> (top - 1) & 1), LS_LATENCY_BUCKETS - 1U);
}

static unsigned measures_of(uint64_t traits)
{
    static const uint64_t traits_of[LS_MEASURES] = {
        [LS_MEASURE_SAMPLES] = LS_TRAIT(ANY),
        [LS_MEASURE_LOADS] = LS_TRAIT(LOAD),
        [LS_MEASURE_STORES] = LS_TRAIT(STORE),
        [LS_MEASURE_HITM] = LS_TRAITS_HITM,
        [LS_MEASURE_PEER] = LS_TRAITS_PEER,
        [LS_MEASURE_DRAM] = LS_TRAIT(LOCAL_DRAM) | LS_TRAIT(REMOTE_DRAM),
    };
    unsigned measures = 0;
    for (int i = 0; i < LS_MEASURES; i++)
        measures |= traits & traits_of[i] ? 1U << i : 0;
    return measures;
}

static struct ls_origin_key origin_of(struct ls_names *names, unsigned worker,
                                      const struct ls_batch *batch, size_t row)
{
    struct ls_origin_key key = {
        .ip = batch->ip[row], .code_map = batch->code_map[row], .pid = batch->pid[row]};
    struct ls_touch touch = ls_touch_of(batch, row);
    if (!touch.addr || !ls_touches_memory(batch->data_src[row], touch.addr))
        return key;
    struct ls_name name = ls_names_find(names, worker, touch.data_map, touch.addr);
    bool is_large = name.is_data && name.size > SMALL_GLOBAL && !name.is_unsized;
    key.target = is_large ? LS_TARGET_LARGE_GLOBAL : LS_TARGET_BYTES;
    key.spot = !name.is_data ? touch.addr & ALIGNMENT_MASK
               : is_large    ? touch.addr - name.offset
                             : touch.addr;
    key.data_map = touch.data_map;
    key.width = touch.width;
    key.is_store = touch.is_store;
    return key;
}

static void add_sample(struct ls_usage *usage, unsigned measures, uint64_t weight)
{
    usage->weight += weight;
    for (; measures; measures &= measures - 1)
        usage->counts[__builtin_ctz(measures)]++;
}

static struct ls_error *count_row(struct ls_overview_counts *counts, unsigned worker,
                                  const struct ls_batch *batch, size_t row)
{
    struct ls_overview_worker *own = &counts->workers.items[worker];
    const struct ls_session *session = counts->session;
    bool is_time = ls_event_weighs_time(session->source, batch->event[row]);
    uint64_t weight = batch->weight_is_abort[row] ? 0 : batch->weight[row];
    uint64_t latency = is_time ? 0 : weight;
    struct ls_service *service = ls_hash_put(
        &own->services,
        &(struct ls_service_key){batch->data_src[row], bucket_of(latency), batch->addr[row] != 0});
    LS_NEED(service);
    if (!service->measures)
        service->measures = measures_of(ls_traits_of(batch->data_src[row], batch->addr[row]));
    ls_cost_add(&service->cost, (struct ls_cost){1, latency});

    struct ls_origin_key key = origin_of(session->names, worker, batch, row);
    struct ls_origin *origin = ls_hash_put(&own->origins, &key);
    LS_NEED(origin);
    origin->addr = batch->addr[row];
    weight = is_time == counts->weighs_time ? weight : 0;
    add_sample(&origin->usage, service->measures, weight);
    if (key.target == LS_TARGET_NONE)
        return NULL;

    struct ls_place place = ls_batch_place(batch, row);
    struct ls_sighting sighting = {origin->addr, key.pid, key.data_map};
    LS_NEED(ls_grid_add(&own->grid, place, batch->time[row], sighting));
    /* A shared line may have several addresses, so the scout cannot rule it out. */
    if (!ls_scout_picked(counts->scout, origin->addr) &&
        !session->timeline->mappings.items[key.data_map].shared)
        return NULL;
    place.offset &= -LS_BIT(counts->scout->line_bits);
    struct ls_visit *visit = ls_hash_put(
        &own->visits, &(struct ls_visit_key){place, ls_hash_index(&own->origins, origin)});
    LS_NEED(visit);
    add_sample(&visit->usage, service->measures, weight);
    return NULL;
}

static struct ls_error *count_batch(void *context, unsigned worker, struct ls_batch *batch)
{
    struct ls_overview_counts *counts = context;
    struct ls_overview_worker *own = &counts->workers.items[worker];
    uint64_t first_time = UINT64_MAX;
    uint64_t last_time = 0;
    for (size_t row = 0; row < batch->count; row++) {
        first_time = LS_MIN(first_time, batch->time[row] ? batch->time[row] : UINT64_MAX);
        last_time = LS_MAX(last_time, batch->time[row]);
        if (batch->tid[row] >= 0 && (!row || batch->tid[row] != batch->tid[row - 1]))
            LS_NEED(ls_hash_put(&own->threads, &(uint64_t){batch->tid[row]}));
    }
    LS_TRY(ls_grid_fit(&own->grid, first_time, last_time));
    for (size_t row = 0; row < batch->count; row++)
        LS_TRY(count_row(counts, worker, batch, row));
    return NULL;
}

/* Latencies are preferred where a capture has both them and timer samples. */
static bool weighs_time(const struct ls_source *source)
{
    LS_FOR_EACH(channel, &source->channels)
        if (channel->weight_unit == LS_WEIGHT_CYCLES && channel->sample_type & LS_SAMPLE_DATA_SRC)
            return false;
    return source->has_timers;
}

struct ls_error *ls_overview_count(struct ls_session *session, const struct ls_scout *scout,
                                   struct ls_overview_counts *counts)
{
    counts->session = session;
    counts->scout = scout;
    counts->weighs_time = weighs_time(session->source);
    counts->grid = ls_grid_empty();
    struct ls_overview_worker idle = {
        .origins = ls_hash_of(sizeof(struct ls_origin_key), sizeof(struct ls_origin)),
        .visits = ls_hash_of(sizeof(struct ls_visit_key), sizeof(struct ls_visit)),
        .services = ls_hash_of(sizeof(struct ls_service_key), sizeof(struct ls_service)),
        .threads = ls_hash_of(sizeof(uint64_t), sizeof(uint64_t)),
        .grid = ls_grid_empty(),
    };
    while (counts->workers.count < session->threads)
        LS_NEED(LS_PUSH(&counts->workers, idle));
    struct ls_pass pass = {
        .stage = "Taking an overview",
        .columns = LS_TOUCH_COLUMNS | LS_TASK_COLUMNS | LS_COLUMN(SPACE) | LS_COLUMN(TIME) |
                   LS_COLUMN(EVENT) | LS_COLUMN(WEIGHT) | LS_COLUMN(WEIGHT_IS_ABORT),
        .visit = count_batch,
        .context = counts,
        .skips_auxiliary = true,
    };
    LS_TRY(ls_session_scan(session, &pass));

    LS_FOR_EACH(worker, &counts->workers)
        LS_TRY(ls_grid_merge(&counts->grid, &worker->grid));
    return NULL;
}

void ls_overview_counts_free(struct ls_overview_counts *counts)
{
    LS_FOR_EACH(worker, &counts->workers) {
        ls_hash_free(&worker->origins);
        ls_hash_free(&worker->visits);
        ls_hash_free(&worker->services);
        ls_hash_free(&worker->threads);
        ls_grid_free(&worker->grid);
    }
    ls_vector_free(&counts->workers);
    ls_grid_free(&counts->grid);
}
