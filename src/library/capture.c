/* Opens and closes a capture. */
#include "library/library.h"

#include "base/pool.h"

static void warn(void *context, const char *message)
{
    const struct linesight_options *options = context;
    LS_AUTO(ls_text_free) struct ls_text text = {};
    ls_text_printable(&text, message, strlen(message));
    const char *line = ls_text_string(&text);
    options->warn(options->warn_context, text.failed ? ls_no_memory()->message : line);
}

/* These two give false when memory runs out. */
static bool copy_path(struct ls_arena *arena, const char *path, const char **copy)
{
    return !path || (*copy = ls_arena_string(arena, path));
}

static bool copy_name(struct ls_arena *arena, const char *name, const char **copy)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    ls_text_printable(&text, name, strlen(name));
    return (*copy = ls_arena_string(arena, ls_text_string(&text))) && !text.failed;
}

static struct ls_error *copy_paths(struct ls_arena *arena, const struct linesight_options *options,
                                   struct ls_symbol_options *symbols)
{
    LS_NEED(copy_path(arena, options->symfs, &symbols->symfs) &&
            copy_path(arena, options->buildid_dir, &symbols->build_id_cache) &&
            copy_path(arena, options->vmlinux, &symbols->vmlinux) &&
            copy_path(arena, options->kallsyms, &symbols->kallsyms));
    while (options->binaries && options->binaries[symbols->binaries_count])
        symbols->binaries_count++;
    const char **folders = ls_arena_array(arena, symbols->binaries_count, sizeof(*folders));
    LS_NEED(symbols->binaries = folders);
    for (size_t i = 0; i < symbols->binaries_count; i++)
        LS_NEED(copy_path(arena, options->binaries[i], &folders[i]));
    return nullptr;
}

static struct ls_error *open_session(struct linesight_capture *capture, const char *path)
{
    struct linesight_options *options = &capture->options;
    if (options->threads > LS_MAX_THREADS)
        return ls_fail(LS_ERROR_USAGE, "%zu threads are more than the limit of %d",
                       options->threads, LS_MAX_THREADS);
    /* The rows are those of `export`. */
    struct ls_session_options session = {
        .path = path,
        .threads = (unsigned)LS_MAX(options->threads, 1),
        .itrace = {.groups = LS_GROUP_MEMORY, .period = 1},
        .forget_exited = true,
        .log = {options->warn ? warn : nullptr, options},
    };
    LS_TRY(copy_paths(&capture->arena, options, &session.symbols));
    return ls_session_open(&session, &capture->session);
}

static struct ls_error *describe(struct linesight_capture *capture)
{
    const struct ls_capture *file = capture->session->capture;
    const struct ls_machine *machine = &file->machine;
    struct ls_arena *arena = &capture->arena;
    const char **events = ls_arena_array(arena, file->events.count, sizeof(*events));
    LS_NEED(events);
    for (size_t i = 0; i < file->events.count; i++)
        LS_NEED(copy_name(arena, file->events.items[i].name, &events[i]));
    capture->info = (struct linesight_info){
        .size = sizeof(capture->info),
        .line_size = machine->line_size,
        .event_count = file->events.count,
        .event_names = events,
    };
    LS_NEED(!*machine->hostname || copy_name(arena, machine->hostname, &capture->info.host));
    LS_NEED(!*machine->arch || copy_name(arena, machine->arch, &capture->info.arch));
    return nullptr;
}

static struct ls_error *add_readers(struct linesight_capture *capture)
{
    struct ls_session *session = capture->session;
    capture->readers = ls_arena_array(&capture->arena, session->threads, sizeof(*capture->readers));
    LS_NEED(capture->readers);
    for (unsigned i = 0; i < session->threads; i++) {
        capture->readers[i].capture = capture;
        ls_facets_init(&capture->readers[i].facets, session, nullptr, i);
        capture->readers[i].facets.is_printable = true;
    }
    return nullptr;
}

static void close_at(struct linesight_capture **capture)
{
    linesight_close(*capture);
}

static struct ls_error *open_capture(const char *path, const struct linesight_options *options,
                                     struct linesight_capture **capture)
{
    LS_NEED_ARGUMENT(capture);
    *capture = nullptr;
    LS_NEED_ARGUMENT(path);
    LS_AUTO(close_at) struct linesight_capture *opened = calloc(1, sizeof(*opened));
    LS_NEED(opened);
    LS_TRY(ls_take_options(options, &opened->options, sizeof(opened->options)));
    LS_TRY(open_session(opened, path));
    LS_TRY(describe(opened));
    LS_TRY(add_readers(opened));
    *capture = LS_STEAL(opened);
    return nullptr;
}

struct linesight_error *linesight_open(const char *path, const struct linesight_options *options,
                                       struct linesight_capture **capture)
{
    return ls_publish_error(open_capture(path, options, capture));
}

void linesight_close(struct linesight_capture *capture)
{
    if (!capture)
        return;
    struct ls_session *session = capture->session;
    for (unsigned i = 0; capture->readers && i < session->threads; i++) {
        struct linesight_reader *reader = &capture->readers[i];
        ls_reader_destroy(reader->decoder);
        free(reader->derived);
        ls_facets_free(&reader->facets);
        ls_twins_free(&reader->twins);
    }
    if (session)
        ls_source_warn_of_losses(session->source, &session->log);
    ls_session_destroy(session);
    ls_arena_free(&capture->arena);
    free(capture);
}

const struct linesight_info *linesight_capture_info(const struct linesight_capture *capture)
{
    return capture ? &capture->info : nullptr;
}
