/* `linesight c2c report`: the cache lines that cores contend for. */
#include "cli/call_graph_option.h"
#include "cli/interface.h"
#include "output/browser/browser.h"
#include "output/c2c_text.h"

enum {
    LEAST_LINE_SIZE = 8,
};

struct request {
    struct ls_c2c_options c2c;
    bool full_symbols;
    enum ls_interface interface;
};

#define MEMBER(name) offsetof(struct request, name)

static struct ls_error *parse_display(void *display, const char *value)
{
    return ls_c2c_parse_display(value, display);
}

static struct ls_error *parse_coalesce(void *coalesce, const char *value)
{
    unsigned keys;
    *(const char **)coalesce = value;
    return ls_c2c_parse_keys(value, &keys);
}

static struct ls_error *parse_line_size(void *member, const char *value)
{
    unsigned *size = member;
    LS_TRY(ls_option_number("line-size", value, LEAST_LINE_SIZE, LS_C2C_MAX_LINE_SIZE, size));
    if (*size & (*size - 1))
        return ls_fail(LS_ERROR_USAGE, "--line-size must be a power of two, not %u", *size);
    return nullptr;
}

static struct ls_error *parse_no_call_graph(void *calls, const char *)
{
    return ls_call_options_parse(calls, "none");
}

static const struct ls_option options[] = {
    {"display", 'd', LS_OPTION_PARSED, MEMBER(c2c.display), "KIND",
     "What counts as contention: {tot}, {lcl} or {rmt} HITMs, or {peer} (default: peer on Arm, "
     "else tot)",
     parse_display},
    {"coalesce", 'c', LS_OPTION_PARSED, MEMBER(c2c.coalesce), "KEYS",
     "What splits an offset into rows: {pid}, {tid}, {iaddr}, {dso} (default: iaddr)",
     parse_coalesce},
    {"node-info", 'N', LS_OPTION_COUNTER, MEMBER(c2c.node_detail), nullptr,
     "Show each node's share of a row; twice, its CPUs"},
    {"call-graph", 'g', LS_OPTION_PARSED_OPTIONAL, MEMBER(c2c.calls), "STYLE",
     LS_CALL_GRAPH_HELP " (with no value: " LS_CALL_GRAPH_DEFAULT ")", ls_option_call_graph},
    {"no-call-graph", 0, LS_OPTION_PARSED, MEMBER(c2c.calls), nullptr, nullptr,
     parse_no_call_graph},
    {"stats", 0, LS_OPTION_FLAG, MEMBER(c2c.totals_only), nullptr, "Print only the totals"},
    {"show-all", 0, LS_OPTION_FLAG, MEMBER(c2c.show_all), nullptr,
     "List every line, not only those with 0.1% of the contention"},
    {"double-cl", 0, LS_OPTION_FLAG, MEMBER(c2c.double_lines), nullptr,
     "Treat each aligned pair of lines as one"},
    {"line-size", 0, LS_OPTION_PARSED, MEMBER(c2c.line_size), "BYTES",
     "The size of a cache line (default: the capture's, else 64)", parse_line_size},
    {"full-symbols", 0, LS_OPTION_FLAG, MEMBER(full_symbols), nullptr, "Do not cut long names"},
    {"no-source", 0, LS_OPTION_FLAG, MEMBER(c2c.no_source), nullptr,
     "Leave out source lines and the names of data"},
    LS_STDIO_OPTION(MEMBER(interface)),
    LS_TUI_OPTION(MEMBER(interface)),
    {"disassembler-style", 'M', LS_OPTION_IGNORED, 0, "STYLE"},
    {"objdump", 0, LS_OPTION_IGNORED, 0, "PATH"},
    {"stitch-lbr", 0, LS_OPTION_REFUSED},
    {},
};

static struct ls_error *present(struct ls_cli *cli, const struct request *request,
                                const struct ls_c2c *c2c)
{
    if (request->interface == LS_INTERFACE_BROWSER && c2c->lines.count) {
        LS_AUTO(ls_console_release) struct ls_console *console = &cli->console;
        ls_console_hold(console);
        return ls_browse_c2c(c2c, request->full_symbols);
    }
    struct ls_sink *output = ls_cli_output(cli);
    if (cli->format.chosen == LS_FORMAT_TEXT)
        LS_TRY(ls_c2c_write_text(c2c, request->full_symbols, output));
    else
        LS_TRY(ls_c2c_write_data(c2c, ls_format_syntax(&cli->format), output));
    return ls_sink_flush(output);
}

static struct ls_error *run(struct ls_cli *cli)
{
    struct request request = {.c2c.calls = ls_call_options_default()};
    cli->session.forget_exited = true;
    cli->format.offered = true;
    LS_TRY(ls_cli_parse(cli, options, &request));
    ls_call_options_for_c2c(&request.c2c.calls);
    request.c2c.names_data = !request.c2c.no_source && !request.c2c.totals_only;
    LS_TRY(ls_interface_settle(cli, request.c2c.totals_only, &request.interface));
    request.c2c.any_node_detail = request.interface == LS_INTERFACE_BROWSER;

    LS_AUTO(ls_session_cleanup) struct ls_session *session = nullptr;
    LS_TRY(ls_cli_open(cli, &session));
    LS_AUTO(ls_c2c_cleanup) struct ls_c2c *c2c = nullptr;
    LS_TRY(ls_c2c_analyse(session, &request.c2c, &c2c));
    LS_TRY(present(cli, &request, c2c));

    ls_source_warn_of_losses(session->source, &session->log);
    LS_AUTO(ls_text_free) struct ls_text reason = {};
    ls_c2c_explain_absence(c2c, &reason);
    if (reason.length)
        ls_warn(&session->log, "%s", ls_text_string(&reason));
    return nullptr;
}

const struct ls_command ls_c2c_report_command = {
    .name = "c2c",
    .subcommand = "report",
    .summary = "Show the cache lines that cores contend for, and the code that touches them",
    .examples = "  linesight c2c report -i perf.data\n"
                "  linesight c2c report -c tid,iaddr -NN -g none\n"
                "  linesight c2c report -d rmt --double-cl --comms postgres\n",
    .description = "As `perf c2c report`, for a capture from hardware. On a terminal it opens a\n"
                   "browser, in which ? lists the keys.\n",
    .run = run,
};
