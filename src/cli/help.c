#include "cli/help.h"

#include "cli/spellings.h"

#include <argp.h>

const struct ls_command ls_program = {
    .summary = "Say which data is slow, from the memory samples in a perf.data file",
    .examples = "  linesight record -- ./program      # Record its memory accesses to ./perf.data\n"
                "  linesight                          # Slow data in ./perf.data, and the fix\n"
                "  linesight c2c report               # Contended cache lines in ./perf.data\n"
                "  linesight mem report -s mem,sym    # Where loads were served, by function\n"
                "  linesight script -i other.data     # Every sample, in time order\n",
    .description = "linesight reads the loads and stores that Arm SPE, Intel PEBS, AMD IBS or a\n"
                   "timer sampled. With no command, `linesight [FILE]` is `linesight explain`.\n"
                   "`linesight COMMAND --help` lists a command's options.\n",
    .statuses = (const struct ls_exit_status[]){{"other", "See `diff` and `record`"}, {}},
};

const struct ls_option_group ls_program_options[] = {
    {"Options:",
     (const struct ls_option[]){
         {"help", 'h', .help = "Print this help, or that of the command that follows"},
         {"version", 'v', .help = "Print the version"},
         {"manual", 0, .help = "Print the manual page, or that of the command that follows"},
         {"list-cmds", 0, .help = "List the commands, one a line"},
         {},
     }},
    {},
};

static const struct ls_exit_status usual_statuses[] = {
    {"0", "Success, perhaps with warnings"},
    {"1", "A capture or another file could not be read, used or written"},
    {"2", "A command, an option or a value is wrong"},
};

const struct ls_exit_status *ls_help_exit_status(const struct ls_command *command, size_t index)
{
    if (index < LS_COUNT(usual_statuses))
        return &usual_statuses[index];
    index -= LS_COUNT(usual_statuses);
    return command->statuses && command->statuses[index].number ? &command->statuses[index]
                                                                : nullptr;
}

void ls_help_put_name(struct ls_text *text, const struct ls_command *command, char separator)
{
    ls_text_put(text, "linesight");
    if (command->name)
        ls_text_printf(text, "%c%s", separator, command->name);
    if (command->subcommand)
        ls_text_printf(text, "%c%s", separator, command->subcommand);
}

void ls_help_put_usage(struct ls_text *text, const struct ls_command *command)
{
    ls_text_put(text, command->name ? " [OPTION...]" : " [COMMAND] [OPTION...]");
    if (command->operands)
        ls_text_printf(text, " %s", command->operands);
}

void ls_help_put_option(struct ls_text *text, const struct ls_option *option)
{
    ls_text_put(text, option->help);
    if (option->put_values)
        option->put_values(text);
}

/* nullptr when memory runs out. */
static const char *plain_help(const struct ls_option *option, struct ls_arena *arena)
{
    LS_AUTO(ls_text_free) struct ls_text marked = {};
    ls_help_put_option(&marked, option);
    char *plain = ls_arena_array(arena, marked.length + 1, 1);
    if (!plain || marked.failed)
        return nullptr;
    char *end = plain;
    for (size_t i = 0; i < marked.length; i++)
        if (!strchr("{}", marked.bytes[i]))
            *end++ = marked.bytes[i];
    *end = '\0';
    return plain;
}

static struct ls_error *print_options(const struct ls_option_group *groups)
{
    LS_AUTO(ls_spellings_free) struct ls_spellings spellings = {};
    LS_TRY(ls_spellings_list(groups, &spellings));

    LS_AUTO(ls_vector_free) LS_VECTOR(struct argp_option) rows = {};
    for (const struct ls_option_group *group = groups; group->options; group++) {
        if (group->title && group->options->name)
            LS_NEED(LS_PUSH(&rows, (struct argp_option){.doc = group->title}));
        LS_FOR_EACH(spelling, &spellings.list) {
            if (spelling->group != group || !ls_spelling_is_shown(spelling))
                continue;
            bool optional = ls_spelling_value_rule(spelling) == optional_argument;
            struct argp_option row = {spelling->name, spelling->letter, spelling->option->value,
                                      optional ? OPTION_ARG_OPTIONAL : 0,
                                      plain_help(spelling->option, &spellings.arena)};
            LS_NEED(row.doc && LS_PUSH(&rows, row));
        }
    }
    LS_NEED(LS_PUSH(&rows, (struct argp_option){}));
    argp_help(&(struct argp){.options = rows.items}, stdout, ARGP_HELP_LONG, nullptr);
    return nullptr;
}

static void print_commands(const struct ls_command *const *commands)
{
    enum {
        NAME_WIDTH = 12
    };
    printf(" Commands:\n");
    for (; *commands; commands++) {
        const struct ls_command *command = *commands;
        printf("  %s %-*s %s\n", command->name, NAME_WIDTH - (int)strlen(command->name),
               command->subcommand ? command->subcommand : "", command->summary);
    }
    printf("\n");
}

struct ls_error *ls_help_print(const struct ls_command *command,
                               const struct ls_option_group *groups,
                               const struct ls_command *const *commands)
{
    LS_AUTO(ls_text_free) struct ls_text usage = {};
    ls_help_put_name(&usage, command, ' ');
    ls_help_put_usage(&usage, command);
    printf("%s.\n\nExamples:\n%s\nUsage: %s\n\n%s\n", command->summary, command->examples,
           ls_text_string(&usage), command->description);
    LS_NEED(!usage.failed);
    if (commands)
        print_commands(commands);
    LS_TRY(print_options(groups));
    printf("\n Exit status:\n");
    const struct ls_exit_status *status;
    for (size_t i = 0; (status = ls_help_exit_status(command, i)); i++)
        printf("  %-6s %s\n", status->number, status->meaning);
    return ls_help_flush();
}

struct ls_error *ls_help_flush(void)
{
    return fflush(stdout) || ferror(stdout) ? ls_fail_errno("cannot write to standard output")
                                            : nullptr;
}
