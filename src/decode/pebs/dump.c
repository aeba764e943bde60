#include "decode/dump/traces.h"
#include "decode/pebs/buffer.h"

#include <inttypes.h>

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
    static const struct ls_log silent = {}; /* opening the decoder gave the warnings */
    LS_AUTO(ls_pebs_buffer_cleanup) struct ls_pebs_buffer *pebs = nullptr;
    LS_TRY(ls_pebs_buffer_open(capture, &silent, &pebs));
    ls_auto_free struct ls_pebs_cursor *cursor = ls_pebs_cursor_create(pebs);
    LS_NEED(cursor);
    LS_FOR_EACH(chunk, &pebs->chunks) {
        LS_TRY(ls_pebs_load(cursor, *chunk));
        struct ls_pebs_record record;
        for (uint64_t position; ls_pebs_next(cursor, &record, &position);)
            put_record(&record, position, text);
        LS_TRY(drain(context));
    }
    return nullptr;
}
