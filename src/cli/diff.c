/* `linesight diff`: what was fixed, what is new, and what changed by more than noise. */
#include "output/explain/diff.h"
#include "cli/cli.h"
#include "output/page/page.h"

enum {
    EXIT_REGRESSION = 3,
    DEFAULT_THRESHOLD = 50,
};

struct request {
    bool fail_on_regression;
    unsigned threshold;
    bool html;
    const char *output;
    bool no_source;
};

static const struct ls_option options[] = {
    {"fail-on-regression", 0, LS_OPTION_FLAG, offsetof(struct request, fail_on_regression), nullptr,
     "Exit with 3 if a finding is new or worse"},
    {"threshold", 0, LS_OPTION_NUMBER, offsetof(struct request, threshold), "PERCENT",
     "The least growth in cost that counts as a change (default: 50)"},
    {"html", 0, LS_OPTION_FLAG, offsetof(struct request, html), nullptr,
     "Write one self-contained web page that shows before and after"},
    {"output", 'o', LS_OPTION_TEXT, offsetof(struct request, output), "FILE",
     "Write to FILE (default: standard output)"},
    {"no-source", 0, LS_OPTION_FLAG, offsetof(struct request, no_source), nullptr,
     "Leave the text of source lines out of the page"},
    {},
};

struct sides {
    struct ls_session *sessions[LS_SIDES];
    struct ls_explanation explanations[LS_SIDES];
};

static void sides_free(struct sides *sides)
{
    for (enum ls_side side = 0; side < LS_SIDES; side++) {
        ls_explanation_free(&sides->explanations[side]);
        ls_session_destroy(sides->sessions[side]);
    }
}

static struct ls_error *run(struct ls_cli *cli)
{
    struct request request = {.threshold = DEFAULT_THRESHOLD};
    cli->format.offered = true;
    LS_TRY(ls_cli_parse(cli, options, &request));
    if (cli->arguments.count != LS_SIDES || cli->session.path)
        return ls_fail(LS_ERROR_USAGE, "diff needs two captures: `linesight diff BEFORE AFTER`");
    const char *const paths[LS_SIDES] = {cli->arguments.words[0], cli->arguments.words[1]};
    if (request.html && cli->format.chosen != LS_FORMAT_TEXT)
        return ls_fail(LS_ERROR_USAGE, "--html and --format exclude each other");
    LS_AUTO(ls_output_file_free) struct ls_output_file file = {};
    LS_TRY(ls_output_file_open(&file, request.output ? request.output : "-",
                               (const char *[]){paths[LS_BEFORE], paths[LS_AFTER], nullptr}));

    LS_AUTO(sides_free) struct sides sides = {};
    LS_AUTO(ls_overview_free) struct ls_overview overview = {};
    for (enum ls_side side = 0; side < LS_SIDES; side++) {
        cli->session.path = paths[side];
        LS_TRY(ls_cli_open(cli, &sides.sessions[side]));
        sides.explanations[side].will_survey = true;
        if (request.html && side == LS_AFTER)
            LS_TRY(ls_overview_take(sides.sessions[side], &sides.explanations[side], &overview));
        else
            LS_TRY(ls_explain(sides.sessions[side], &sides.explanations[side]));
    }
    LS_AUTO(ls_diff_free) struct ls_diff diff = {};
    LS_TRY(ls_diff_compare(&sides.explanations[LS_BEFORE], &sides.explanations[LS_AFTER],
                           1 + request.threshold / 100.0, &diff));
    if (request.fail_on_regression && ls_diff_regressed(&diff))
        cli->exit_status = EXIT_REGRESSION;
    ls_console_end_progress(&cli->console);
    if (request.html) {
        if (!request.no_source)
            LS_TRY(ls_overview_read_sources(&overview));
        ls_page_put(&(struct ls_page){&overview, &diff, {paths[LS_BEFORE], paths[LS_AFTER]}},
                    &file.sink.text);
    } else if (cli->format.chosen == LS_FORMAT_JSON) {
        ls_diff_put_json(&diff, paths, &file.sink.text);
    } else if (cli->format.chosen == LS_FORMAT_CSV) {
        ls_diff_put_csv(&diff, &file.sink.text);
    } else {
        ls_diff_put_text(&diff, paths, ls_format_has_colour(&cli->format, file.sink.fd),
                         &file.sink.text);
    }
    LS_TRY(ls_output_file_commit(&file));
    bool told_of_missing = !request.html && cli->format.chosen == LS_FORMAT_TEXT &&
                           (ls_explanation_lacks_binary(&sides.explanations[LS_BEFORE]) ||
                            ls_explanation_lacks_binary(&sides.explanations[LS_AFTER]));
    for (enum ls_side side = 0; side < LS_SIDES; side++) {
        if (told_of_missing)
            ls_names_omit_missing(sides.sessions[side]->names);
        ls_source_warn_of_losses(sides.sessions[side]->source, &sides.sessions[side]->log);
    }
    return nullptr;
}

const struct ls_command ls_diff_command = {
    .name = "diff",
    .summary = "Compare the findings of two captures: fixed, new, worse and better",
    .examples = "  linesight diff before.data after.data\n"
                "  linesight diff --html -o change.html before.data after.data\n"
                "  linesight diff --fail-on-regression --binaries ./builds main.data change.data\n",
    .description = "Runs `explain` on both captures, and matches their findings by name. A change\n"
                   "counts only if it is beyond both the threshold and the noise of sampling.\n",
    .operands = "BEFORE AFTER",
    .statuses = (const struct ls_exit_status[]){{"3", "--fail-on-regression found one"}, {}},
    .run = run,
};
