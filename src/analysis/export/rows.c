#include "analysis/export/rows.h"

enum {
    FEW_KEYS = 1 << 10, /* a table of no more stays in the cache */
    SPARSENESS = 8,     /* of such a table, since each collision is a mispredicted branch */
    MAX_KEPT_KEYS = 1 << 17,
};

/*
 * Gives the ids of a batch's keys. They are all built first, since reading a word that was just
 * written in parts stalls the CPU. It is inlined to be compiled for each size of key.
 */
__attribute__((always_inline)) static inline bool find_ids(struct ls_hash *table, const void *keys,
                                                           size_t size, size_t count, uint32_t *ids)
{
    if (!ls_hash_reserve(table, SPARSENESS * LS_MIN(table->count, FEW_KEYS)))
        return false;
    uint64_t hashes[LS_BATCH_ROWS];
    struct ls_hash sized = *table;
    sized.key_words = (uint32_t)(size / sizeof(uint64_t));
    sized.entry_size = size;
    for (size_t row = 0; row < count; row++) {
        hashes[row] = ls_hash_key(&sized, (const uint8_t *)keys + row * size);
        ls_hash_prefetch(&sized, hashes[row]);
    }
    for (size_t row = 0; sized.count > FEW_KEYS && row < count; row++)
        ls_hash_prefetch_entry(&sized, hashes[row]);
    for (size_t row = 0; row < count; row++) {
        const void *key = (const uint8_t *)keys + row * size;
        const void *entry = ls_hash_find_hashed(&sized, key, hashes[row]);
        if (LS_UNLIKELY(!entry)) {
            entry = ls_hash_put_hashed(table, key, hashes[row]);
            if (!entry)
                return false;
            sized.slots = table->slots;
            sized.entries = table->entries;
            sized.count = table->count;
            sized.shift = table->shift;
        }
        ids[row] = (uint32_t)ls_hash_index(&sized, entry);
    }
    return true;
}

/* A thread mostly has several rows running, and only the first is looked up. */
static bool fill_tasks(struct ls_rows *rows, const struct ls_batch *batch)
{
    struct ls_task_facet tasks[LS_BATCH_ROWS];
    uint32_t *ids = rows->ids[LS_FACET_TASK];
    uint32_t count = 0;
    for (size_t row = 0; row < batch->count; row++) {
        struct ls_task_facet task = {batch->cpu[row], batch->pid[row], batch->tid[row],
                                     batch->comm[row], batch->event[row]};
        const struct ls_task_facet *last = &tasks[count ? count - 1 : 0];
        if (!count || task.tid != last->tid || task.cpu != last->cpu || task.pid != last->pid ||
            task.comm != last->comm || task.event != last->event)
            tasks[count++] = task;
        ids[row] = count - 1;
    }
    uint32_t found[LS_BATCH_ROWS];
    if (!find_ids(&rows->facets.keys[LS_FACET_TASK], tasks, sizeof(*tasks), count, found))
        return false;
    for (size_t row = 0; row < batch->count; row++)
        ids[row] = found[ids[row]];
    return true;
}

static bool fill_code(struct ls_rows *rows, const struct ls_batch *batch)
{
    struct ls_code_facet code[LS_BATCH_ROWS];
    for (size_t row = 0; row < batch->count; row++)
        code[row] = (struct ls_code_facet){batch->ip[row], rows->code_map[row]};
    return find_ids(&rows->facets.keys[LS_FACET_CODE], code, sizeof(*code), batch->count,
                    rows->ids[LS_FACET_CODE]);
}

static bool fill_operations(struct ls_rows *rows, const struct ls_batch *batch)
{
    struct ls_operation_facet operations[LS_BATCH_ROWS];
    for (size_t row = 0; row < batch->count; row++)
        operations[row] = (struct ls_operation_facet){
            batch->data_src[row],    batch->data_page_size[row], batch->privilege[row],
            batch->vector_bits[row], batch->addr[row] != 0,      batch->traits[row],
            batch->simd[row],
        };
    return find_ids(&rows->facets.keys[LS_FACET_OPERATION], operations, sizeof(*operations),
                    batch->count, rows->ids[LS_FACET_OPERATION]);
}

static void fill_costs(struct ls_rows *rows, const struct ls_batch *batch)
{
    const struct ls_source *source = rows->facets.session->source;
    for (size_t row = 0; row < batch->count; row++) {
        rows->derived.latency[row] = ls_weight_in(source, batch, row, LS_WEIGHT_CYCLES);
        rows->derived.timer_ns[row] = ls_weight_in(source, batch, row, LS_WEIGHT_NANOSECONDS);
        rows->derived.period[row] = ls_events_behind(source, batch, row);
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
    values[LS_OUT_PERIOD] = rows->derived.period;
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
    const struct ls_timeline *timeline = rows->facets.session->timeline;
    if (!ls_twins_find(&rows->twins, timeline, batch->code_map, rows->code_map, batch->count) ||
        !ls_twins_find(&rows->twins, timeline, batch->data_map, rows->data_map, batch->count))
        return false;
    fill_costs(rows, batch);
    point_at_values(rows, batch);
    return fill_tasks(rows, batch) && fill_code(rows, batch) && ls_rows_fill_data(rows, batch) &&
           fill_operations(rows, batch) && ls_facets_describe(&rows->facets);
}

void ls_rows_free(struct ls_rows *rows)
{
    ls_facets_free(&rows->facets);
    ls_twins_free(&rows->twins);
    ls_vector_free(&rows->operands);
    memset(rows->regions, 0, sizeof(rows->regions));
}

bool ls_rows_trim(struct ls_rows *rows)
{
    size_t count = 0;
    for (size_t i = 0; i < LS_FACETS; i++)
        count += rows->facets.keys[i].count;
    if (count > MAX_KEPT_KEYS)
        ls_rows_free(rows);
    return count > MAX_KEPT_KEYS;
}
