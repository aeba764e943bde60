#include "capture/capture.h"

#include "capture/directory.h"
#include "capture/events.h"
#include "capture/features.h"
#include "capture/header.h"
#include "capture/index.h"
#include "capture/records.h"

#include <inttypes.h>

static bool has_parts(const struct ls_capture *capture)
{
    struct ls_cursor version = ls_feature(capture, LS_FEATURE_DIR_FORMAT);
    return ls_cursor_u64(&version) != 0;
}

/* One warning, for the first thing that went wrong. */
static void warn_of_shortfall(const struct ls_capture *capture, const struct ls_header *header,
                              const struct ls_shortfall *shortfall, const struct ls_log *log)
{
    const char *name = capture->input.name;
    if (header->unfinished)
        ls_warn(log, "%s was not finished, as when perf record is killed; using its whole records",
                name);
    else if (shortfall->ending == LS_WALK_DAMAGED && shortfall->in_compressed_data)
        ls_warn(log, "%s has damaged compressed data; using the records before it",
                shortfall->file);
    else if (shortfall->ending == LS_WALK_DAMAGED)
        ls_warn(log, "%s has a damaged record at offset %#" PRIx64 "; using the records before it",
                shortfall->file, shortfall->position);
    else if (header->cut_short)
        ls_warn(log, "%s is cut short; using its whole records", name);
    else if (shortfall->ending)
        ls_warn(log, "%s ends in bytes that are not a whole record; using the records before them",
                shortfall->file);
    else if (!capture->is_directory && has_parts(capture))
        ls_warn(log, "%s is one file of a --threads recording; give -i its directory", name);
}

static struct ls_error *read_capture(struct ls_capture *capture,
                                     const struct ls_capture_options *options)
{
    struct ls_extent file;
    const char *path;
    LS_TRY(ls_find_header_file(capture, &path));
    LS_TRY(ls_input_add_path(&capture->input, path, options->threads, &file));
    if (capture->raw)
        return ls_raw_describe(capture, file);
    struct ls_header header;
    LS_TRY(ls_header_read(capture, file, &header));
    struct ls_shortfall shortfall = {};
    LS_TRY(ls_index_records(capture, header.data, options->threads, &shortfall));
    if (capture->is_directory)
        LS_TRY(ls_directory_read(capture, options->threads, &shortfall));

    LS_TRY(ls_records_apply_metadata(capture));
    if (!capture->events.count)
        return ls_fail(LS_ERROR_INPUT, "%s describes no events", capture->input.name);
    LS_TRY(ls_events_describe(capture));
    LS_TRY(ls_features_read(capture));
    ls_records_order(capture);
    warn_of_shortfall(capture, &header, &shortfall, options->log);
    return nullptr;
}

struct ls_error *ls_capture_open(const struct ls_capture_options *options,
                                 struct ls_capture **capture)
{
    LS_AUTO(ls_capture_cleanup) struct ls_capture *opened = calloc(1, sizeof(*opened));
    LS_NEED(opened);
    opened->path = ls_arena_string(&opened->arena, options->path);
    LS_NEED(opened->path);
    opened->input.name = strcmp(opened->path, "-") ? opened->path : "standard input";
    opened->raw = options->raw;
    opened->cpu_model = options->cpu_model;
    LS_TRY(read_capture(opened, options));
    *capture = LS_STEAL(opened);
    return nullptr;
}

void ls_capture_destroy(struct ls_capture *capture)
{
    if (!capture)
        return;
    ls_vector_free(&capture->machine.cpus);
    ls_vector_free(&capture->machine.nodes);
    ls_vector_free(&capture->machine.memory);
    ls_vector_free(&capture->machine.memory_nodes);
    ls_vector_free(&capture->machine.caches);
    ls_vector_free(&capture->machine.pmus);
    ls_vector_free(&capture->machine.build_ids);
    ls_vector_free(&capture->events);
    ls_vector_free(&capture->stretches);
    ls_vector_free(&capture->chunks);
    ls_vector_free(&capture->aux_buffers);
    ls_vector_free(&capture->records);
    ls_hash_free(&capture->event_of_id);
    ls_input_close(&capture->input);
    ls_arena_free(&capture->arena);
    free(capture);
}
