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

/* A sample, on its way to the table of visits. */
struct pending {
    struct ls_visit_key key;
    uint64_t hash;
    uint64_t weight;
    unsigned measures;
};

static struct ls_error *count_row(struct ls_overview_counts *counts, unsigned worker,
                                  const struct ls_batch *batch, size_t row, struct pending *pending)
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
    *pending = (struct pending){
        .key.origin = ls_hash_index(&own->origins, origin),
        .weight = is_time == counts->weighs_time ? weight : 0,
        .measures = service->measures,
    };
    if (key.target != LS_TARGET_NONE) {
        struct ls_place place = ls_batch_place(batch, row);
        LS_NEED(ls_grid_add(&own->grid, place, batch->time[row]));
        place.offset &= -(uint64_t)session->capture->machine.line_size;
        pending->key.line = place;
    }
    pending->hash = ls_hash_key(&own->visits, &pending->key);
    ls_hash_prefetch(&own->visits, pending->hash);
    return NULL;
}

static struct ls_error *count_visits(struct ls_hash *visits, const struct pending *pending,
                                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        ls_hash_prefetch_entry(visits, pending[i].hash);
    for (size_t i = 0; i < count; i++) {
        struct ls_visit *visit = ls_hash_put_hashed(visits, &pending[i].key, pending[i].hash);
        LS_NEED(visit);
        visit->weight += pending[i].weight;
        for (int measure = 0; measure < LS_MEASURES; measure++)
            visit->counts[measure] += pending[i].measures >> measure & 1;
    }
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

    struct pending pending[64];
    for (size_t from = 0; from < batch->count; from += LS_COUNT(pending)) {
        size_t count = LS_MIN(batch->count - from, LS_COUNT(pending));
        for (size_t i = 0; i < count; i++)
            LS_TRY(count_row(counts, worker, batch, from + i, &pending[i]));
        LS_TRY(count_visits(&own->visits, pending, count));
    }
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

struct ls_error *ls_overview_count(struct ls_session *session, struct ls_overview_counts *counts)
{
    counts->session = session;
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

    LS_FOR_EACH(worker, &counts->workers) {
        LS_TRY(ls_grid_merge(&counts->grid, &worker->grid));
        for (size_t i = 0; i < worker->visits.count; i++) {
            const struct ls_visit *visit = ls_hash_at(&worker->visits, i);
            struct ls_origin *origin = ls_hash_at(&worker->origins, visit->key.origin);
            struct ls_usage usage = ls_visit_usage(visit);
            ls_usage_add(&origin->usage, &usage);
        }
    }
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
