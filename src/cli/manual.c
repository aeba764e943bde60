#include "cli/manual.h"

#include "cli/help.h"
#include "cli/spellings.h"

#include <stdio.h>

/* Prints prose or shell code. What stands in braces or backquotes becomes bold. */
static void print_escaped(const char *text)
{
    static const char *const escapes[] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['~'] = "\\(ti", ['^'] = "\\(ha",
    };
    bool bold = false;
    for (const char *at = text; *at; at++) {
        unsigned char character = *at;
        if (character == '.' && (at == text || at[-1] == '\n'))
            printf("\\&");
        if (strchr("{}`", character)) {
            bold = !bold;
            printf(bold ? "\\fB" : "\\fR");
        } else if (character < LS_COUNT(escapes) && escapes[character]) {
            printf("%s", escapes[character]);
        } else {
            putchar(character);
        }
    }
}

/* Prints the text and empties it. */
static void print_built(struct ls_text *text)
{
    print_escaped(ls_text_string(text));
    text->length = 0;
}

static void print_head(const struct ls_command *command, struct ls_text *scratch)
{
    ls_help_put_name(scratch, command, '-');
    /* No word is hyphenated, as many are to be typed. */
    printf(".TH %s 1 \"\" \"linesight " LINESIGHT_VERSION "\"\n.nr HY 0\n.nh\n.ad l\n.SH NAME\n",
           ls_text_string(scratch));
    ls_text_printf(scratch, " - %s\n", command->summary);
    print_built(scratch);

    printf(".SH SYNOPSIS\n");
    ls_text_char(scratch, '`');
    ls_help_put_name(scratch, command, ' ');
    ls_text_char(scratch, '`');
    ls_help_put_usage(scratch, command);
    print_built(scratch);

    printf("\n.SH EXAMPLES\n.EX\n");
    for (const char *line = command->examples; *line; line = strchr(line, '\n') + 1) {
        line += strspn(line, " ");
        ls_text_bytes(scratch, line, strcspn(line, "\n") + 1);
    }
    print_built(scratch);
    printf(".EE\n.SH DESCRIPTION\n");
    print_escaped(command->description);
}

static void print_commands(const struct ls_command *const *commands, struct ls_text *scratch)
{
    printf(".SH COMMANDS\n");
    for (; *commands; commands++) {
        printf(".TP\n");
        ls_text_char(scratch, '`');
        ls_help_put_name(scratch, *commands, '-');
        ls_text_printf(scratch, "`(1)\n%s\n", (*commands)->summary);
        print_built(scratch);
    }
}

static void print_option(const struct ls_spelling *spelling, struct ls_text *scratch)
{
    printf(".TP\n");
    if (spelling->letter)
        ls_text_printf(scratch, "`-%c`, ", spelling->letter);
    ls_text_printf(scratch, "`--%s`", spelling->name);
    print_built(scratch);
    int rule = ls_spelling_value_rule(spelling);
    if (rule != no_argument)
        printf(rule == optional_argument ? "[=\\fI%s\\fR]" : "=\\fI%s\\fR",
               spelling->option->value);
    ls_text_char(scratch, '\n');
    ls_help_put_option(scratch, spelling->option);
    ls_text_char(scratch, '\n');
    print_built(scratch);
}

static struct ls_error *print_options(const struct ls_option_group *groups, struct ls_text *scratch)
{
    LS_AUTO(ls_spellings_free) struct ls_spellings spellings = {};
    LS_TRY(ls_spellings_list(groups, &spellings));
    printf(".SH OPTIONS\n");
    for (const struct ls_option_group *group = groups; group->options; group++) {
        if (group != groups && group->title && group->options->name)
            printf(".SS %.*s\n", (int)strcspn(group->title, ":"), group->title);
        LS_FOR_EACH(spelling, &spellings.list)
            if (spelling->group == group && ls_spelling_is_shown(spelling))
                print_option(spelling, scratch);
    }
    return nullptr;
}

struct ls_error *ls_manual_print(const struct ls_command *command,
                                 const struct ls_option_group *groups,
                                 const struct ls_command *const *commands)
{
    LS_AUTO(ls_text_free) struct ls_text scratch = {};
    print_head(command, &scratch);
    if (commands)
        print_commands(commands, &scratch);
    LS_TRY(print_options(groups, &scratch));

    printf(".SH EXIT STATUS\n");
    const struct ls_exit_status *status;
    for (size_t i = 0; (status = ls_help_exit_status(command, i)); i++) {
        printf(".TP\n");
        ls_text_printf(&scratch, "`%s`\n%s\n", status->number, status->meaning);
        print_built(&scratch);
    }
    printf(".SH SEE ALSO\n.BR %s (1)\n.PP\nThe full manual is in\n.I share/doc/linesight\n"
           "under the prefix that linesight is installed in, such as\n.IR /usr .\n",
           command->name ? "linesight" : "perf");
    LS_NEED(!scratch.failed);
    return ls_help_flush();
}
