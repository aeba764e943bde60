/* Decodes a bare buffer of PEBS records. Opening walks it once, to cut it between records. */
#include "decode/decoder.h"

#include "decode/data_src.h"
#include "decode/dump/traces.h"
#include "decode/pebs/record.h"
#include "decode/pebs/sources.h"

#include <inttypes.h>

enum {
    CHUNK_SIZE = 128 * 1024, /* holds the largest record that a header can declare */
};

struct pebs {
    const struct ls_capture *capture;
    const struct ls_intel_core *core; /* NULL if it is unknown */
    LS_VECTOR(struct ls_extent) chunks;
};

struct cursor {
    const struct pebs *pebs;
    struct ls_extent chunk;
    size_t at;
    uint8_t bytes[CHUNK_SIZE];
};

static void *create_cursor(const void *state)
{
    struct cursor *cursor = malloc(sizeof(*cursor));
    if (cursor)
        cursor->pebs = state;
    return cursor;
}

static struct ls_error *load(struct cursor *cursor, struct ls_extent chunk)
{
    cursor->chunk = chunk;
    cursor->at = 0;
    return ls_input_read(&cursor->pebs->capture->input, chunk, cursor->bytes);
}

static struct ls_error *seek(void *opaque, size_t chunk)
{
    struct cursor *cursor = opaque;
    return load(cursor, cursor->pebs->chunks.items[chunk]);
}

/* NULL unless a whole record comes next. */
static const uint8_t *take_record(struct cursor *cursor)
{
    const uint8_t *bytes = cursor->bytes + cursor->at;
    size_t left = cursor->chunk.size - cursor->at;
    size_t size =
        left < LS_PEBS_HEADER_SIZE ? 0 : ls_pebs_record_size(cursor->pebs->capture->raw, bytes);
    if (!size || size > left)
        return NULL;
    cursor->at += size;
    return bytes;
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
    struct cursor *cursor = opaque;
    const struct pebs *pebs = cursor->pebs;
    batch->count = 0;
    for (const uint8_t *bytes; batch->count < LS_BATCH_ROWS && (bytes = take_record(cursor));) {
        struct ls_pebs_record record = ls_pebs_record_read(pebs->capture->raw, pebs->core, bytes);
        if (record.ip) /* the unused part of a dumped buffer is zeros */
            add_row(batch, pebs->core, &record, cursor->chunk.position + (bytes - cursor->bytes));
    }
    return NULL;
}

static void pebs_destroy(struct pebs *pebs)
{
    if (pebs)
        ls_vector_free(&pebs->chunks);
    free(pebs);
}
LS_DEFINE_CLEANUP(pebs)

static void destroy(void *state)
{
    pebs_destroy(state);
}

static const struct ls_decoder_ops ops = {
    .create_cursor = create_cursor,
    .destroy_cursor = free,
    .seek = seek,
    .fill = fill,
    .destroy = destroy,
};

/* Records have no marker to find, so nothing can be read past a damaged one. */
static struct ls_error *cut_into_chunks(struct pebs *pebs, const struct ls_log *log)
{
    ls_auto_free struct cursor *cursor = create_cursor(pebs);
    LS_NEED(cursor);
    struct ls_extent file = pebs->capture->aux_buffers.items[0].data;
    struct ls_extent rest = file;
    while (rest.size) {
        LS_TRY(load(cursor, (struct ls_extent){rest.position, LS_MIN(rest.size, CHUNK_SIZE)}));
        while (take_record(cursor))
            continue;
        if (!cursor->at)
            break;
        LS_NEED(LS_PUSH(&pebs->chunks, (struct ls_extent){rest.position, cursor->at}));
        rest = (struct ls_extent){rest.position + cursor->at, rest.size - cursor->at};
    }
    const char *name = pebs->capture->input.name;
    if (!pebs->chunks.count)
        return ls_fail(LS_ERROR_INPUT, "%s does not start with a whole PEBS record of this format",
                       name);
    if (rest.size)
        ls_warn(log,
                "%s has no whole PEBS record at offset %" PRIu64 "; dropped the last %" PRIu64
                " bytes. It is cut short, damaged or of another format",
                name, file.size - rest.size, rest.size);
    return NULL;
}

static struct ls_error *find_core(struct pebs *pebs, const struct ls_log *log)
{
    const char *model = pebs->capture->cpu_model;
    if (model)
        LS_TRY(ls_intel_core_named(model, &pebs->core));
    if (!model || pebs->core->sources == LS_SOURCES_NONE)
        ls_warn(log, "data sources are N/A, and stores are not recognised, %s",
                model ? "on this core" : "without --cpu-model");
    return NULL;
}

/* The caller destroys `*pebs`, even after a failure. */
static struct ls_error *pebs_open(const struct ls_capture *capture, const struct ls_log *log,
                                  struct pebs **pebs)
{
    LS_NEED(*pebs = calloc(1, sizeof(**pebs)));
    (*pebs)->capture = capture;
    LS_TRY(find_core(*pebs, log));
    return cut_into_chunks(*pebs, log);
}

struct ls_error *ls_pebs_decoder_open(const struct ls_capture *capture,
                                      const struct ls_timeline *timeline,
                                      const struct ls_decode_options *options,
                                      struct ls_decoder *decoder)
{
    (void)timeline;
    if (!ls_raw_is_pebs(capture->raw))
        return NULL;
    LS_AUTO(pebs_cleanup) struct pebs *pebs = NULL;
    LS_TRY(pebs_open(capture, options->log, &pebs));
    *decoder = (struct ls_decoder){
        .ops = &ops,
        .chunk_count = pebs->chunks.count,
        .columns = LS_CORE_COLUMNS | LS_COLUMN(WEIGHT2) | LS_COLUMN(WEIGHT3) |
                   LS_COLUMN(WEIGHT_IS_ABORT) | LS_COLUMN(ABORT_COST) | LS_COLUMN(TRANSACTION),
    };
    decoder->state = LS_STEAL(pebs);
    return NULL;
}

static void put_record(const struct ls_pebs_record *record, uint64_t position, struct ls_text *text)
{
    ls_text_printf(text,
                   "0x%" PRIx64 ": PEBS ip: 0x%" PRIx64 " tsc: %" PRIu64 " addr: 0x%" PRIx64
                   " source: 0x%" PRIx64 " latency: %" PRIu64 " ins_lat: %u retire_lat: %u"
                   " abort_cost: %" PRIu32 " transaction: 0x%" PRIx64 "\n",
                   position, record->ip, record->tsc, record->address, record->source,
                   record->latency, record->instruction_latency, record->retire_latency,
                   record->abort_cost, record->transaction);
}

struct ls_error *ls_pebs_dump(const struct ls_capture *capture, struct ls_text *text,
                              ls_drain_fn *drain, void *context)
{
    static const struct ls_log silent = {0}; /* opening the decoder gave the warnings */
    LS_AUTO(pebs_cleanup) struct pebs *pebs = NULL;
    LS_TRY(pebs_open(capture, &silent, &pebs));
    ls_auto_free struct cursor *cursor = create_cursor(pebs);
    LS_NEED(cursor);
    LS_FOR_EACH(chunk, &pebs->chunks) {
        LS_TRY(load(cursor, *chunk));
        for (const uint8_t *bytes; (bytes = take_record(cursor));) {
            struct ls_pebs_record record = ls_pebs_record_read(capture->raw, pebs->core, bytes);
            put_record(&record, chunk->position + (bytes - cursor->bytes), text);
        }
        LS_TRY(drain(context));
    }
    return NULL;
}
