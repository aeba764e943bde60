/* `linesight info`: what a capture holds, and which analyses it can support. */
#include "cli/cli.h"
#include "output/inspect/inspect.h"

static struct ls_error *run(struct ls_cli *cli)
{
    static const struct ls_option options[] = {{}};
    cli->session.itrace.groups = LS_GROUP_ALL;
    cli->format.offered = true;
    LS_TRY(ls_cli_parse(cli, options, nullptr));

    LS_AUTO(ls_session_cleanup) struct ls_session *session = nullptr;
    LS_TRY(ls_cli_open(cli, &session));
    ls_names_keep_quiet(session->names);
    LS_AUTO(ls_survey_free) struct ls_survey survey = {};
    LS_TRY(ls_survey_take(session, &survey));
    ls_survey_judge_binaries(&survey);
    struct ls_text *text = &ls_cli_output(cli)->text;
    if (cli->format.chosen == LS_FORMAT_TEXT)
        ls_info_put(&survey, text);
    else
        ls_info_put_data(&survey, ls_format_syntax(&cli->format), text);
    return nullptr;
}

const struct ls_command ls_info_command = {
    .name = "info",
    .summary = "Say what a capture holds, and which analyses it can support",
    .examples = "  linesight info -i perf.data\n"
                "  linesight info --binaries ./build\n",
    .description = "Lists the recorded machine, the events and the binaries. Run it first on a\n"
                   "capture from elsewhere, or when a report is empty.\n",
    .run = run,
};
