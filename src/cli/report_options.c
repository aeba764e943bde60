#include "cli/report_options.h"

#include "analysis/report/field.h"
#include "analysis/report/key.h"
#include "base/time_units.h"
#include "cli/call_graph_option.h"
#include "output/browser/browser.h"

#include <ctype.h>
#include <errno.h>

#define MEMBER(name) offsetof(struct ls_report_request, name)

static struct ls_error *parse_percent_limit(void *target, const char *value)
{
    struct ls_report_options *options = target;
    char *end;
    float limit = strtof(value, &end);
    if (end == value || (*end && strcmp(end, "%") != 0) || !(limit >= 0))
        return ls_fail(LS_ERROR_USAGE, "--percent-limit takes a percentage, not '%s'", value);
    options->percent_limit = limit;
    options->calls.threshold = limit;
    return nullptr;
}

static struct ls_error *parse_percentage(void *relative, const char *value)
{
    *(bool *)relative = strcmp(value, "relative") == 0;
    if (!*(bool *)relative && strcmp(value, "absolute") != 0)
        return ls_fail(LS_ERROR_USAGE, "--percentage takes relative or absolute, not '%s'", value);
    return nullptr;
}

static struct ls_error *parse_time_quantum(void *quantum, const char *value)
{
    static const struct {
        const char *name;
        uint64_t nanoseconds;
    } units[] = {
        {"", 1}, {"ns", 1}, {"us", LS_MICROSECOND}, {"ms", LS_MILLISECOND}, {"s", LS_SECOND}};
    char *end;
    errno = 0;
    uint64_t count = strtoull(value, &end, 10);
    bool valid = isdigit((unsigned char)*value) && count && !errno;
    for (size_t i = 0; valid && i < LS_COUNT(units); i++)
        if (strcmp(end + strspn(end, " "), units[i].name) == 0 &&
            !ckd_mul((uint64_t *)quantum, count, units[i].nanoseconds))
            return nullptr;
    return ls_fail(LS_ERROR_USAGE, "--time-quantum takes a time such as 10ms, not '%s'", value);
}

static struct ls_error *force_group(void *grouping, const char *)
{
    *(enum ls_report_grouping *)grouping = LS_GROUP_FORCED;
    return nullptr;
}

static struct ls_error *split_groups(void *grouping, const char *)
{
    *(enum ls_report_grouping *)grouping = LS_GROUP_NONE;
    return nullptr;
}

static struct ls_error *parse_separator(void *separator, const char *value)
{
    if (!*value || strcmp(value, ".") == 0)
        return ls_fail(LS_ERROR_USAGE, "--field-separator cannot be empty or '.'");
    *(const char **)separator = value;
    return nullptr;
}

/* A field and a key may have one name. */
static void put_name(struct ls_text *help, const char *name)
{
    size_t start = help->length;
    ls_text_printf(help, " {%s}", name);
    if (!help->failed && memmem(help->bytes, start, help->bytes + start, help->length - start))
        help->length = start;
}

static void put_names(struct ls_text *help, bool with_fields, bool for_memory)
{
    for (const struct ls_field *field = ls_fields; with_fields && field->name; field++)
        if ((field->kind == LS_FIELD_BREAKDOWN) == for_memory)
            put_name(help, field->name);
    for (const struct ls_key *const *list = ls_key_lists; *list; list++)
        for (const struct ls_key *key = *list; key->name; key++)
            if ((*list == ls_memory_keys) == for_memory)
                put_name(help, key->name);
}

static void put_choices(struct ls_text *help, bool with_fields)
{
    put_names(help, with_fields, false);
    ls_text_put(help, "; for memory, also");
    put_names(help, with_fields, true);
}

static void put_keys(struct ls_text *help)
{
    put_choices(help, false);
}

static void put_fields(struct ls_text *help)
{
    put_choices(help, true);
}

