/* Workers turn fixed spans of chunks into row groups, which are written in the chunks' order. */
#include "base/pool.h"
#include "output/export/export.h"
#include "output/parquet/group.h"

enum {
    CHUNKS_PER_GROUP = 256, /* 100,000 to 300,000 rows */
};

struct worker {
    struct ls_rows rows;
    struct ls_parquet_group group;
};

struct writer {
    struct ls_session *session;
    struct ls_sink *sink;
    struct worker *workers;
    size_t group_count;
    struct ls_parquet_footer footer;
};

static void free_writer(struct writer *writer)
{
    for (unsigned i = 0; writer->workers && i < writer->session->threads; i++) {
        ls_rows_free(&writer->workers[i].rows);
        ls_parquet_group_free(&writer->workers[i].group);
    }
    free(writer->workers);
    ls_text_free(&writer->footer.groups);
}

static struct ls_error *add_batch(void *context, unsigned worker, struct ls_batch *batch)
{
    struct worker *own = &((struct writer *)context)->workers[worker];
    LS_NEED(ls_rows_fill(&own->rows, batch));
    return ls_parquet_group_add(&own->group, &own->rows, batch->count);
}

static struct ls_error *build_group(void *context, unsigned worker, size_t task)
{
    struct writer *writer = context;
    struct worker *own = &writer->workers[worker];
    ls_rows_trim(&own->rows);
    ls_parquet_group_start(&own->group);
    struct ls_pass pass = {.columns = LS_ROWS_BATCH_COLUMNS, .visit = add_batch, .context = writer};
    size_t end = LS_MIN((task + 1) * CHUNKS_PER_GROUP, writer->session->source->chunk_count);
    for (size_t chunk = task * CHUNKS_PER_GROUP; chunk < end; chunk++)
        LS_TRY(ls_session_scan_chunk(writer->session, &pass, worker, chunk));
    return own->group.count ? ls_parquet_group_encode(&own->group, &own->rows.facets) : nullptr;
}

static struct ls_error *write_group(void *context, unsigned worker, size_t task)
{
    struct writer *writer = context;
    const struct ls_progress *progress = &writer->session->progress;
    if (progress->update)
        progress->update(progress->context, "Writing rows", task + 1, writer->group_count);
    const struct ls_parquet_group *group = &writer->workers[worker].group;
    if (!group->count)
        return nullptr;
    ls_parquet_add_group(&writer->footer, group->count, group->chunks);
    return ls_sink_write(writer->sink, &group->bytes);
}

struct ls_error *ls_export_parquet(struct ls_session *session,
                                   const struct ls_export_options *options, struct ls_sink *sink)
{
    LS_AUTO(free_writer)
    struct writer writer = {
        .session = session,
        .sink = sink,
        .workers = calloc(session->threads, sizeof(*writer.workers)),
        .group_count = (session->source->chunk_count + CHUNKS_PER_GROUP - 1) / CHUNKS_PER_GROUP,
    };
    LS_NEED(writer.workers);
    for (unsigned i = 0; i < session->threads; i++)
        ls_facets_init(&writer.workers[i].rows.facets, session, options->host, i);

    ls_text_put(&sink->text, LS_PARQUET_MAGIC);
    LS_TRY(ls_parallel_ordered(session->threads, writer.group_count, build_group, write_group,
                               &writer));
    ls_parquet_put_footer(&sink->text, &writer.footer);
    return nullptr;
}
