#include "decode/pebs/buffer.h"

#include <inttypes.h>

struct ls_pebs_cursor *ls_pebs_cursor_create(const struct ls_pebs_buffer *pebs)
{
    struct ls_pebs_cursor *cursor = malloc(sizeof(*cursor));
    if (cursor)
        cursor->pebs = pebs;
    return cursor;
}

struct ls_error *ls_pebs_load(struct ls_pebs_cursor *cursor, struct ls_extent chunk)
{
    cursor->chunk = chunk;
    cursor->at = 0;
    return ls_input_read(&cursor->pebs->capture->input, chunk, cursor->bytes);
}

/* nullptr unless a whole record comes next. */
static const uint8_t *take_record(struct ls_pebs_cursor *cursor)
{
    const uint8_t *bytes = cursor->bytes + cursor->at;
    size_t left = cursor->chunk.size - cursor->at;
    size_t size =
        left < LS_PEBS_HEADER_SIZE ? 0 : ls_pebs_record_size(cursor->pebs->capture->raw, bytes);
    if (!size || size > left)
        return nullptr;
    cursor->at += size;
    return bytes;
}

bool ls_pebs_next(struct ls_pebs_cursor *cursor, struct ls_pebs_record *record, uint64_t *position)
{
    *position = cursor->chunk.position + cursor->at;
    const uint8_t *bytes = take_record(cursor);
    if (bytes)
        *record = ls_pebs_record_read(cursor->pebs->capture->raw, cursor->pebs->core, bytes);
    return bytes;
}

/* Records have no marker to find, so nothing can be read past a damaged one. */
static struct ls_error *cut_into_chunks(struct ls_pebs_buffer *pebs, const struct ls_log *log)
{
    ls_auto_free struct ls_pebs_cursor *cursor = ls_pebs_cursor_create(pebs);
    LS_NEED(cursor);
    struct ls_extent file = pebs->capture->aux_buffers.items[0].data;
    struct ls_extent rest = file;
    while (rest.size) {
        LS_TRY(ls_pebs_load(
            cursor, (struct ls_extent){rest.position, LS_MIN(rest.size, LS_PEBS_CHUNK_SIZE)}));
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
    return nullptr;
}

static struct ls_error *find_core(struct ls_pebs_buffer *pebs, const struct ls_log *log)
{
    const char *model = pebs->capture->cpu_model;
    if (model)
        LS_TRY(ls_intel_core_named(model, &pebs->core));
    if (!model || pebs->core->sources == LS_SOURCES_NONE)
        ls_warn(log, "data sources are N/A, and stores are not recognised, %s",
                model ? "on this core" : "without --cpu-model");
    return nullptr;
}

struct ls_error *ls_pebs_buffer_open(const struct ls_capture *capture, const struct ls_log *log,
                                     struct ls_pebs_buffer **pebs)
{
    LS_NEED(*pebs = calloc(1, sizeof(**pebs)));
    (*pebs)->capture = capture;
    LS_TRY(find_core(*pebs, log));
    return cut_into_chunks(*pebs, log);
}

void ls_pebs_buffer_destroy(struct ls_pebs_buffer *pebs)
{
    if (pebs)
        ls_vector_free(&pebs->chunks);
    free(pebs);
}
