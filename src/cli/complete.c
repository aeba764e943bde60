#include "cli/complete.h"

#include "cli/help.h"
#include "cli/spellings.h"

#include <stdio.h>

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

struct ls_error *ls_complete_command(const struct ls_command *const *commands, const char *name,
                                     const char *word)
{
    bool found = false;
    for (; *commands; commands++) {
        const struct ls_command *command = *commands;
        const char *offer = name ? command->subcommand : command->name;
        if ((name && strcmp(name, command->name) != 0) || !starts_with(offer, word))
            continue;
        if (!found)
            printf("words 0\n");
        found = true;
        printf("%s\t%s\n", offer, name || !command->subcommand ? command->summary : "");
    }
    if (!found)
        printf(name ? "words 0\n" : "files 0\n");
    return ls_help_flush();
}

/* The length of the help's first phrase, without its remarks. */
static int gist_length(const char *help)
{
    size_t length = strcspn(help, ":;(");
    return (int)(length - (length && help[length - 1] == ' '));
}

/* Those whose long names begin with `start`. */
static void offer_options(const struct ls_spellings *spellings, const char *start)
{
    LS_FOR_EACH(spelling, &spellings->list) {
        if (!ls_spelling_is_shown(spelling) || !starts_with(spelling->name, start))
            continue;
        printf("--%s\t", spelling->name);
        const char *help = spelling->option->help;
        for (int i = 0; i < gist_length(help); i++)
            if (!strchr("{}", help[i]))
                putchar(help[i]);
        putchar('\n');
    }
}

static void offer_option(const struct ls_spellings *spellings, const char *word)
{
    printf("words 0\n");
    if (starts_with("--", word))
        offer_options(spellings, "");
    else if (starts_with(word, "--"))
        offer_options(spellings, word + 2);
}

/* `value` is the end of `word`. */
static struct ls_error *offer_values(const struct ls_option *option, const char *word,
                                     const char *value)
{
    if (!option->value || !option->help) {
        printf("words 0\n");
        return nullptr;
    }
    bool is_folder = !strcmp(option->value, "DIR");
    if (is_folder || !strcmp(option->value, "FILE") || !strcmp(option->value, "PROGRAM")) {
        printf("%s %td\n", is_folder ? "folders" : "files", value - word);
        return nullptr;
    }
    const char *comma = strrchr(value, ',');
    const char *item = comma ? comma + 1 : value;
    item += strspn(item, "+-");
    bool is_list = !strcmp(option->value, "LIST") || !strcmp(option->value, "KEYS") ||
                   !strcmp(option->value, "FIELDS") || !strcmp(option->value, "STYLE");
    printf("%s %td\n", is_list ? "items" : "words", item - word);

    LS_AUTO(ls_text_free) struct ls_text help = {};
    ls_help_put_option(&help, option);
    for (const char *at = ls_text_string(&help); (at = strchr(at, '{'));)
        if (starts_with(++at, item))
            printf("%.*s\t\n", (int)strcspn(at, "}"), at);
    LS_NEED(!help.failed);
    return nullptr;
}

/* The last word is an operand, and so are the `count - 1` words before it. */
static void offer_operand(const struct ls_command *command, const struct ls_spellings *spellings,
                          struct ls_arguments arguments, int count)
{
    if (arguments.ends_at_operand)
        printf("command %d\n", count);
    else if (command->operands)
        printf("files 0\n");
    else
        offer_option(spellings, arguments.words[arguments.count - 1]);
}

static struct ls_error *offer(const struct ls_command *command,
                              const struct ls_option_group *groups, struct ls_arguments arguments)
{
    LS_AUTO(ls_spellings_free) struct ls_spellings spellings = {};
    LS_TRY(ls_spellings_list(groups, &spellings));
    const char *word = arguments.words[arguments.count - 1];
    for (struct ls_token token = {};;) {
        LS_AUTO(ls_error_cleanup)
        struct ls_error *mistake = ls_spellings_read(&spellings, arguments, &token);
        int unread = arguments.count - token.next;
        if (token.spelling && token.value && !unread)
            return offer_values(token.spelling->option, word, token.value);
        if (!unread && *word == '-') {
            offer_option(&spellings, word);
            return nullptr;
        }
        if (mistake || token.spelling || (token.value && unread && !arguments.ends_at_operand))
            continue;
        if (!token.value && unread && arguments.passed && *arguments.words[token.next] == '-')
            return offer(command, arguments.passed,
                         (struct ls_arguments){arguments.words + token.next - 1, unread + 1, true});
        offer_operand(command, &spellings, arguments, unread + !!token.value);
        return nullptr;
    }
}

struct ls_error *ls_complete_arguments(const struct ls_command *command,
                                       const struct ls_option_group *groups,
                                       struct ls_arguments arguments)
{
    LS_TRY(offer(command, groups, arguments));
    return ls_help_flush();
}
