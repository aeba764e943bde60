#include "cli/cli.h"

#include "base/pool.h"
#include "cli/last_resort.h"

#include <sys/resource.h>
#include <sys/stat.h>

void ls_cli_init(struct ls_cli *cli)
{
    *cli = (struct ls_cli){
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

static bool has_type(int fd, mode_t type)
{
    struct stat status;
    return !fstat(fd, &status) && (status.st_mode & S_IFMT) == type;
}

static void choose_input(struct ls_cli *cli)
{
    if (cli->session.path)
        return;
    bool piped = has_type(STDIN_FILENO, S_IFIFO) && access(LS_DEFAULT_INPUT, F_OK);
    cli->session.path = piped ? "-" : LS_DEFAULT_INPUT;
}

struct ls_error *ls_cli_create(struct ls_cli *cli, const char *path, struct ls_output_file *file)
{
    choose_input(cli);
    LS_TRY(ls_output_file_open(file, path, (const char *[]){cli->session.path, nullptr}));
    if (!has_type(file->sink.fd, S_IFREG))
        ls_console_end_progress(&cli->console);
    return nullptr;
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
    return wants_header ? ls_cli_print_header(cli, (*session)->capture) : nullptr;
}

struct ls_sink *ls_cli_output(struct ls_cli *cli)
{
    /* Anything but a file may end up on the bar's terminal. */
    if (!has_type(cli->output.fd, S_IFREG))
        ls_console_end_progress(&cli->console);
    return &cli->output;
}
