/* Finds the command, runs it, and turns its error into one line and an exit status. */
#include "cli/complete.h"
#include "cli/help.h"
#include "cli/manual.h"

#include <signal.h>
#include <stdio.h>

enum {
    EXIT_USAGE = 2,
    SHORTEST_SUBCOMMAND = 3, /* perf takes "rep" for "report" */
};

static const struct ls_command *const commands[] = {
    &ls_explain_command,
    &ls_diff_command,
    &ls_html_command,
    &ls_record_command,
    &ls_c2c_record_command,
    &ls_mem_record_command,
    &ls_info_command,
    &ls_c2c_report_command,
    &ls_mem_report_command,
    &ls_report_command,
    &ls_script_command,
    &ls_export_command,
    nullptr,
};

/* Lists the commands called `name`, or all of them for nullptr. */
static struct ls_error *print_overview(const char *name)
{
    const struct ls_command *listed[LS_COUNT(commands)] = {};
    for (size_t i = 0, count = 0; commands[i]; i++)
        if (!name || !strcmp(name, commands[i]->name))
            listed[count++] = commands[i];
    return ls_help_print(&ls_program, ls_program_options, listed);
}

static bool is_help(const char *word)
{
    return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

/* The index of the first word that spells `subcommand`, or 0. Options may stand before it. */
static int find_subcommand(struct ls_arguments arguments, const char *subcommand)
{
    for (int i = 1; i < arguments.count; i++) {
        size_t length = strlen(arguments.words[i]);
        if (length >= SHORTEST_SUBCOMMAND && !strncmp(arguments.words[i], subcommand, length))
            return i;
    }
    return 0;
}

/* Sets the command, and takes its subcommand out of the arguments. Returns one of the same name. */
static const struct ls_command *choose_command(struct ls_cli *cli)
{
    struct ls_arguments *arguments = &cli->arguments;
    const struct ls_command *namesake = nullptr;
    int earliest = arguments->count;
    for (size_t i = 0; commands[i]; i++) {
        if (strcmp(commands[i]->name, arguments->words[0]) != 0)
            continue;
        namesake = commands[i];
        int at = namesake->subcommand ? find_subcommand(*arguments, namesake->subcommand) : 0;
        if (at < earliest && (at || !namesake->subcommand)) {
            cli->command = namesake;
            earliest = at;
        }
    }
    if (cli->command && earliest) {
        memmove(arguments->words + 1, arguments->words, earliest * sizeof(*arguments->words));
        arguments->words++;
        arguments->count--;
    }
    return namesake;
}

static struct ls_error *run_chosen(struct ls_cli *cli)
{
    LS_TRY(cli->command->run(cli));
    ls_console_end_progress(&cli->console);
    return ls_sink_flush(&cli->output);
}

/* With no command, the word before the arguments stands in for its name. */
static struct ls_error *run_default(struct ls_cli *cli)
{
    cli->command = &ls_explain_command;
    cli->arguments.words--;
    cli->arguments.count++;
    return run_chosen(cli);
}

static struct ls_error *run_command(struct ls_cli *cli)
{
    const struct ls_command *namesake = choose_command(cli);
    if (cli->command)
        return run_chosen(cli);
    const char *name = cli->arguments.words[0];
    if (!namesake && (*name == '-' || strpbrk(name, "./") || !access(name, F_OK)))
        return run_default(cli);
    if (!namesake)
        return ls_fail(LS_ERROR_USAGE,
                       "unknown command '%s': `linesight --help` lists the commands", name);
    const char *next = cli->arguments.count > 1 ? cli->arguments.words[1] : "-";
    if (is_help(next))
        return print_overview(name);
    if (*next != '-')
        return ls_fail(LS_ERROR_USAGE, "unknown command '%s %s': try `linesight %s %s`", name, next,
                       name, namesake->subcommand);
    return ls_fail(LS_ERROR_USAGE, "%s needs a subcommand: try `linesight %s %s`", name, name,
                   namesake->subcommand);
}

static bool begins_program_option(const char *word)
{
    word += strspn(word, "-");
    for (const struct ls_option *option = ls_program_options->options; option->name; option++)
        if (!strncmp(option->name, word, strlen(word)))
            return true;
    return false;
}

/* The last of the arguments is the word to complete, which so takes no part in choosing. */
static struct ls_error *complete(struct ls_cli *cli)
{
    struct ls_arguments *arguments = &cli->arguments;
    const char *word = arguments->words[arguments->count - 1];
    if (arguments->count == 1 && *word != '-')
        return ls_complete_command(commands, nullptr, word);
    if (arguments->count == 1 && begins_program_option(word))
        return ls_complete_arguments(&ls_program, ls_program_options,
                                     (struct ls_arguments){arguments->words - 1, 2});
    arguments->count--;
    const struct ls_command *namesake = choose_command(cli);
    arguments->count++;
    if (cli->command)
        return run_chosen(cli);
    return namesake ? ls_complete_command(commands, namesake->name, word) : run_default(cli);
}

static struct ls_error *list_commands(void)
{
    for (const struct ls_command *const *command = commands; *command; command++) {
        const char *subcommand = (*command)->subcommand;
        printf("%s%s%s\n", (*command)->name, subcommand ? " " : "", subcommand ? subcommand : "");
    }
    return ls_help_flush();
}

/* Takes away what perf allows before a command. The last `spared` words stay. */
static void take_perfs_options(struct ls_cli *cli, int spared)
{
    struct ls_arguments *arguments = &cli->arguments;
    for (; arguments->count > spared; arguments->words++, arguments->count--) {
        if (!strcmp(*arguments->words, "--buildid-dir") && arguments->count > spared + 1) {
            cli->session.symbols.build_id_cache = *++arguments->words;
            arguments->count--;
        } else if (strcmp(*arguments->words, "--no-pager") != 0) {
            return;
        }
    }
}

/* Takes away the first word, if it is `word`. */
static bool take_word(struct ls_arguments *arguments, const char *word)
{
    if (!arguments->count || strcmp(*arguments->words, word) != 0)
        return false;
    arguments->words++;
    arguments->count--;
    return true;
}

/* Handles what may stand before the command. */
static struct ls_error *run(struct ls_cli *cli)
{
    struct ls_arguments *arguments = &cli->arguments;
    if (arguments->count > 1 && take_word(arguments, "--complete")) {
        cli->purpose = LS_PURPOSE_COMPLETION;
        take_perfs_options(cli, 1);
        if (arguments->count > 1 && is_help(*arguments->words))
            take_word(arguments, *arguments->words);
        return complete(cli);
    }
    if (take_word(arguments, "--manual")) {
        cli->purpose = LS_PURPOSE_MANUAL;
        return arguments->count ? run_command(cli)
                                : ls_manual_print(&ls_program, ls_program_options, commands);
    }
    take_perfs_options(cli, 0);
    if (!arguments->count)
        return run_default(cli);
    char **words = arguments->words;
    if (!strcmp(*words, "--list-cmds"))
        return list_commands();
    if (!strcmp(*words, "--version") || !strcmp(*words, "-v") || !strcmp(*words, "version")) {
        printf("linesight %s\n", LINESIGHT_VERSION);
        return ls_help_flush();
    }
    if (is_help(*words)) {
        if (arguments->count == 1 || is_help(words[1]))
            return print_overview(nullptr);
        memmove(words, words + 1, (arguments->count - 1) * sizeof(*words));
        words[arguments->count - 1] = (char *)"--help";
    }
    return run_command(cli);
}

int main(int argc, char **argv)
{
    /* A failed write is then an error like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    LS_AUTO(ls_cli_free) struct ls_cli cli;
    ls_cli_init(&cli);
    cli.arguments = (struct ls_arguments){argv + 1, argc - 1};

    LS_AUTO(ls_error_cleanup) struct ls_error *error = run(&cli);
    ls_console_end_progress(&cli.console);
    if (!error || ls_sink_reader_left(error))
        return cli.exit_status;
    ls_console_say(&cli.console, error->message);
    if (cli.exit_status)
        return cli.exit_status;
    return error->code == LS_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}
