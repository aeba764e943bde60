#include "analysis/export/rows.h"

enum {
    MAX_KEPT_KEYS = 1 << 17,
};

/* Inlined, so that the hash and the division are compiled for a known size of key. */
__attribute__((always_inline)) static inline bool find_id(struct ls_hash *keys, const void *key,
                                                          size_t size, uint32_t *id)
{
    uint64_t hash = ls_hash_key(&(struct ls_hash){.key_words = (uint32_t)(size / 8)}, key);
    const uint8_t *entry = ls_hash_put_hashed(keys, key, hash);
    if (!entry)
        return false;
    *id = (uint32_t)((size_t)(entry - keys->entries) / size);
    return true;
}

#define FIND_ID(FACET, key)                                                                        \
    find_id(&rows->facets.keys[LS_FACET_##FACET], &(key), sizeof(key),                             \
            &rows->ids[LS_FACET_##FACET][row])

static bool fill_tasks(struct ls_rows *rows, const struct ls_batch *batch)
{
    for (size_t row = 0; row < batch->count; row++) {
        struct ls_task_facet task = {batch->cpu[row], batch->pid[row], batch->tid[row],
                                     batch->comm[row], batch->event[row]};
        if (!FIND_ID(TASK, task))
            return false;
    }
    return true;
}

static bool fill_code(struct ls_rows *rows, const struct ls_batch *batch)
{
    for (size_t row = 0; row < batch->count; row++) {
        struct ls_code_facet code = {batch->ip[row], batch->code_map[row]};
        if (!FIND_ID(CODE, code))
            return false;
    }
    return true;
}

static bool fill_operations(struct ls_rows *rows, const struct ls_batch *batch)
{
    for (size_t row = 0; row < batch->count; row++) {
        struct ls_operation_facet operation = {
            batch->data_src[row],    batch->data_page_size[row], batch->privilege[row],
            batch->vector_bits[row], batch->addr[row] != 0,      batch->traits[row],
            batch->simd[row],
        };
        if (!FIND_ID(OPERATION, operation))
            return false;
    }
    return true;
}

static bool fill_data(struct ls_rows *rows, const struct ls_batch *batch)
{
    const struct ls_session *session = rows->facets.session;
    for (size_t row = 0; row < batch->count; row++) {
        struct ls_data_facet data = {0};
        rows->derived.data_offset[row] = LS_ABSENT;
        if (ls_touches_memory(batch->data_src[row], batch->addr[row])) {
            struct ls_datum datum =
                ls_data_find(session->data, rows->facets.worker, ls_touch_of(batch, row));
            data = (struct ls_data_facet){
                datum.type, datum.variable, 0, datum.file, datum.width, (uint16_t)datum.storage,
            };
            if (datum.type)
                data.offset = ls_type_in_first_elements(datum.type, datum.offset, datum.width);
            if (datum.type && !datum.variable)
                data.file = session->timeline->mappings.items[batch->code_map[row]].file;
            if ((datum.type || datum.variable) && !datum.index_unknown)
                rows->derived.data_offset[row] = datum.offset;
        }
        if (!FIND_ID(DATA, data))
            return false;
    }
    return true;
}

static void fill_costs(struct ls_rows *rows, const struct ls_batch *batch)
{
    const struct ls_source *source = rows->facets.session->source;
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t weight = batch->weight_is_abort[row] ? 0 : batch->weight[row];
        bool is_time = ls_event_weighs_time(source, batch->event[row]);
        rows->derived.latency[row] = is_time ? 0 : weight;
        rows->derived.timer_ns[row] = is_time ? weight : 0;
        rows->derived.instruction_latency[row] = batch->weight2[row];
        rows->derived.retire_latency[row] = batch->weight3[row];
        rows->derived.issue_latency[row] = ls_measured_cell(batch->issue_latency[row]);
        rows->derived.translation_latency[row] = ls_measured_cell(batch->translation_latency[row]);
    }
}

static void point_at_values(struct ls_rows *rows, const struct ls_batch *batch)
{
    const uint64_t **values = rows->values;
    values[LS_OUT_TIME] = batch->time;
    values[LS_OUT_ADDR] = batch->addr;
    values[LS_OUT_PHYS_ADDR] = batch->phys_addr;
    values[LS_OUT_ABORT_COST] = batch->abort_cost;
    values[LS_OUT_PERIOD] = batch->period;
    values[LS_OUT_BRANCH_TARGET] = batch->target;
    values[LS_OUT_DATA_OFFSET] = rows->derived.data_offset;
    values[LS_OUT_LATENCY] = rows->derived.latency;
    values[LS_OUT_INSTRUCTION_LATENCY] = rows->derived.instruction_latency;
    values[LS_OUT_RETIRE_LATENCY] = rows->derived.retire_latency;
    values[LS_OUT_TIMER_NS] = rows->derived.timer_ns;
    values[LS_OUT_ISSUE_LATENCY] = rows->derived.issue_latency;
    values[LS_OUT_TRANSLATION_LATENCY] = rows->derived.translation_latency;
}

bool ls_rows_fill(struct ls_rows *rows, const struct ls_batch *batch)
{
    fill_costs(rows, batch);
    point_at_values(rows, batch);
    return fill_tasks(rows, batch) && fill_code(rows, batch) && fill_data(rows, batch) &&
           fill_operations(rows, batch) && ls_facets_describe(&rows->facets);
}

void ls_rows_trim(struct ls_rows *rows)
{
    size_t count = 0;
    for (size_t i = 0; i < LS_FACETS; i++)
        count += rows->facets.keys[i].count;
    if (count > MAX_KEPT_KEYS)
        ls_facets_free(&rows->facets);
}
