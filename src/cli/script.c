/* `linesight script`: every sample as a line of text, in time order. */
#include "cli/cli.h"

static const struct ls_option options[] = {
    {"comms", 'c', LS_OPTION_LETTER},       {"cpu", 'C', LS_OPTION_LETTER},
    {"symbols", 'S', LS_OPTION_LETTER},     {"all-cpus", 'a', LS_OPTION_IGNORED},
    {"gen-script", 'g', LS_OPTION_REFUSED}, {0},
};

static struct ls_error *run(struct ls_cli *cli)
{
    LS_TRY(ls_cli_parse(cli, options, NULL));
    LS_AUTO(ls_session_cleanup) struct ls_session *session = NULL;
    return ls_cli_open(cli, &session);
}

const struct ls_command ls_script_command = {
    .name = "script",
    .summary = "Print every sample, in time order",
    .examples = "  linesight script\n",
    .run = run,
};
