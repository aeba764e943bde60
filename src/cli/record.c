/* `linesight record`, `c2c record` and `mem record`: three sets of options for one recorder. */
#include "record/record.h"
#include "base/ranges.h"
#include "cli/cli.h"
#include "cli/perf_record_options.h"

#include <limits.h>

#define DEFAULT_OUTPUT LS_DEFAULT_INPUT
#define MEMBER(name) offsetof(struct record_options, name)
#define REQUEST(name) MEMBER(request.name)
#define UNQUOTED "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%"

struct record_options {
    struct ls_record_request request;
    struct ls_passed_options passed;
    bool list_events;
    bool dry_run;
    bool help;
};

static void free_options(struct record_options *options)
{
    ls_vector_free(&options->passed.words);
    ls_arena_free(&options->passed.arena);
}

static struct ls_error *parse_tasks(void *tasks, const char *value)
{
    const char *rest = value;
    bool valid = *value;
    for (struct ls_range task; valid && *rest;)
        valid = ls_range_next(&rest, &task) && task.first == task.last && task.first &&
                task.first <= INT_MAX;
    if (!valid)
        return ls_fail(LS_ERROR_USAGE, "--pid and --tid take ids such as 12,34, not '%s'", value);
    *(const char **)tasks = value;
    return nullptr;
}

static struct ls_error *parse_duration(void *member, const char *value)
{
    char *end;
    double seconds = strtod(value, &end);
    double unit = *end == 'h' ? 3600 : *end == 'm' ? 60 : 1;
    if (strcmp(end, "ms") == 0)
        unit = 0.001;
    else if (*end && (end[1] || !strchr("smh", *end)))
        unit = 0;
    seconds *= unit;
    if (!(seconds >= 0.001 && seconds <= INT_MAX))
        return ls_fail(LS_ERROR_USAGE, "--duration takes a time such as 10, 0.5 or 2m, not '%s'",
                       value);
    *(double *)member = seconds;
    return nullptr;
}

static struct ls_error *parse_frequency(void *frequency, const char *value)
{
    *(const char **)frequency = value;
    return strcmp(value, "max") ? ls_option_number("freq", value, 1, INT_MAX, &(unsigned){})
                                : nullptr;
}

static struct ls_error *parse_period(void *period, const char *value)
{
    return ls_option_number("count", value, 1, UINT_MAX, period);
}

static struct ls_error *parse_source(void *source, const char *value)
{
    return ls_record_source_named(value, source);
}

static struct ls_error *parse_weight(void *weight, const char *value)
{
    bool aborts = strcmp(value, "abort") == 0;
    if (!aborts && strcmp(value, "latency") != 0)
        return ls_fail(LS_ERROR_USAGE, "--weight takes latency or abort, not '%s'", value);
    *(enum ls_record_weight *)weight = aborts ? LS_WEIGH_ABORTS : LS_WEIGH_LATENCY;
    return nullptr;
}

static struct ls_error *parse_latency(void *target, const char *value)
{
    struct ls_record_request *request = target;
    request->has_min_latency = true;
    return ls_option_number("ldlat", value, 0, UINT_MAX, &request->min_latency);
}

static struct ls_error *parse_event(void *target, const char *value)
{
    struct record_options *options = target;
    options->list_events |= strcmp(value, "list") == 0;
    return options->list_events ? nullptr : ls_record_select(value, &options->request);
}

static struct ls_error *parse_type(void *target, const char *value)
{
    struct ls_record_request *request = target;
    return ls_option_access_types(value, &request->loads, &request->stores);
}

