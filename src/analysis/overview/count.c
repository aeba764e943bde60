/* The overview's pass. It counts on integers, and makes no text. */
#include "analysis/overview/stages.h"
#include "base/hash_batch.h"

enum {
    AWAITED_ROWS = LS_PUT_AT_ONCE,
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

static bool has_data(const struct ls_batch *batch, size_t row)
{
    return batch->addr[row] && ls_touches_memory(batch->data_src[row], batch->addr[row]);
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
    if (!has_data(batch, row))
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

/* The keys lie next to each other. */
static inline bool put_all(struct ls_hash *table, const void *keys, size_t key_size, size_t count,
                           uint32_t *indices)
{
    return ls_hash_put_all(table, keys, key_size, key_size, count, indices);
}

/* Some rows of a batch, on their way through the tables. */
struct stretch {
    const struct ls_batch *batch;
    size_t from;
    size_t count;
    uint32_t origins[AWAITED_ROWS];
    unsigned measures[AWAITED_ROWS];
    uint64_t weights[AWAITED_ROWS];
};

/* Those of a stretch's rows that go to one table. */
struct choice {
    size_t count;
    uint32_t members[AWAITED_ROWS]; /* indices into the stretch */
    uint32_t entries[AWAITED_ROWS]; /* indices into the table */
};

static void add_sample(struct ls_usage *usage, unsigned measures, uint64_t weight)
{
    usage->weight += weight;
#pragma GCC unroll 8
    for (int i = 0; i < LS_MEASURES; i++)
        usage->counts[i] += measures >> i & 1;
}

/* False if the access's name may depend on all of its address. */
static bool shortcut_of(const struct ls_session *session, const struct ls_batch *batch, size_t row,
                        struct ls_shortcut_key *key)
{
    const struct ls_timeline *timeline = session->timeline;
    struct ls_touch touch = ls_touch_of(batch, row);
    const struct ls_mapping *data = &timeline->mappings.items[touch.data_map];
    *key = (struct ls_shortcut_key){
        ls_name_key_of(timeline, touch.code_map, touch.ip),
        (uint64_t)data->file << 32 | (uint64_t)touch.width << 8 | (uint64_t)data->shared << 5 |
            (uint64_t)touch.is_store << 4 | (touch.addr & 15),
    };
    return has_data(batch, row) && touch.addr < timeline->kernel_start && !data->kernel &&
           ls_names_lack_symbols(session->names, touch.data_map, touch.addr);
}

static struct ls_error *find_origins(struct ls_overview_counts *counts, unsigned worker,
                                     struct stretch *rows)
{
    struct ls_overview_worker *own = &counts->workers.items[worker];
    struct ls_shortcut_key shortcuts[AWAITED_ROWS];
    struct choice quick = {};
    struct choice slow = {};
    for (uint32_t i = 0; i < rows->count; i++) {
        bool is_quick =
            shortcut_of(counts->session, rows->batch, rows->from + i, &shortcuts[quick.count]);
        quick.members[quick.count] = slow.members[slow.count] = i;
        quick.count += is_quick;
        slow.count += !is_quick;
    }
    LS_NEED(put_all(&own->shortcuts, shortcuts, sizeof(*shortcuts), quick.count, quick.entries));
    for (size_t i = 0; i < quick.count; i++) {
        struct ls_shortcut *shortcut = ls_hash_at(&own->shortcuts, quick.entries[i]);
        if (!shortcut->is_known) {
            struct ls_origin_key key =
                origin_of(counts->session, worker, rows->batch, rows->from + quick.members[i]);
            LS_NEED(put_all(&own->origins, &key, sizeof(key), 1, &shortcut->origin));
            shortcut->is_known = true;
        }
        rows->origins[quick.members[i]] = shortcut->origin;
    }

    struct ls_origin_key keys[AWAITED_ROWS];
    for (size_t i = 0; i < slow.count; i++)
        keys[i] = origin_of(counts->session, worker, rows->batch, rows->from + slow.members[i]);
    LS_NEED(put_all(&own->origins, keys, sizeof(*keys), slow.count, slow.entries));
    for (size_t i = 0; i < slow.count; i++)
        rows->origins[slow.members[i]] = slow.entries[i];
    return nullptr;
}

/* Also sets the rows' measures and weights. */
static struct ls_error *count_services(const struct ls_overview_counts *counts,
                                       struct ls_overview_worker *own, struct stretch *rows)
{
    const struct ls_batch *batch = rows->batch;
    const struct ls_source *source = counts->session->source;
    struct ls_service_key keys[AWAITED_ROWS];
    uint64_t latencies[AWAITED_ROWS];
    for (size_t i = 0, row = rows->from; i < rows->count; i++, row++) {
        latencies[i] = ls_weight_in(source, batch, row, LS_WEIGHT_CYCLES);
        rows->weights[i] = counts->weighs_time
                               ? ls_weight_in(source, batch, row, LS_WEIGHT_NANOSECONDS)
                               : latencies[i];
        keys[i] = (struct ls_service_key){batch->data_src[row], bucket_of(latencies[i]),
                                          batch->addr[row] != 0};
    }
    uint32_t entries[AWAITED_ROWS];
    LS_NEED(put_all(&own->services, keys, sizeof(*keys), rows->count, entries));
    for (size_t i = 0, row = rows->from; i < rows->count; i++, row++) {
        struct ls_service *service = ls_hash_at(&own->services, entries[i]);
        if (!service->measures)
            service->measures = measures_of(ls_traits_of(batch->data_src[row], batch->addr[row]));
        ls_cost_add(&service->cost, (struct ls_cost){1, latencies[i]});
        rows->measures[i] = service->measures;
        const struct ls_origin *origin = ls_hash_at(&own->origins, rows->origins[i]);
        __builtin_prefetch(origin->usage.counts);
        __builtin_prefetch(&origin->usage.weight);
    }
    return nullptr;
}

static struct ls_sighting sighting_of(const struct ls_batch *batch, size_t row)
{
    return (struct ls_sighting){batch->addr[row], batch->pid[row], batch->data_map[row]};
}

static struct ls_error *count_regions(struct ls_grid *grid, const struct stretch *rows)
{
    const struct ls_batch *batch = rows->batch;
    struct ls_place starts[AWAITED_ROWS];
    struct choice placed = {};
    for (uint32_t i = 0; i < rows->count; i++) {
        starts[placed.count] = ls_grid_start(grid, ls_batch_place(batch, rows->from + i));
        placed.members[placed.count] = i;
        placed.count += has_data(batch, rows->from + i);
    }
    LS_NEED(put_all(&grid->regions, starts, sizeof(*starts), placed.count, placed.entries));
    for (size_t i = 0; i < placed.count; i++) {
        size_t row = rows->from + placed.members[i];
        ls_grid_add(grid, placed.entries[i], batch->time[row], sighting_of(batch, row));
    }
    return nullptr;
}

static struct ls_error *count_lines(const struct ls_overview_counts *counts,
                                    struct ls_overview_worker *own, const struct stretch *rows)
{
    const struct ls_batch *batch = rows->batch;
    const struct ls_mapping *mappings = counts->session->timeline->mappings.items;
    struct choice picked = {};
    for (uint32_t i = 0; i < rows->count; i++) {
        size_t row = rows->from + i;
        /* A shared line may have several addresses, so the scout cannot rule it out. */
        bool is_shared = mappings[batch->data_map[row]].shared;
        bool is_picked = ls_scout_picked(counts->scout, batch->addr[row]);
        picked.members[picked.count] = i;
        picked.count += has_data(batch, row) && (is_picked || is_shared);
    }
    struct ls_place places[AWAITED_ROWS];
    for (size_t i = 0; i < picked.count; i++) {
        places[i] = ls_batch_place(batch, rows->from + picked.members[i]);
        places[i].offset &= -LS_BIT(counts->scout->line_bits);
    }
    LS_NEED(put_all(&own->lines, places, sizeof(*places), picked.count, picked.entries));

    struct ls_visit_key visits[AWAITED_ROWS];
    for (size_t i = 0; i < picked.count; i++) {
        size_t member = picked.members[i];
        struct ls_line_usage *line = ls_hash_at(&own->lines, picked.entries[i]);
        ls_keep_lowest(&line->lowest, line->usage.counts[LS_MEASURE_SAMPLES],
                       sighting_of(batch, rows->from + member));
        add_sample(&line->usage, rows->measures[member], rows->weights[member]);
        visits[i] = (struct ls_visit_key){picked.entries[i], rows->origins[member]};
    }
    LS_NEED(put_all(&own->visits, visits, sizeof(*visits), picked.count, picked.entries));
    for (size_t i = 0; i < picked.count; i++) {
        struct ls_visit *visit = ls_hash_at(&own->visits, picked.entries[i]);
        ls_cost_add(&visit->cost, (struct ls_cost){1, rows->weights[picked.members[i]]});
    }
    return nullptr;
}

static struct ls_error *count_stretch(struct ls_overview_counts *counts, unsigned worker,
                                      struct stretch *rows)
{
    struct ls_overview_worker *own = &counts->workers.items[worker];
    LS_TRY(find_origins(counts, worker, rows));
    LS_TRY(count_services(counts, own, rows));
    for (size_t i = 0; i < rows->count; i++) {
        struct ls_origin *origin = ls_hash_at(&own->origins, rows->origins[i]);
        add_sample(&origin->usage, rows->measures[i], rows->weights[i]);
    }
    LS_TRY(count_regions(&own->grid, rows));
    return count_lines(counts, own, rows);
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

    struct stretch rows = {batch};
    for (; rows.from < batch->count; rows.from += AWAITED_ROWS) {
        rows.count = LS_MIN(batch->count - rows.from, (size_t)AWAITED_ROWS);
        LS_TRY(count_stretch(counts, worker, &rows));
    }
    return nullptr;
}

/* Latencies are preferred where a capture has both them and timer samples. */
static bool weighs_time(const struct ls_source *source)
{
    LS_FOR_EACH(channel, &source->channels)
        if (channel->weight_unit == LS_WEIGHT_CYCLES && channel->sample_type & LS_SAMPLE_DATA_SRC)
            return false;
    return source->has_timers;
}

struct ls_error *ls_overview_plan_count(void *context, struct ls_pass *pass)
{
    struct ls_overview_counts *counts = context;
    const struct ls_session *session = counts->session;
    LS_TRY(ls_scout_pick(counts->scout));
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
    *pass = (struct ls_pass){
        .stage = "Taking an overview",
        .columns = LS_TOUCH_COLUMNS | LS_TASK_COLUMNS | LS_COLUMN(SPACE) | LS_COLUMN(TIME) |
                   LS_WEIGHT_COLUMNS,
        .visit = count_batch,
        .context = counts,
        .skips_auxiliary = true,
    };
    return nullptr;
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
