/* The options that show the capture itself, for each command that takes them. */
#include "cli/cli.h"
#include "decode/dump.h"
#include "output/inspect/inspect.h"

#define MEMBER(name) offsetof(struct ls_cli, inspection.name)

const struct ls_option ls_inspection_options[] = {
    {"header", 0, LS_OPTION_FLAG, MEMBER(header), nullptr, "Print the capture's header first"},
    {"header-only", 0, LS_OPTION_FLAG, MEMBER(header_only), nullptr, "Print only the header"},
    {"show-info", 'I', LS_OPTION_FLAG, MEMBER(full), nullptr,
     "Add CPUs, caches and nodes to the header"},
    {"stats", 0, LS_OPTION_FLAG, MEMBER(stats), nullptr, "Print only the counts of records"},
    {"dump-raw-trace", 'D', LS_OPTION_FLAG, MEMBER(dump), nullptr,
     "Print every record, in file order"},
    {},
};

bool ls_cli_only_inspects(const struct ls_cli *cli)
{
    return cli->inspection.header_only || cli->inspection.stats || cli->inspection.dump;
}

struct ls_error *ls_cli_print_header(struct ls_cli *cli, const struct ls_capture *capture)
{
    LS_AUTO(ls_description_free) struct ls_description description = {};
    LS_TRY(ls_description_read(capture, &description));
    struct ls_sink *output = ls_cli_output(cli);
    ls_header_put(capture, &description, cli->inspection.full, &output->text);
    return ls_sink_drain(output);
}

static struct ls_error *drain(void *sink)
{
    return ls_sink_drain(sink);
}

struct ls_error *ls_cli_inspect(struct ls_cli *cli)
{
    /* Only bare data has no records to count but those of its trace. */
    cli->session.itrace =
        (struct ls_itrace){.groups = LS_GROUP_ALL, .period = 1, .skip = !cli->session.raw};
    LS_AUTO(ls_session_cleanup) struct ls_session *session = nullptr;
    LS_TRY(ls_cli_open(cli, &session));
    if (cli->inspection.header_only)
        return nullptr;
    if (cli->inspection.dump)
        LS_TRY(ls_dump(session->capture, &ls_cli_output(cli)->text, drain, &cli->output));
    LS_AUTO(ls_survey_free) struct ls_survey survey = {};
    LS_TRY(ls_survey_take(session, &survey));
    struct ls_text *text = &ls_cli_output(cli)->text;
    if (cli->format.chosen == LS_FORMAT_TEXT)
        ls_record_stats_put(&survey, text);
    else
        ls_record_stats_put_data(&survey, ls_format_syntax(&cli->format), text);
    return nullptr;
}