static const struct ls_option options[] = {
    {"sort", 's', LS_OPTION_TEXT, MEMBER(report.keys), "KEYS",
     "What makes a row, or +KEYS to add to the default: {tid}", .put_values = put_keys},
    {"fields", 'F', LS_OPTION_TEXT, MEMBER(report.fields), "FIELDS",
     "The columns, or +FIELDS to add some:", .put_values = put_fields},
    {"hierarchy", 'H', LS_OPTION_FLAG, MEMBER(report.hierarchy), nullptr,
     "Nest the rows, a level for each key"},
    {"percent-limit", 0, LS_OPTION_PARSED, MEMBER(report), "PERCENT",
     "Leave out the rows below this share", parse_percent_limit},
    {"percentage", 0, LS_OPTION_PARSED, MEMBER(report.relative), "BASE",
     "{absolute} (the default), or {relative} to what the filters leave", parse_percentage},
    {"hide-unresolved", 'U', LS_OPTION_FLAG, MEMBER(report.hide_unresolved), nullptr,
     "Only code that has a name"},
    {"show-nr-samples", 'n', LS_OPTION_FLAG, MEMBER(report.show_samples), nullptr,
     "Show each row's number of samples"},
    {"show-total-period", 0, LS_OPTION_FLAG, MEMBER(report.show_period), nullptr,
     "Show each row's total"},
    {"show-cpu-utilization", 0, LS_OPTION_FLAG, MEMBER(report.show_modes), nullptr,
     "Show the kernel's and the user's share of each row"},
    {"call-graph", 'g', LS_OPTION_PARSED_OPTIONAL, MEMBER(report.calls), "STYLE",
     LS_CALL_GRAPH_HELP " (default: " LS_CALL_GRAPH_DEFAULT ")", ls_option_call_graph},
    {"children", 0, LS_OPTION_FLAG, MEMBER(children), nullptr,
     "Count samples towards their callers too, except by latency, and put callers first in call "
     "graphs (the default; --no-children does neither)"},
    {"inverted", 'G', LS_OPTION_FLAG, MEMBER(inverted), nullptr,
     "Put callers first in call graphs"},
    {"max-stack", 0, LS_OPTION_NUMBER, MEMBER(max_stack), "N",
     "Use at most N frames of a call chain (default: 127)"},
    {"inline", 0, LS_OPTION_FLAG, MEMBER(report.calls.inlines), nullptr,
     "Show inlined functions in call graphs (the default; --no-inline hides them)"},
    {"group", 0, LS_OPTION_PARSED, MEMBER(report.grouping), nullptr,
     "Put all events in one table, if none were recorded as a group", force_group},
    {"no-group", 0, LS_OPTION_PARSED, MEMBER(report.grouping), nullptr,
     "Give each event of a group its own table", split_groups},
    {"time-quantum", 0, LS_OPTION_PARSED, MEMBER(report.time_quantum), "TIME",
     "The step of the time key (default: 100ms)", parse_time_quantum},
    {"ns", 0, LS_OPTION_FLAG, MEMBER(report.nanoseconds), nullptr, "Print times to the nanosecond"},
    {"field-separator", 0, LS_OPTION_PARSED, MEMBER(format.separator), "TEXT",
     "Put this between columns", parse_separator},
    {"column-widths", 'w', LS_OPTION_TEXT, MEMBER(report.widths), "LIST",
     "The widths of the columns, from the left; 0 leaves one as it is"},
    {"quiet", 'q', LS_OPTION_FLAG, MEMBER(format.quiet), nullptr, "Print no headings or warnings"},
    {"comms", 'c', LS_OPTION_LETTER},
    {"cpu", 'C', LS_OPTION_LETTER},
    {"dsos", 'd', LS_OPTION_LETTER},
    {"symbols", 'S', LS_OPTION_LETTER},
    LS_STDIO_OPTION(MEMBER(interface)),
    LS_TUI_OPTION(MEMBER(interface)),
    {"asm-raw", 0, LS_OPTION_IGNORED},
    {"disassembler-style", 'M', LS_OPTION_IGNORED, 0, "STYLE"},
    {"disable-order", 0, LS_OPTION_IGNORED},
    {"raw-trace", 0, LS_OPTION_IGNORED},
    {"source", 0, LS_OPTION_IGNORED},
    {"addr2line", 0, LS_OPTION_IGNORED, 0, "VALUE"},
    {"addr2line-style", 0, LS_OPTION_IGNORED, 0, "VALUE"},
    {"objdump", 0, LS_OPTION_IGNORED, 0, "VALUE"},
    {"percent-type", 0, LS_OPTION_IGNORED, 0, "VALUE"},
    {"prefix", 0, LS_OPTION_IGNORED, 0, "VALUE"},
    {"prefix-strip", 0, LS_OPTION_IGNORED, 0, "VALUE"},
    {"pretty", 0, LS_OPTION_IGNORED, 0, "VALUE"},
    {"samples", 0, LS_OPTION_IGNORED, 0, "VALUE"},
    {"branch-stack", 'b', LS_OPTION_REFUSED},
    {"modules", 'm', LS_OPTION_REFUSED},
    {"branch-history", 0, LS_OPTION_REFUSED},
    {"demangle-kernel", 0, LS_OPTION_REFUSED},
    {"exclude-other", 0, LS_OPTION_REFUSED},
    {"full-source-path", 0, LS_OPTION_REFUSED},
    {"group-sort-idx", 0, LS_OPTION_REFUSED},
    {"gtk", 0, LS_OPTION_REFUSED},
    {"ignore-callees", 0, LS_OPTION_REFUSED},
    {"ignore-vmlinux", 0, LS_OPTION_REFUSED},
    {"latency", 0, LS_OPTION_REFUSED},
    {"mmaps", 0, LS_OPTION_REFUSED},
    {"parallelism", 0, LS_OPTION_REFUSED},
    {"parent", 0, LS_OPTION_REFUSED},
    {"show-on-off-events", 0, LS_OPTION_REFUSED},
    {"show-ref-call-graph", 0, LS_OPTION_REFUSED},
    {"skip-empty", 0, LS_OPTION_REFUSED},
    {"socket-filter", 0, LS_OPTION_REFUSED},
    {"stitch-lbr", 0, LS_OPTION_REFUSED},
    {"switch-off", 0, LS_OPTION_REFUSED},
    {"switch-on", 0, LS_OPTION_REFUSED},
    {"symbol-filter", 0, LS_OPTION_REFUSED},
    {"tasks", 0, LS_OPTION_REFUSED},
    {"total-cycles", 0, LS_OPTION_REFUSED},
    {"unwind-style", 0, LS_OPTION_REFUSED},
    {},
};

