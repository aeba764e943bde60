/* `linesight html`: the findings and an overview, as one page to look at and send. */
#include "cli/cli.h"
#include "output/page/page.h"

#define DEFAULT_OUTPUT "report.html"

struct request {
    const char *output;
    bool no_source;
};

static const struct ls_option options[] = {
    {"output", 'o', LS_OPTION_TEXT, offsetof(struct request, output), "FILE",
     "The page, or - for standard output (default: " DEFAULT_OUTPUT ")"},
    {"no-source", 0, LS_OPTION_FLAG, offsetof(struct request, no_source), nullptr,
     "Leave the text of source lines out of the page"},
    {},
};

static struct ls_error *run(struct ls_cli *cli)
{
    struct request request = {};
    LS_TRY(ls_cli_parse(cli, options, &request));
    LS_TRY(ls_cli_take_capture(cli));
    LS_AUTO(ls_output_file_free) struct ls_output_file file = {};
    LS_TRY(ls_cli_create(cli, request.output ? request.output : DEFAULT_OUTPUT, &file));

    LS_AUTO(ls_session_cleanup) struct ls_session *session = nullptr;
    LS_TRY(ls_cli_open(cli, &session));
    LS_AUTO(ls_explanation_free) struct ls_explanation explanation = {};
    LS_AUTO(ls_overview_free) struct ls_overview overview = {};
    LS_TRY(ls_overview_take(session, &explanation, &overview));
    if (!request.no_source)
        LS_TRY(ls_overview_read_sources(&overview));
    ls_page_put(&(struct ls_page){&overview, .paths[LS_AFTER] = cli->session.path},
                &file.sink.text);
    LS_TRY(ls_output_file_commit(&file));
    ls_source_warn_of_losses(session->source, &session->log);
    return nullptr;
}

const struct ls_command ls_html_command = {
    .name = "html",
    .summary = "Write the findings and an overview as one self-contained web page",
    .examples = "  linesight html -i perf.data -o report.html\n"
                "  linesight html --no-source --binaries ./build\n",
    .description = "The page needs no network and no other file. It holds names from the capture,\n"
                   "and lines of your source unless you give --no-source.\n",
    .operands = "[FILE]",
    .run = run,
};
