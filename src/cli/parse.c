/* The options that every reader of a capture shares, and the parsing of a command's words. */
#include "base/pool.h"
#include "cli/cli.h"
#include "cli/complete.h"
#include "cli/help.h"
#include "cli/manual.h"

#define SESSION(member) offsetof(struct ls_cli, session.member)

static struct ls_error *parse_itrace(void *target, const char *value)
{
    struct ls_cli *cli = target;
    cli->itrace_given = true;
    return ls_itrace_parse(value, &cli->session.itrace);
}

static struct ls_error *parse_raw(void *format, const char *value)
{
    return ls_raw_format_parse(value, format);
}

static struct ls_error *parse_threads(void *threads, const char *value)
{
    return ls_option_number("threads", value, 1, LS_MAX_THREADS, threads);
}

static struct ls_error *add_binaries(void *target, const char *folder)
{
    struct ls_cli *cli = target;
    LS_NEED(LS_PUSH(&cli->binaries, folder));
    cli->session.symbols.binaries = cli->binaries.items;
    cli->session.symbols.binaries_count = cli->binaries.count;
    return nullptr;
}

static const struct ls_option input_options[] = {
    {"input", 'i', LS_OPTION_TEXT, SESSION(path), "FILE",
     "The capture, or - for standard input (default: " LS_DEFAULT_INPUT ")"},
    {"raw", 0, LS_OPTION_PARSED, SESSION(raw), "FORMAT",
     "The input is bare hardware data: {spe}, {pebs1}, {pebs2}, {pebs3} or {pebs-adaptive}",
     parse_raw},
    {"cpu-model", 0, LS_OPTION_TEXT, SESSION(cpu_model), "MODEL",
     "The core that wrote the --raw data, such as neoverse-n1, a MIDR, skylakex or 6-55"},
    {"itrace", 0, LS_OPTION_PARSED_ATTACHED, 0, "GROUPS",
     "Arm SPE groups: {M} memory, {f} L1, {m} last level, {t} TLB, {a} remote, {b} branches; "
     "{l} adds branch stacks; iNi keeps every Nth record",
     parse_itrace},
    {"threads", 'j', LS_OPTION_PARSED, SESSION(threads), "N",
     "Work on N threads (default: one for each CPU)", parse_threads},
    {"force", 'f', LS_OPTION_IGNORED},
    {"verbose", 'v', LS_OPTION_REFUSED},
    {},
};

static const struct ls_option filter_options[] = {
    {"time", 0, LS_OPTION_TEXT, SESSION(filter.time), "RANGES",
     "Only these times: START,STOP in seconds, 10%/2, or 0%-10%"},
    {"pid", 0, LS_OPTION_TEXT, SESSION(filter.pids), "LIST", "Only these processes"},
    {"tid", 0, LS_OPTION_TEXT, SESSION(filter.tids), "LIST", "Only these threads"},
    {"comms", 0, LS_OPTION_TEXT, SESSION(filter.comms), "LIST", "Only threads with these names"},
    {"cpu", 0, LS_OPTION_TEXT, SESSION(filter.cpus), "LIST", "Only these CPUs, such as 0,4-7"},
    {"dsos", 0, LS_OPTION_TEXT, SESSION(filter.dsos), "LIST", "Only code in these binaries"},
    {"symbols", 0, LS_OPTION_TEXT, SESSION(filter.symbols), "LIST", "Only code in these functions"},
    {},
};

static const struct ls_option name_options[] = {
    {"vmlinux", 'k', LS_OPTION_TEXT, SESSION(symbols.vmlinux), "FILE",
     "The recorded kernel's image"},
    {"kallsyms", 0, LS_OPTION_TEXT, SESSION(symbols.kallsyms), "FILE",
     "A copy of the recorded machine's /proc/kallsyms"},
    {"symfs", 0, LS_OPTION_TEXT, SESSION(symbols.symfs), "DIR",
     "Look for binaries under DIR, by their recorded paths"},
    {"binaries", 0, LS_OPTION_PARSED, 0, "DIR",
     "Look for binaries anywhere under DIR, by build-id; may be repeated", add_binaries},
    {"buildid-dir", 0, LS_OPTION_TEXT, SESSION(symbols.build_id_cache), "DIR",
     "perf's build-id cache (default: ~/.debug)"},
    {"no-demangle", 0, LS_OPTION_FLAG, SESSION(symbols.no_demangle), nullptr,
     "Leave C++ and Rust names mangled"},
    {},
};

static const struct ls_option no_options[] = {{}};

struct ls_error *ls_cli_parse_groups(struct ls_cli *cli, const struct ls_option_group *groups,
                                     const bool *help)
{
    if (cli->purpose == LS_PURPOSE_COMPLETION) {
        LS_TRY(ls_complete_arguments(cli->command, groups, cli->arguments));
    } else if (cli->purpose == LS_PURPOSE_MANUAL) {
        LS_TRY(ls_manual_print(cli->command, groups, nullptr));
    } else {
        LS_TRY(ls_options_parse(groups, &cli->arguments));
        if (!*help)
            return nullptr;
        LS_TRY(ls_help_print(cli->command, groups, nullptr));
    }
    exit(EXIT_SUCCESS);
}

struct ls_error *ls_cli_parse(struct ls_cli *cli, const struct ls_option *options, void *target)
{
    static const struct ls_option help_options[] = {{"help", 'h', .help = "Print this help"}, {}};
    bool help = false;
    const struct ls_option_group groups[] = {
        {"Options:", options, target},
        {nullptr, help_options, &help},
        {cli->family.title, cli->family.options ? cli->family.options : no_options,
         cli->family.target},
        {"Output:", cli->format.offered ? ls_format_options : no_options, &cli->format},
        {"The capture itself:", cli->inspection.offered ? ls_inspection_options : no_options, cli},
        {"Input:", input_options, cli},
        {"Filters:", filter_options, cli},
        {"Names:", name_options, cli},
        {},
    };
    LS_TRY(ls_cli_parse_groups(cli, groups, &help));
    if (cli->arguments.count && !cli->command->operands)
        return ls_fail(LS_ERROR_USAGE, "unexpected argument '%s': name the capture with -i",
                       cli->arguments.words[0]);
    const struct ls_inspection *wanted = &cli->inspection;
    if (cli->format.chosen != LS_FORMAT_TEXT &&
        (wanted->header || wanted->header_only || wanted->dump))
        return ls_fail(LS_ERROR_USAGE, "--header, --header-only and -D print only text: "
                                       "try `linesight info --format json`");
    cli->output.colour = ls_format_has_colour(&cli->format, cli->output.fd);
    return nullptr;
}

struct ls_error *ls_cli_take_capture(struct ls_cli *cli)
{
    if (!cli->arguments.count)
        return nullptr;
    if (cli->session.path || cli->arguments.count > 1)
        return ls_fail(LS_ERROR_USAGE,
                       "unexpected argument '%s': %s reads one capture, and a command "
                       "goes before its options",
                       cli->arguments.words[!cli->session.path], cli->command->name);
    cli->session.path = cli->arguments.words[0];
    return nullptr;
}
