/* `linesight report`: the samples of each event, grouped by sort keys. */
#include "cli/report_options.h"

#define MEMBER(name) offsetof(struct report_options, name)

struct report_options {
    bool mem_mode;
    bool by_sample;
};

static const struct ls_option options[] = {
    {"mem-mode", 0, LS_OPTION_FLAG, MEMBER(mem_mode), nullptr,
     "Only loads and stores, weighted by latency, as in `mem report`"},
    {"field-separator", 't', LS_OPTION_LETTER},
    {"no-branch-stack", 0, LS_OPTION_FLAG, MEMBER(by_sample)},
    {},
};

static struct ls_error *run(struct ls_cli *cli)
{
    struct report_options report = {};
    struct ls_report_request request;
    ls_report_request_init(&request, LS_REPORT_BY_PERIOD, cli);
    LS_TRY(ls_cli_parse(cli, options, &report));
    if (ls_cli_only_inspects(cli))
        return ls_cli_inspect(cli);

    if (report.mem_mode)
        request.report.mode = LS_REPORT_BY_LATENCY;
    else if (!cli->itrace_given)
        cli->session.itrace.groups = LS_GROUP_ALL;
    request.report.by_sample = report.by_sample;
    request.report.default_keys = report.mem_mode ? LS_DEFAULT_MEMORY_KEYS : "comm,dso,symbol";
    return ls_report_request_run(&request, cli);
}

const struct ls_command ls_report_command = {
    .name = "report",
    .summary = "Show where the samples of each event fell",
    .examples = "  linesight report -n -s dso,sym\n"
                "  linesight report --no-children -g folded\n"
                "  linesight report --itrace=fm -s sym,srcline\n",
    .description = "As `perf report`: a table for each event, with call graphs if chains were\n"
                   "recorded. On a terminal it opens a browser, in which ? lists the keys.\n",
    .run = run,
};
