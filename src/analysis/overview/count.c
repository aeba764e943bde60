/* The overview's one pass. It counts on integers, and makes no text. */
#include "analysis/overview/stages.h"

enum {
    AWAITED_ROWS = 128,
    SMALL_GLOBAL = 4096, /* bytes; up to here, its members are told apart */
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

static struct ls_origin_key origin_of(const struct ls_session *session, unsigned worker,
                                      const struct ls_batch *batch, size_t row)
{
    struct ls_touch touch = ls_touch_of(batch, row);
    struct ls_name code = ls_names_find(session->names, worker, touch.code_map, touch.ip);
    struct ls_origin_key key = {
        .code_offset = touch.code_map ? code.map_address : touch.ip,
        .function = code.id,
        .code_file = session->timeline->mappings.items[touch.code_map].file,
    };
    if (!touch.addr || !ls_touches_memory(batch->data_src[row], touch.addr))
        return key;
    struct ls_datum datum = ls_data_find(session->data, worker, touch);
    bool is_large = datum.variable && datum.size > SMALL_GLOBAL;
    key.has_data = true;
    key.variable = datum.variable;
    key.file = datum.variable || !datum.type ? datum.file : 0;
    key.storage = (uint16_t)datum.storage;
    if (!is_large && (datum.variable || datum.type)) {
        key.type = datum.type;
        key.offset = datum.offset;
        key.width = datum.width;
        key.index_unknown = datum.index_unknown;
    }
    return key;
}

/* The visits of a batch. They are counted together, so that their cache misses overlap. */
struct visits {
    size_t count;
    struct ls_visit items[LS_BATCH_ROWS];
};

static struct ls_error *count_visits(struct ls_hash *table, const struct visits *visits)
{
    for (size_t i = 0; i < visits->count; i++)
        ls_hash_prefetch_entry(table, ls_hash_key(table, &visits->items[i]));
    for (size_t i = 0; i < visits->count; i++) {
        struct ls_visit *visit = ls_hash_put(table, &visits->items[i]);
        LS_NEED(visit);
        ls_cost_add(&visit->cost, visits->items[i].cost);
    }
    return NULL;
}

static void add_sample(struct ls_usage *usage, unsigned measures, uint64_t weight)
{
    usage->weight += weight;
    for (; measures; measures &= measures - 1)
        usage->counts[__builtin_ctz(measures)]++;
}

/* An origin that is being fetched. */
struct awaited {
    struct ls_origin_key key;
    uint64_t hash;
};

static struct ls_error *count_row(struct ls_overview_counts *counts, unsigned worker,
                                  const struct ls_batch *batch, size_t row,
                                  const struct awaited *awaited, struct visits *visits)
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

    struct ls_origin *origin = ls_hash_put_hashed(&own->origins, &awaited->key, awaited->hash);
    LS_NEED(origin);

    weight = is_time == counts->weighs_time ? weight : 0;
    add_sample(&origin->usage, service->measures, weight);
    if (!awaited->key.has_data)
        return NULL;

    struct ls_place place = ls_batch_place(batch, row);
    struct ls_sighting sighting = {batch->addr[row], batch->pid[row], batch->data_map[row]};
    LS_NEED(ls_grid_add(&own->grid, place, batch->time[row], sighting));
    /* A shared line may have several addresses, so the scout cannot rule it out. */
    if (!ls_scout_picked(counts->scout, sighting.address) &&
        !session->timeline->mappings.items[sighting.mapping].shared)
        return NULL;
    place.offset &= -LS_BIT(counts->scout->line_bits);
    struct ls_line_usage *line = ls_hash_put(&own->lines, &place);
    LS_NEED(line);
    ls_keep_lowest(&line->lowest, line->usage.counts[LS_MEASURE_SAMPLES], sighting);
    add_sample(&line->usage, service->measures, weight);
    struct ls_visit *visit = &visits->items[visits->count++];
    *visit = (struct ls_visit){{(uint32_t)ls_hash_index(&own->lines, line),
                                (uint32_t)ls_hash_index(&own->origins, origin)},
                               {1, weight}};
    ls_hash_prefetch(&own->visits, ls_hash_key(&own->visits, visit));
    return NULL;
}

__attribute__((flatten)) static struct ls_error *count_batch(void *context, unsigned worker,
                                                             struct ls_batch *batch)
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

    struct visits visits;
    visits.count = 0;
    for (size_t from = 0; from < batch->count; from += AWAITED_ROWS) {
        size_t count = LS_MIN(batch->count - from, (size_t)AWAITED_ROWS);
        struct awaited awaited[AWAITED_ROWS];
        for (size_t i = 0; i < count; i++)
            awaited[i].key = origin_of(counts->session, worker, batch, from + i);
        for (size_t i = 0; i < count; i++) {
            awaited[i].hash = ls_hash_key(&own->origins, &awaited[i].key);
            ls_hash_prefetch(&own->origins, awaited[i].hash);
        }
        for (size_t i = 0; i < count; i++)
            ls_hash_prefetch_entry(&own->origins, awaited[i].hash);
        for (size_t i = 0; i < count; i++)
            LS_TRY(count_row(counts, worker, batch, from + i, &awaited[i], &visits));
    }
    return count_visits(&own->visits, &visits);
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
        .lines = ls_hash_of(sizeof(struct ls_place), sizeof(struct ls_line_usage)),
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
        ls_hash_free(&worker->lines);
        ls_hash_free(&worker->visits);
        ls_hash_free(&worker->services);
        ls_hash_free(&worker->threads);
        ls_grid_free(&worker->grid);
    }
    ls_vector_free(&counts->workers);
    ls_grid_free(&counts->grid);
}
