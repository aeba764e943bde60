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

/* False if the access's name may depend on all of its address. */
static bool shortcut_of(const struct ls_batch *batch, size_t row, struct ls_shortcut_key *key)
{
    const struct ls_timeline *timeline = batch->locator->timeline;
    struct ls_touch touch = ls_touch_of(batch, row);
    const struct ls_mapping *mapping = &timeline->mappings.items[touch.data_map];
    *key = (struct ls_shortcut_key){touch.ip, touch.code_map, touch.data_map,
                                    (uint64_t)touch.width << 8 | (uint64_t)touch.is_store << 4 |
                                        (touch.addr & 15)};
    return timeline->files.items[mapping->file].kind == LS_FILE_ANONYMOUS && !mapping->image &&
           touch.addr && touch.addr < timeline->kernel_start &&
           ls_touches_memory(batch->data_src[row], touch.addr);
}

/* The indices of some rows' origins. It works in stages, so that cache misses overlap. */
static struct ls_error *find_origins(struct ls_overview_counts *counts, unsigned worker,
                                     const struct ls_batch *batch, size_t from, size_t count,
                                     size_t *origins)
{
    struct ls_overview_worker *own = &counts->workers.items[worker];
    struct ls_shortcut_key keys[AWAITED_ROWS];
    bool is_short[AWAITED_ROWS];
    uint64_t hashes[AWAITED_ROWS];
    for (size_t i = 0; i < count; i++)
        is_short[i] = shortcut_of(batch, from + i, &keys[i]);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = ls_hash_key(&own->shortcuts, &keys[i]);
        ls_hash_prefetch(&own->shortcuts, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        ls_hash_prefetch_entry(&own->shortcuts, hashes[i]);
    for (size_t i = 0; i < count; i++) {
        struct ls_shortcut *shortcut =
            is_short[i] ? ls_hash_find_hashed(&own->shortcuts, &keys[i], hashes[i]) : NULL;
        if (shortcut) {
            origins[i] = shortcut->origin;
            __builtin_prefetch(&((struct ls_origin *)ls_hash_at(&own->origins, origins[i]))->usage);
            continue;
        }
        struct ls_origin_key key = origin_of(counts->session, worker, batch, from + i);
        const struct ls_origin *origin = ls_hash_put(&own->origins, &key);
        LS_NEED(origin);
        origins[i] = ls_hash_index(&own->origins, origin);
        if (is_short[i]) {
            LS_NEED(shortcut = ls_hash_put_hashed(&own->shortcuts, &keys[i], hashes[i]));
            shortcut->origin = origins[i];
        }
    }
    return NULL;
}

static struct ls_error *count_row(struct ls_overview_counts *counts, unsigned worker,
                                  const struct ls_batch *batch, size_t row, size_t origin_index,
                                  struct visits *visits)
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

    struct ls_origin *origin = ls_hash_at(&own->origins, origin_index);

    weight = is_time == counts->weighs_time ? weight : 0;
    add_sample(&origin->usage, service->measures, weight);
    if (!origin->key.has_data)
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
    *visit = (struct ls_visit){{(uint32_t)ls_hash_index(&own->lines, line), (uint32_t)origin_index},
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
        size_t origins[AWAITED_ROWS] = {0};
        LS_TRY(find_origins(counts, worker, batch, from, count, origins));
        for (size_t i = 0; i < count; i++)
            LS_TRY(count_row(counts, worker, batch, from + i, origins[i], &visits));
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
        .shortcuts = ls_hash_of(sizeof(struct ls_shortcut_key), sizeof(struct ls_shortcut)),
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
        ls_hash_free(&worker->shortcuts);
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