void ls_report_request_init(struct ls_report_request *request, enum ls_report_mode mode,
                            struct ls_cli *cli)
{
    *request = (struct ls_report_request){
        .report = {.mode = mode,
                   .calls = ls_call_options_default(),
                   .time_quantum = UINT64_C(100) * LS_MILLISECOND},
        .max_stack = LS_DEFAULT_MAX_STACK,
        .children = true,
    };
    cli->inspection.offered = true;
    cli->format.offered = true;
    cli->family = (struct ls_option_group){"Report:", options, request};
}

struct ls_error *ls_report_request_run(struct ls_report_request *request, struct ls_cli *cli)
{
    struct ls_report_options *wanted = &request->report;
    cli->session.as_sampled = wanted->mode == LS_REPORT_BY_PERIOD;
    wanted->filter = cli->session.filter;
    wanted->children = request->children;
    wanted->traces_have_children = !cli->itrace_given;
    wanted->separated = request->format.separator;
    wanted->calls.max_stack = request->max_stack;
    wanted->calls.hide_unresolved = wanted->hide_unresolved;
    ls_call_options_for_report(&wanted->calls, request->children, request->inverted);
    request->format.after_header = cli->inspection.header;
    LS_TRY(ls_interface_settle(cli, request->format.separator || request->format.quiet,
                               &request->interface));
    if (request->format.quiet) {
        cli->session.log.write = nullptr;
        cli->inspection.header = false;
    }

    LS_AUTO(ls_session_cleanup) struct ls_session *session = nullptr;
    LS_TRY(ls_cli_open(cli, &session));
    if (ls_event_weighs_time(session->source, 0))
        wanted->default_keys = LS_TIMER_KEYS;
    LS_AUTO(ls_report_cleanup) struct ls_report *report = nullptr;
    LS_TRY(ls_report_build(session, wanted, &report));
    ls_source_warn_of_losses(session->source, &session->log);
    if (report->why_empty)
        ls_warn(&session->log, "%s: nothing to report: %s", session->capture->path,
                report->why_empty);
    if (request->interface == LS_INTERFACE_BROWSER && report->tables.count) {
        LS_AUTO(ls_console_release) struct ls_console *console = &cli->console;
        ls_console_hold(console);
        return ls_browse_report(session, report);
    }
    if (cli->format.chosen != LS_FORMAT_TEXT)
        return ls_report_write_data(report, session->threads, ls_format_syntax(&cli->format),
                                    ls_cli_output(cli));
    request->format.threads = session->threads;
    return ls_report_write(report, &request->format, ls_cli_output(cli));
}
