#include "analysis/session.h"

#include "base/pool.h"
#include "decode/skid.h"

#include <stdatomic.h>

static struct ls_error *find_auxiliary_events(struct ls_session *session)
{
    size_t count = session->capture->events.count;
    for (size_t i = 0; i < count; i++) {
        if (!ls_event_is_auxiliary(&session->capture->events.items[i]))
            continue;
        if (!session->auxiliary)
            session->auxiliary = calloc(count, sizeof(*session->auxiliary));
        LS_NEED(session->auxiliary);
        session->auxiliary[i] = true;
    }
    return nullptr;
}

static bool find_code(void *names, uint32_t mapping, uint64_t address, struct ls_machine_code *code,
                      uint64_t *link_address)
{
    return ls_names_code(names, mapping, address, code, link_address);
}

static struct ls_error *open_parts(struct ls_session *session,
                                   const struct ls_session_options *options)
{
    session->readers = calloc(session->threads, sizeof(*session->readers));
    LS_NEED(session->readers);

    struct ls_capture_options capture_options = {
        .path = options->path,
        .threads = session->threads,
        .log = &session->log,
        .raw = options->raw,
        .cpu_model = options->cpu_model,
    };
    LS_TRY(ls_capture_open(&capture_options, &session->capture));
    LS_TRY(find_auxiliary_events(session));
    LS_TRY(ls_timeline_build(session->capture, options->forget_exited, &session->timeline));
    LS_TRY(ls_names_create(session->capture, session->timeline, &options->symbols, session->threads,
                           &session->log, &session->names));
    session->data = ls_data_names_create(session->timeline, session->names, session->threads,
                                         ls_capture_has_skid(session->capture));
    LS_NEED(session->data);
    struct ls_decode_options decode_options = {
        .itrace = options->itrace,
        .small_chunks = options->small_chunks,
        .code = {options->as_sampled ? nullptr : find_code, session->names},
        .threads = session->threads,
        .log = &session->log,
    };
    LS_TRY(ls_source_open(session->capture, session->timeline, &decode_options, &session->source));
    return ls_filter_create(session, &options->filter, &session->filter);
}

struct ls_error *ls_session_open(const struct ls_session_options *options,
                                 struct ls_session **session)
{
    LS_AUTO(ls_session_cleanup) struct ls_session *opened = calloc(1, sizeof(*opened));
    LS_NEED(opened);
    opened->threads = options->threads ? options->threads : ls_available_threads();
    opened->log = options->log;
    opened->progress = options->progress;
    LS_TRY(open_parts(opened, options));
    *session = LS_STEAL(opened);
    return nullptr;
}

void ls_session_destroy(struct ls_session *session)
{
    if (!session)
        return;
    for (unsigned i = 0; session->readers && i < session->threads; i++)
        ls_reader_destroy(session->readers[i]);
    free(session->readers);
    free(session->auxiliary);
    ls_filter_destroy(session->filter);
    ls_data_names_destroy(session->data);
    ls_names_destroy(session->names);
    ls_source_destroy(session->source);
    ls_timeline_destroy(session->timeline);
    ls_capture_destroy(session->capture);
    free(session);
}

static void drop_events(struct ls_batch *batch, const bool *dropped)
{
    uint16_t rows[LS_BATCH_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < batch->count; row++)
        if (!dropped[batch->event[row]])
            rows[count++] = (uint16_t)row;
    ls_batch_keep(batch, rows, count);
}

struct ls_error *ls_session_scan_chunk(struct ls_session *session, const struct ls_pass *pass,
                                       unsigned worker, size_t chunk)
{
    struct ls_reader **reader = &session->readers[worker];
    if (!*reader)
        *reader = ls_reader_create(session->source);
    LS_NEED(*reader);
    LS_TRY(ls_reader_seek(*reader, chunk));

    const struct ls_filter *filter = pass->unfiltered ? nullptr : session->filter;
    const bool *skipped = pass->skips_auxiliary ? session->auxiliary : nullptr;
    uint64_t columns = pass->columns | (skipped ? LS_COLUMN(EVENT) : 0);
    if (filter)
        columns = ls_columns_to_decode(columns) | ls_filter_columns(filter);
    for (;;) {
        struct ls_batch *batch;
        LS_TRY(ls_reader_next(*reader, columns, &batch));
        if (!batch)
            return nullptr;
        if (skipped)
            drop_events(batch, skipped);
        if (filter) {
            uint16_t rows[LS_BATCH_ROWS];
            unsigned stages = LS_FILTER_DROP | LS_FILTER_HIDE;
            ls_batch_keep(batch, rows, ls_filter_select(filter, stages, worker, batch, rows));
            ls_batch_locate(batch, pass->columns);
        }
        if (batch->count)
            LS_TRY(pass->visit(pass->context, worker, batch));
    }
}

struct scan {
    struct ls_session *session;
    const struct ls_pass *pass;
    atomic_size_t done;
};

static struct ls_error *scan_chunk(void *context, unsigned worker, size_t chunk)
{
    struct scan *scan = context;
    LS_TRY(ls_session_scan_chunk(scan->session, scan->pass, worker, chunk));
    const struct ls_progress *progress = &scan->session->progress;
    if (progress->update)
        progress->update(progress->context, scan->pass->stage, ++scan->done,
                         scan->session->source->chunk_count);
    return nullptr;
}

struct ls_error *ls_session_scan(struct ls_session *session, const struct ls_pass *pass)
{
    struct scan scan = {.session = session, .pass = pass};
    return ls_parallel_for(session->threads, session->source->chunk_count, scan_chunk, &scan);
}
