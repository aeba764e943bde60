/* `linesight script`: every sample as a line of text, in time order. */
#include "output/script.h"
#include "analysis/frames.h"
#include "cli/cli.h"
#include "output/export/export.h"

#define MEMBER(name) offsetof(struct ls_script_options, name)
#define X(NAME, name, needs, excused) " {" name "}"
#define FIELD_NAMES LS_SCRIPT_FIELDS(X)

static struct ls_error *parse_fields(void *request, const char *value)
{
    return ls_script_request_parse(request, value);
}

static const struct ls_option options[] = {
    {"fields", 'F', LS_OPTION_PARSED, MEMBER(fields), "LIST",
     "What to print, or +FIELD and -FIELD to change the defaults:" FIELD_NAMES, parse_fields},
    {"ns", 0, LS_OPTION_FLAG, MEMBER(nanoseconds), nullptr, "Print times to the nanosecond"},
    {"hide-call-graph", 'G', LS_OPTION_FLAG, MEMBER(hide_call_chains), nullptr,
     "Leave out call chains"},
    {"max-stack", 0, LS_OPTION_NUMBER, MEMBER(max_stack), "N",
     "Print at most N frames of a call chain (default: 127)"},
    {"inline", 0, LS_OPTION_FLAG, MEMBER(inlines), nullptr,
     "Show inlined functions in call chains (the default; --no-inline hides them)"},
    {"comms", 'c', LS_OPTION_LETTER},
    {"cpu", 'C', LS_OPTION_LETTER},
    {"symbols", 'S', LS_OPTION_LETTER},
    {"addr2line", 0, LS_OPTION_IGNORED, 0, "PATH"},
    {"all-cpus", 'a', LS_OPTION_IGNORED},
    {"max-blocks", 0, LS_OPTION_IGNORED, 0, "N"},
    {"addr-range", 0, LS_OPTION_REFUSED},
    {"call-ret-trace", 0, LS_OPTION_REFUSED},
    {"call-trace", 0, LS_OPTION_REFUSED},
    {"debug-mode", 'd', LS_OPTION_REFUSED},
    {"deltatime", 0, LS_OPTION_REFUSED},
    {"demangle-kernel", 0, LS_OPTION_REFUSED},
    {"dlarg", 0, LS_OPTION_REFUSED},
    {"dlfilter", 0, LS_OPTION_REFUSED},
    {"dump-unsorted-raw-trace", 0, LS_OPTION_REFUSED, .help = "use -D"},
    {"full-source-path", 0, LS_OPTION_REFUSED},
    {"gen-script", 'g', LS_OPTION_REFUSED},
    {"graph-function", 0, LS_OPTION_REFUSED},
    {"guest-code", 0, LS_OPTION_REFUSED},
    {"guestkallsyms", 0, LS_OPTION_REFUSED},
    {"guestmodules", 0, LS_OPTION_REFUSED},
    {"guestmount", 0, LS_OPTION_REFUSED},
    {"guestvmlinux", 0, LS_OPTION_REFUSED},
    {"insn-trace", 0, LS_OPTION_REFUSED},
    {"Latency", 'L', LS_OPTION_REFUSED},
    {"list-dlfilters", 0, LS_OPTION_REFUSED},
    {"list", 'l', LS_OPTION_REFUSED},
    {"merge-callchains", 0, LS_OPTION_REFUSED},
    {"per-event-dump", 0, LS_OPTION_REFUSED},
    {"reltime", 0, LS_OPTION_REFUSED},
    {"script", 's', LS_OPTION_REFUSED},
    {"show-bpf-events", 0, LS_OPTION_REFUSED},
    {"show-cgroup-events", 0, LS_OPTION_REFUSED},
    {"show-kernel-path", 0, LS_OPTION_REFUSED},
    {"show-lost-events", 0, LS_OPTION_REFUSED},
    {"show-mmap-events", 0, LS_OPTION_REFUSED},
    {"show-namespace-events", 0, LS_OPTION_REFUSED},
    {"show-on-off-events", 0, LS_OPTION_REFUSED},
    {"show-round-events", 0, LS_OPTION_REFUSED},
    {"show-switch-events", 0, LS_OPTION_REFUSED},
    {"show-task-events", 0, LS_OPTION_REFUSED},
    {"show-text-poke-events", 0, LS_OPTION_REFUSED},
    {"stitch-lbr", 0, LS_OPTION_REFUSED},
    {"stop-bt", 0, LS_OPTION_REFUSED},
    {"switch-off", 0, LS_OPTION_REFUSED},
    {"switch-on", 0, LS_OPTION_REFUSED},
    {"unwind-style", 0, LS_OPTION_REFUSED},
    {"xed", 0, LS_OPTION_REFUSED},
    {},
};

/* A row for each access, as `export` writes them. */
static struct ls_error *write_rows(struct ls_cli *cli, bool fields_given)
{
    if (!cli->itrace_given)
        cli->session.itrace.groups = LS_GROUP_MEMORY;
    LS_AUTO(ls_session_cleanup) struct ls_session *session = nullptr;
    LS_TRY(ls_cli_open(cli, &session));
    if (fields_given)
        ls_warn(&session->log, "-F applies only to text: JSON and CSV have every column");
    ls_export_fn *write = cli->format.chosen == LS_FORMAT_CSV ? ls_export_csv : ls_export_jsonl;
    LS_TRY(write(session, &(struct ls_export_options){session->capture->machine.hostname},
                 ls_cli_output(cli)));
    ls_source_warn_of_losses(session->source, &session->log);
    return nullptr;
}

static struct ls_error *run(struct ls_cli *cli)
{
    struct ls_script_options script = {.inlines = true, .max_stack = LS_DEFAULT_MAX_STACK};
    cli->session.itrace.groups = LS_GROUP_ALL;
    cli->session.small_chunks = true;
    cli->session.forget_exited = true;
    cli->inspection.offered = true;
    cli->format.offered = true;
    LS_TRY(ls_cli_parse(cli, options, &script));
    if (ls_cli_only_inspects(cli))
        return ls_cli_inspect(cli);
    if (cli->format.chosen != LS_FORMAT_TEXT)
        return write_rows(cli, script.fields.given);

    cli->session.as_sampled = !ls_script_request_names_accesses(&script.fields);
    LS_AUTO(ls_session_cleanup) struct ls_session *session = nullptr;
    LS_TRY(ls_cli_open(cli, &session));
    LS_TRY(ls_script_write(session, &script, ls_cli_output(cli)));
    ls_source_warn_of_losses(session->source, &session->log);
    return nullptr;
}

const struct ls_command ls_script_command = {
    .name = "script",
    .summary = "Print every sample, in time order",
    .examples = "  linesight script -i perf.data\n"
                "  linesight script --itrace=M -F comm,tid,time,addr,data_src,weight,ip,sym\n"
                "  linesight script -G -F +pid --comms postgres --time 10%-20%\n",
    .description = "As `perf script`. With --format json or csv it prints a row for each access,\n"
                   "as `export` does.\n",
    .run = run,
};
