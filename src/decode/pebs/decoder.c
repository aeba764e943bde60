/* Turns a bare buffer of PEBS records into accesses. */
#include "decode/decoder.h"

#include "decode/data_src.h"
#include "decode/pebs/buffer.h"
#include "decode/pebs/sources.h"

static void *create_cursor(const void *state)
{
    return ls_pebs_cursor_create(state);
}

static struct ls_error *seek(void *opaque, size_t chunk)
{
    struct ls_pebs_cursor *cursor = opaque;
    return ls_pebs_load(cursor, cursor->pebs->chunks.items[chunk]);
}

/* A record does not name its event. Loads have a latency; stores have only an address. */
static uint64_t data_source_of(const struct ls_intel_core *core,
                               const struct ls_pebs_record *record)
{
    if (record->latency)
        return ls_pebs_load_source(core, record->source);
    return record->address ? ls_pebs_store_source(core, record->source) : LS_SRC_NONE;
}

static enum ls_raw_pebs_event event_of(const struct ls_pebs_record *record, uint64_t data_src)
{
    if (record->weight_is_abort)
        return LS_RAW_PEBS_ABORTS;
    if (record->latency)
        return LS_RAW_PEBS_LOADS;
    return LS_SRC_GET(data_src, OP) & LS_OP_STORE ? LS_RAW_PEBS_STORES : LS_RAW_PEBS_OTHERS;
}

static void add_row(struct ls_batch *batch, const struct ls_intel_core *core,
                    const struct ls_pebs_record *record, uint64_t position)
{
    size_t row = batch->count++;
    batch->when[row] = batch->order[row] = position;
    batch->time[row] = record->tsc;
    batch->cpu[row] = batch->pid[row] = batch->tid[row] = -1;
    batch->mode[row] = record->ip >> 63 ? LS_MODE_KERNEL : LS_MODE_USER;
    batch->ip[row] = record->ip;
    batch->addr[row] = record->address;
    batch->data_src[row] = data_source_of(core, record);
    batch->event[row] = (uint16_t)event_of(record, batch->data_src[row]);
    batch->period[row] = 1;
    batch->weight[row] = record->weight_is_abort ? record->abort_cost : record->latency;
    batch->weight2[row] = record->instruction_latency;
    batch->weight3[row] = record->retire_latency;
    batch->weight_is_abort[row] = record->weight_is_abort;
    batch->abort_cost[row] = record->abort_cost;
    batch->transaction[row] = record->transaction;
}

static struct ls_error *fill(void *opaque, struct ls_batch *batch)
{
    struct ls_pebs_cursor *cursor = opaque;
    batch->count = 0;
    struct ls_pebs_record record;
    uint64_t position;
    while (batch->count < LS_BATCH_ROWS && ls_pebs_next(cursor, &record, &position))
        if (record.ip) /* the unused part of a dumped buffer is zeros */
            add_row(batch, cursor->pebs->core, &record, position);
    return nullptr;
}

static void destroy(void *state)
{
    ls_pebs_buffer_destroy(state);
}

static const struct ls_decoder_ops ops = {
    .create_cursor = create_cursor,
    .destroy_cursor = free,
    .seek = seek,
    .fill = fill,
    .destroy = destroy,
};

struct ls_error *ls_pebs_decoder_open(const struct ls_capture *capture, const struct ls_timeline *,
                                      const struct ls_decode_options *options,
                                      struct ls_decoder *decoder)
{
    if (!ls_raw_is_pebs(capture->raw))
        return nullptr;
    LS_AUTO(ls_pebs_buffer_cleanup) struct ls_pebs_buffer *pebs = nullptr;
    LS_TRY(ls_pebs_buffer_open(capture, options->log, &pebs));
    *decoder = (struct ls_decoder){
        .ops = &ops,
        .chunk_count = pebs->chunks.count,
        .columns = LS_CORE_COLUMNS | LS_COLUMN(WEIGHT2) | LS_COLUMN(WEIGHT3) |
                   LS_COLUMN(WEIGHT_IS_ABORT) | LS_COLUMN(ABORT_COST) | LS_COLUMN(TRANSACTION),
    };
    decoder->state = LS_STEAL(pebs);
    return nullptr;
}