/* Those of perf record's options that the plan depends on. */
static const struct ls_option planned_options[] = {
    {"output", 'o', LS_OPTION_TEXT, REQUEST(output), "FILE",
     "Write to FILE (default: " DEFAULT_OUTPUT "); an earlier one is kept as FILE.old"},
    {"pid", 'p', LS_OPTION_PARSED, REQUEST(pids), "LIST", "Record these processes", parse_tasks},
    {"tid", 't', LS_OPTION_PARSED, REQUEST(tids), "LIST", "Record these threads", parse_tasks},
    {"uid", 'u', LS_OPTION_TEXT, REQUEST(user), "USER"},
    {"all-cpus", 'a', LS_OPTION_FLAG, REQUEST(all_cpus), nullptr, "Record the whole machine"},
    {"cpu", 'C', LS_OPTION_TEXT, REQUEST(cpus), "LIST", "Record these CPUs"},
    {"freq", 'F', LS_OPTION_PARSED, REQUEST(frequency), "HZ",
     "Take this many samples a second on each busy CPU", parse_frequency},
    {"count", 'c', LS_OPTION_PARSED, REQUEST(period), "N",
     "Sample every Nth event, or with the timer every N nanoseconds", parse_period},
    {"stacks", 'g', LS_OPTION_FLAG, REQUEST(call_chains), nullptr,
     "Call chains, by frame pointers"},
    {"all-user", 0, LS_OPTION_FLAG, REQUEST(user_only), nullptr, "Only user code"},
    {"all-kernel", 0, LS_OPTION_FLAG, REQUEST(kernel_only), nullptr, "Only kernel code"},
    {"phys-data", 0, LS_OPTION_FLAG, REQUEST(physical), nullptr,
     "Physical addresses too, where they are permitted"},
    {"sample-weight", 'W', LS_OPTION_IGNORED}, /* it is asked for wherever there is one */
    {"dry-run", 0, LS_OPTION_FLAG, MEMBER(dry_run), nullptr, "Print the perf command, and stop"},
    {"help", 'h', LS_OPTION_FLAG, MEMBER(help), nullptr, "Print this help"},
    {},
};

static const struct ls_option own_options[] = {
    {"duration", 0, LS_OPTION_PARSED, REQUEST(seconds), "SECONDS",
     "Stop after this long, and end the command", parse_duration},
    {"source", 0, LS_OPTION_PARSED, REQUEST(source), "NAME",
     "{spe}, {pebs}, {ibs}, {power} or {timer} (default: the best that this machine has)",
     parse_source},
    {"event", 'e', LS_OPTION_PARSED, 0, "LIST",
     "Only these memory events; the word {list} prints their names", parse_event},
    {"ldlat", 0, LS_OPTION_PARSED, MEMBER(request), "CYCLES", "Only loads at least this slow",
     parse_latency},
    {"weight", 0, LS_OPTION_PARSED, REQUEST(weight), "KIND",
     "{latency} (default), or {abort} for the cost of TSX aborts", parse_weight},
    {"perf", 0, LS_OPTION_TEXT, REQUEST(perf), "PROGRAM",
     "The perf to run (default: $LINESIGHT_PERF, or perf on PATH)"},
    {},
};

static const struct ls_option c2c_options[] = {
    {"all-user", 'u', LS_OPTION_LETTER},
    {"all-kernel", 'k', LS_OPTION_LETTER},
    {"ldlat", 'l', LS_OPTION_LETTER},
    {},
};

static const struct ls_option mem_options[] = {
    {"type", 't', LS_OPTION_PARSED, MEMBER(request), "LIST", "{load}, {store} or both (default)",
     parse_type},
    {"all-user", 'U', LS_OPTION_LETTER},
    {"all-kernel", 'K', LS_OPTION_LETTER},
    {"phys-data", 'p', LS_OPTION_LETTER},
    {"force", 'f', LS_OPTION_IGNORED},
    {},
};

static struct ls_error *parse(struct ls_cli *cli, const struct ls_option *commands_options,
                              struct record_options *options)
{
    const struct ls_option_group groups[] = {
        {"Options:", commands_options, options},
        {nullptr, own_options, options},
        {nullptr, planned_options, options},
        {"perf record's other options are passed on, among them:", ls_perf_record_options,
         &options->passed},
        {},
    };
    struct ls_arguments *arguments = &cli->arguments;
    arguments->ends_at_operand = true;
    arguments->passed = groups + 2;
    LS_TRY(ls_cli_parse_groups(cli, groups, &options->help));

    struct ls_record_request *request = &options->request;
    request->command = arguments->words;
    request->command_count = arguments->count;
    request->passed = options->passed.words.items;
    request->passed_count = options->passed.words.count;
    if (!request->output)
        request->output = DEFAULT_OUTPUT;
    if (!request->perf)
        request->perf = getenv("LINESIGHT_PERF");
    if (!request->perf || !*request->perf)
        request->perf = "perf";
    if (!request->command_count && !ls_record_has_target(request) && !options->list_events)
        return ls_fail(LS_ERROR_USAGE, "nothing to record: give a command after --, -p PID or -a");
    return nullptr;
}

/* Appends a word, quoted for a POSIX shell. */
static void put_quoted(struct ls_text *text, const char *word)
{
    bool quoted = !*word || word[strspn(word, UNQUOTED)];
    ls_text_repeat(text, '\'', quoted);
    for (; *word; word++) {
        if (*word == '\'')
            ls_text_put(text, "'\\''");
        else
            ls_text_char(text, *word);
    }
    ls_text_repeat(text, '\'', quoted);
}

