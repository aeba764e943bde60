/* `linesight explain`: which data is slow, who touches it, and what to change. */
#include "output/explain/explain.h"
#include "cli/cli.h"

static const struct ls_option options[] = {
    {"all", 'a', LS_OPTION_FLAG, 0, nullptr,
     "Show every finding, part and accessor, not one screen"},
    {},
};

static struct ls_error *run(struct ls_cli *cli)
{
    bool all = false;
    cli->format.offered = true;
    LS_TRY(ls_cli_parse(cli, options, &all));
    LS_TRY(ls_cli_take_capture(cli));

    LS_AUTO(ls_session_cleanup) struct ls_session *session = nullptr;
    LS_TRY(ls_cli_open(cli, &session));
    LS_AUTO(ls_explanation_free) struct ls_explanation explanation = {};
    LS_TRY(ls_explain(session, &explanation));
    struct ls_sink *output = ls_cli_output(cli);
    if (cli->format.chosen == LS_FORMAT_JSON)
        ls_explanation_put_json(&explanation, cli->session.path, &output->text);
    else if (cli->format.chosen == LS_FORMAT_CSV)
        ls_explanation_put_csv(&explanation, &output->text);
    else
        ls_explanation_put_text(&explanation, cli->session.path, all, output->colour,
                                &output->text);
    LS_TRY(ls_sink_flush(output));
    if (cli->format.chosen == LS_FORMAT_TEXT && ls_explanation_lacks_binary(&explanation))
        ls_names_omit_missing(session->names);
    ls_source_warn_of_losses(session->source, &session->log);
    return nullptr;
}

const struct ls_command ls_explain_command = {
    .name = "explain",
    .summary = "Name the data that is slow, who touches it, and the fix",
    .examples = "  linesight explain -i perf.data\n"
                "  linesight explain --all --binaries ./build\n"
                "  linesight perf.data --format json\n",
    .description = "Ranks data by the time lost on it. For each finding it says what is wrong,\n"
                   "such as false or true sharing, which threads and source lines take part, and\n"
                   "what to change. The names of members need debug information (-g).\n",
    .operands = "[FILE]",
    .run = run,
};
