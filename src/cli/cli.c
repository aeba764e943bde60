#include "cli/cli.h"

#include "base/pool.h"
#include "cli/complete.h"
#include "cli/help.h"
#include "cli/last_resort.h"
#include "cli/manual.h"

#include <sys/resource.h>
#include <sys/stat.h>

#define DEFAULT_INPUT "perf.data"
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
    return NULL;
}

static const struct ls_option input_options[] = {
    {"input", 'i', LS_OPTION_TEXT, SESSION(path), "FILE",
     "The capture, or - for standard input (default: " DEFAULT_INPUT ")"},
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
    {0},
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
    {0},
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
    {"no-demangle", 0, LS_OPTION_FLAG, SESSION(symbols.no_demangle), NULL,
     "Leave C++ and Rust names mangled"},
    {0},
};

static const struct ls_option no_options[] = {{0}};

void ls_cli_init(struct ls_cli *cli)
{
    *cli = (struct ls_cli){
        .family.options = no_options,
        .session.threads = LS_MIN(ls_available_threads(), LS_MAX_THREADS),
        .session.itrace = {.groups = LS_GROUP_MEMORY, .period = 1},
        .session.log = {ls_console_say, &cli->console},
        .session.progress = {ls_console_progress, &cli->console},
        .output = {.fd = STDOUT_FILENO, .name = "standard output"},
    };
    ls_console_init(&cli->console);
}

void ls_cli_free(struct ls_cli *cli)
{
    ls_vector_free(&cli->binaries);
    ls_sink_free(&cli->output);
}

struct ls_error *ls_cli_parse_groups(struct ls_cli *cli, const struct ls_option_group *groups,
                                     const bool *help)
{
    if (cli->purpose == LS_PURPOSE_COMPLETION) {
        LS_TRY(ls_complete_arguments(cli->command, groups, cli->arguments));
    } else if (cli->purpose == LS_PURPOSE_MANUAL) {
        LS_TRY(ls_manual_print(cli->command, groups, NULL));
    } else {
        LS_TRY(ls_options_parse(groups, &cli->arguments));
        if (!*help)
            return NULL;
        LS_TRY(ls_help_print(cli->command, groups, NULL));
    }
    exit(EXIT_SUCCESS);
}

struct ls_error *ls_cli_parse(struct ls_cli *cli, const struct ls_option *options, void *target)
{
    static const struct ls_option help_options[] = {{"help", 'h', .help = "Print this help"}, {0}};
    bool help = false;
    const struct ls_option_group groups[] = {
        {"Options:", options, target},
        {NULL, help_options, &help},
        cli->family,
        {"Output:", cli->format.offered ? ls_format_options : no_options, &cli->format},
        {"The capture itself:", cli->inspection.offered ? ls_inspection_options : no_options, cli},
        {"Input:", input_options, cli},
        {"Filters:", filter_options, cli},
        {"Names:", name_options, cli},
        {0},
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
    return NULL;
}

struct ls_error *ls_cli_take_capture(struct ls_cli *cli)
{
    if (!cli->arguments.count)
        return NULL;
    if (cli->session.path || cli->arguments.count > 1)
        return ls_fail(LS_ERROR_USAGE,
                       "unexpected argument '%s': %s reads one capture, and a command "
                       "goes before its options",
                       cli->arguments.words[!cli->session.path], cli->command->name);
    cli->session.path = cli->arguments.words[0];
    return NULL;
}

static bool has_type(int fd, mode_t type)
{
    struct stat status;
    return !fstat(fd, &status) && (status.st_mode & S_IFMT) == type;
}

static void choose_input(struct ls_cli *cli)
{
    if (cli->session.path)
        return;
    bool piped = has_type(STDIN_FILENO, S_IFIFO) && access(DEFAULT_INPUT, F_OK);
    cli->session.path = piped ? "-" : DEFAULT_INPUT;
}

struct ls_error *ls_cli_create(struct ls_cli *cli, const char *path, struct ls_output_file *file)
{
    choose_input(cli);
    LS_TRY(ls_output_file_open(file, path, (const char *[]){cli->session.path, NULL}));
    if (!has_type(file->sink.fd, S_IFREG))
        ls_console_end_progress(&cli->console);
    return NULL;
}

/* A directory has a file for each CPU, and all stay open. The usual soft limit is only 1024. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (!getrlimit(RLIMIT_NOFILE, &limit))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

struct ls_error *ls_cli_open(struct ls_cli *cli, struct ls_session **session)
{
    if (cli->session.cpu_model && !cli->session.raw)
        return ls_fail(LS_ERROR_USAGE, "--cpu-model needs --raw: a perf.data file names its CPU");
    bool wants_header = cli->inspection.header || cli->inspection.header_only;
    if (wants_header && cli->session.raw)
        return ls_fail(LS_ERROR_USAGE, "--raw data has no header: try `linesight info`");
    choose_input(cli);
    allow_many_files();
    ls_last_resort_arm();
    LS_TRY(ls_session_open(&cli->session, session));
    return wants_header ? ls_cli_print_header(cli, (*session)->capture) : NULL;
}

struct ls_sink *ls_cli_output(struct ls_cli *cli)
{
    /* Anything but a file may end up on the bar's terminal. */
    if (!has_type(cli->output.fd, S_IFREG))
        ls_console_end_progress(&cli->console);
    return &cli->output;
}
