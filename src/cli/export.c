/* `linesight export`: the accesses, in a file for other tools. */
#include "output/export/export.h"
#include "cli/cli.h"

struct format {
    const char *name;
    const char *extension;
    ls_export_fn *write;
    bool is_binary;
    bool is_table; /* it has a row for each access */
};

static const struct format formats[] = {
    {"parquet", ".parquet", ls_export_parquet, .is_binary = true, .is_table = true},
    {"csv", ".csv", ls_export_csv, .is_table = true},
    {"jsonl", ".jsonl", ls_export_jsonl, .is_table = true},
    {"pprof", ".pb.gz", ls_export_pprof, .is_binary = true},
    {"folded", ".folded", ls_export_folded},
};

struct request {
    const char *path;
    const char *format;
    struct ls_export_options options;
};

static const struct ls_option options[] = {
    {"output", 'o', LS_OPTION_TEXT, offsetof(struct request, path), "FILE",
     "The file to write, or - for standard output"},
    {"format", 0, LS_OPTION_TEXT, offsetof(struct request, format), "FORMAT",
     "{parquet}, {csv}, {jsonl}, {pprof} or {folded} (default: by the file's extension)"},
    {"host", 0, LS_OPTION_TEXT, offsetof(struct request, options.host), "NAME",
     "What the host column says (default: the recorded machine's name)"},
    {"comms", 'c', LS_OPTION_LETTER},
    {"cpu", 'C', LS_OPTION_LETTER},
    {"symbols", 'S', LS_OPTION_LETTER},
    {},
};

static bool is_requested(const struct format *format, const struct request *request)
{
    if (request->format)
        return strcmp(request->format, format->name) == 0;
    size_t length = strlen(request->path);
    size_t tail = strlen(format->extension);
    return length >= tail && strcasecmp(request->path + length - tail, format->extension) == 0;
}

static struct ls_error *choose_format(const struct request *request, const struct format **format)
{
    if (!request->path)
        return ls_fail(LS_ERROR_USAGE, "name the file to write, as in -o accesses.parquet");
    LS_AUTO(ls_text_free) struct ls_text known = {};
    for (*format = formats; *format < formats + LS_COUNT(formats); ++*format) {
        if (is_requested(*format, request))
            return nullptr;
        ls_text_printf(&known, "%s%s", known.length ? ", " : "",
                       request->format ? (*format)->name : (*format)->extension);
    }
    if (request->format)
        return ls_fail(LS_ERROR_USAGE, "unknown format '%s': --format takes one of %s",
                       request->format, ls_text_string(&known));
    return ls_fail(LS_ERROR_USAGE,
                   "cannot tell the format of '%s': give --format, or end the name with one of %s",
                   request->path, ls_text_string(&known));
}

static struct ls_error *run(struct ls_cli *cli)
{
    struct request request = {};
    LS_TRY(ls_cli_parse(cli, options, &request));
    const struct format *format = formats;
    LS_TRY(choose_format(&request, &format));
    LS_AUTO(ls_output_file_free) struct ls_output_file file = {};
    LS_TRY(ls_cli_create(cli, request.path, &file));
    if (format->is_binary && isatty(file.sink.fd))
        return ls_fail(LS_ERROR_USAGE, "%s is not text: write it to a file or a pipe",
                       format->name);

    /* Tables are as `script` has them. */
    cli->session.small_chunks = cli->session.forget_exited = format->is_table;
    LS_AUTO(ls_session_cleanup) struct ls_session *session = nullptr;
    LS_TRY(ls_cli_open(cli, &session));
    if (!request.options.host)
        request.options.host = session->capture->machine.hostname;
    LS_TRY(format->write(session, &request.options, &file.sink));
    ls_source_warn_of_losses(session->source, &session->log);
    return ls_output_file_commit(&file);
}

const struct ls_command ls_export_command = {
    .name = "export",
    .summary = "Write the accesses to a file for other tools",
    .examples = "  linesight export -o accesses.parquet\n"
                "  linesight export -i other.data --comms postgres -o postgres.csv\n"
                "  linesight export -o latency.pb.gz && go tool pprof -top latency.pb.gz\n"
                "  linesight export --format jsonl -o - | jq .latency\n",
    .description = "Parquet, CSV and JSON Lines have a row for each access, with the names of its\n"
                   "code and data. pprof and folded stacks are for profile viewers.\n",
    .run = run,
};