static struct ls_error *print_plan(struct ls_cli *cli, const struct ls_host *host,
                                   const struct record_options *options)
{
    LS_AUTO(ls_record_plan_free) struct ls_record_plan plan = {};
    LS_TRY(ls_record_plan(host, &options->request, &plan));
    ls_warn(&cli->session.log, "%s", ls_text_string(&plan.summary));
    struct ls_text *text = &ls_cli_output(cli)->text;
    if (options->list_events) {
        for (const struct ls_named_event *event = ls_record_events(&plan); event->name; event++)
            ls_text_printf(text, "%-13s: available\n", event->name);
        return nullptr;
    }
    for (const char *const *word = plan.words.items; *word; word++) {
        put_quoted(text, *word);
        ls_text_char(text, word[1] ? ' ' : '\n');
    }
    return nullptr;
}

static void say_what_next(struct ls_cli *cli, const struct ls_record_request *request,
                          bool kept_old)
{
    LS_AUTO(ls_text_free) struct ls_text line = {};
    ls_text_printf(&line, "wrote %s", request->output);
    if (kept_old)
        ls_text_printf(&line, ", and kept the earlier one as %s.old", request->output);
    ls_text_printf(&line, "; next, run: linesight %s",
                   request->weight == LS_WEIGH_ABORTS ? "report -s sym,weight,transaction"
                                                      : "explain");
    if (strcmp(request->output, DEFAULT_OUTPUT) != 0) {
        ls_text_put(&line, " -i ");
        put_quoted(&line, request->output);
    }
    ls_warn(&cli->session.log, "%s", ls_text_string(&line));
}

static struct ls_error *record(struct ls_cli *cli, const struct ls_option *commands_options,
                               struct ls_record_request defaults)
{
    LS_AUTO(free_options) struct record_options options = {.request = defaults};
    LS_TRY(parse(cli, commands_options, &options));
    LS_AUTO(ls_host_free) struct ls_host host = {};
    LS_TRY(ls_record_read_host(&options.request, &host));
    if (options.dry_run || options.list_events)
        return print_plan(cli, &host, &options);

    struct ls_record_result result = {};
    struct ls_error *error = ls_record(&host, &options.request, &cli->session.log, &result);
    cli->exit_status = result.exit_status;
    if (result.wrote_file)
        say_what_next(cli, &options.request, result.kept_old);
    return error;
}

static struct ls_error *run_record(struct ls_cli *cli)
{
    return record(cli, (const struct ls_option[]){{}},
                  (struct ls_record_request){.physical = true});
}

static struct ls_error *run_c2c_record(struct ls_cli *cli)
{
    return record(cli, c2c_options,
                  (struct ls_record_request){.physical = true, .perfs_defaults = true});
}

static struct ls_error *run_mem_record(struct ls_cli *cli)
{
    return record(cli, mem_options, (struct ls_record_request){.perfs_defaults = true});
}

static const struct ls_exit_status statuses[] = {
    {"126", "The command cannot be run"},
    {"127", "The command was not found"},
    {"128+N", "Signal N ended the command"},
    {"any", "Once the command has run, the status is its own"},
    {},
};

const struct ls_command ls_record_command = {
    .name = "record",
    .summary = "Record memory accesses with the best source that this machine has",
    .examples = "  linesight record -- ./server --port 80\n"
                "  linesight record -g -p 1234 --duration 10 -o server.data\n"
                "  linesight record --dry-run -a\n",
    .description = "Chooses Arm SPE, Intel PEBS, AMD IBS or POWER's sampling, or a timer where\n"
                   "there is none, and runs `perf record`. So perf must be installed.\n",
    .operands = "[--] [COMMAND...]",
    .statuses = statuses,
    .run = run_record,
};

#define AS_IN_PERF(command)                                                                        \
    .name = #command, .subcommand = "record",                                                      \
    .summary = "Record, with the options of perf " #command " record",                             \
    .description = "As `linesight record`, but with the letters and defaults of\n"                 \
                   "`perf " #command " record`. Options after -- are those of `perf record`.\n",   \
    .operands = "[-- PERF-RECORD-OPTION...] [COMMAND...]", .statuses = statuses

const struct ls_command ls_c2c_record_command = {
    AS_IN_PERF(c2c),
    .examples = "  linesight c2c record -u --ldlat 50 ./server\n"
                "  linesight c2c record -- -g -a sleep 10\n",
    .run = run_c2c_record,
};

const struct ls_command ls_mem_record_command = {
    AS_IN_PERF(mem),
    .examples = "  linesight mem record -t load ./server\n"
                "  linesight mem record -- -p 1234 sleep 10\n",
    .run = run_mem_record,
};
