/* Walks through a run of a capture's chunks. */
#include "library/library.h"

static size_t first_chunk(const struct ls_source *source, size_t part, size_t parts)
{
    return (size_t)((unsigned __int128)source->chunk_count * part / parts);
}

static struct linesight_reader *claim(struct linesight_capture *capture)
{
    for (unsigned i = 0; i < capture->session->threads; i++)
        if (!atomic_exchange(&capture->readers[i].is_open, true))
            return &capture->readers[i];
    return nullptr;
}

static void close_at(struct linesight_reader **reader)
{
    linesight_reader_close(*reader);
}

static struct ls_error *open_reader(struct linesight_capture *capture, uint64_t columns,
                                    const struct linesight_reader_options *options,
                                    struct linesight_reader **reader)
{
    LS_NEED_ARGUMENT(reader);
    *reader = nullptr;
    LS_NEED_ARGUMENT(capture);
    uint64_t engine_columns;
    LS_TRY(ls_columns_needed(columns, &engine_columns));
    struct linesight_reader_options run = {};
    LS_TRY(ls_take_options(options, &run, sizeof(run)));
    run.parts = LS_MAX(run.parts, 1);
    if (run.part >= run.parts)
        return ls_fail(LS_ERROR_USAGE, "there is no part %zu of %zu: they count from 0", run.part,
                       run.parts);

    LS_AUTO(close_at) struct linesight_reader *opened = claim(capture);
    if (!opened)
        return ls_fail(LS_ERROR_USAGE, "too many readers: the option 'threads' allows %u at once",
                       capture->session->threads);
    const struct ls_source *source = capture->session->source;
    if (!opened->decoder)
        LS_NEED(opened->decoder = ls_reader_create(source));
    if (!opened->derived)
        LS_NEED(opened->derived = calloc(1, sizeof(*opened->derived)));
    opened->columns = columns;
    opened->engine_columns = engine_columns;
    opened->next_chunk = first_chunk(source, run.part, run.parts);
    opened->end_chunk = first_chunk(source, run.part + 1, run.parts);
    opened->is_in_chunk = opened->has_failed = false;
    *reader = LS_STEAL(opened);
    return nullptr;
}

struct linesight_error *linesight_reader_open(struct linesight_capture *capture, uint64_t columns,
                                              const struct linesight_reader_options *options,
                                              struct linesight_reader **reader)
{
    return ls_publish_error(open_reader(capture, columns, options, reader));
}

void linesight_reader_close(struct linesight_reader *reader)
{
    if (reader)
        reader->is_open = false;
}

static struct ls_error *decode(struct linesight_reader *reader, struct ls_batch **rows)
{
    while (!*rows && (reader->is_in_chunk || reader->next_chunk < reader->end_chunk)) {
        if (!reader->is_in_chunk)
            LS_TRY(ls_reader_seek(reader->decoder, reader->next_chunk++));
        LS_TRY(ls_reader_next(reader->decoder, reader->engine_columns, rows));
        reader->is_in_chunk = *rows;
    }
    return nullptr;
}

static struct ls_error *next_batch(struct linesight_reader *reader,
                                   const struct linesight_batch **batch)
{
    LS_NEED_ARGUMENT(batch);
    *batch = nullptr;
    LS_NEED_ARGUMENT(reader);
    if (reader->has_failed)
        return ls_fail(LS_ERROR_USAGE, "this reader has failed, and cannot go on");
    struct ls_batch *rows = nullptr;
    struct ls_error *error = decode(reader, &rows);
    reader->has_failed = error;
    if (rows) {
        ls_columns_fill(reader, rows);
        *batch = &reader->batch;
    }
    return error;
}

struct linesight_error *linesight_next(struct linesight_reader *reader,
                                       const struct linesight_batch **batch)
{
    return ls_publish_error(next_batch(reader, batch));
}
