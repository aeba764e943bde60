#include "cli/options.h"

#include "base/text.h"

#include <argp.h>
#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <strings.h>

enum {
    OPERAND = 1,       /* what getopt returns for a word that is not an option */
    FIRST_LONG = 0x100 /* it returns this plus an index for a long option */
};

/* One way to write an option. */
struct spelling {
    const char *name;
    char letter;
    bool negated;
    const struct ls_option *option;
    const struct ls_option_group *group;
};

struct spellings {
    LS_VECTOR(struct spelling) list;
    struct ls_arena arena;
};

static void free_spellings(struct spellings *spellings)
{
    ls_vector_free(&spellings->list);
    ls_arena_free(&spellings->arena);
}

static struct spelling *find_name(const struct spellings *spellings, const char *name)
{
    LS_FOR_EACH(spelling, &spellings->list)
        if (!strcmp(spelling->name, name))
            return spelling;
    return NULL;
}

static const struct spelling *find_key(const struct spellings *spellings, int key)
{
    if (key >= FIRST_LONG)
        return &spellings->list.items[key - FIRST_LONG];
    LS_FOR_EACH(spelling, &spellings->list)
        if (key && spelling->letter == key)
            return spelling;
    return NULL;
}

static bool add_option(struct spellings *spellings, const struct ls_option_group *group,
                       const struct ls_option *option)
{
    struct spelling *earlier = find_name(spellings, option->name);
    if (earlier && earlier->option->kind == LS_OPTION_LETTER) {
        earlier->option = option;
        earlier->group = group;
    }
    struct spelling spelling = {option->name, option->letter, false, option, group};
    if (find_key(spellings, option->letter))
        spelling.letter = 0;
    return earlier || LS_PUSH(&spellings->list, spelling);
}

static bool add_negation(struct spellings *spellings, struct spelling spelling)
{
    if (spelling.option->parse)
        return true;
    spelling.name = strncmp(spelling.name, "no-", 3)
                        ? ls_arena_printf(&spellings->arena, "no-%s", spelling.name)
                        : spelling.name + 3;
    spelling.letter = 0;
    spelling.negated = true;
    return spelling.name &&
           (find_name(spellings, spelling.name) || LS_PUSH(&spellings->list, spelling));
}

static struct ls_error *list_spellings(const struct ls_option_group *groups,
                                       struct spellings *spellings)
{
    for (const struct ls_option_group *group = groups; group->options; group++)
        for (const struct ls_option *option = group->options; option->name; option++)
            LS_NEED(add_option(spellings, group, option));
    for (size_t i = 0, count = spellings->list.count; i < count; i++)
        LS_NEED(add_negation(spellings, spellings->list.items[i]));
    return NULL;
}

static int value_rule(const struct spelling *spelling)
{
    enum ls_option_kind kind = spelling->option->kind;
    if (kind == LS_OPTION_PARSED_ATTACHED || kind == LS_OPTION_PARSED_OPTIONAL ||
        kind == LS_OPTION_PASSED_ATTACHED || kind == LS_OPTION_REFUSED)
        return optional_argument;
    return spelling->option->value && !spelling->negated ? required_argument : no_argument;
}

struct ls_error *ls_option_number(const char *name, const char *value, unsigned least,
                                  unsigned most, unsigned *number)
{
    char *end;
    unsigned long long parsed = strtoull(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || parsed < least || parsed > most)
        return ls_fail(LS_ERROR_USAGE, "--%s needs a number from %u to %u, not '%s'", name, least,
                       most, value);
    *number = (unsigned)parsed;
    return NULL;
}

struct ls_error *ls_option_access_types(const char *value, bool *loads, bool *stores)
{
    for (const char *word = value;; word++) {
        size_t length = strcspn(word, ",");
        if (length == strlen("load") && strncasecmp(word, "load", length) == 0)
            *loads = true;
        else if (length == strlen("store") && strncasecmp(word, "store", length) == 0)
            *stores = true;
        else
            return ls_fail(LS_ERROR_USAGE, "--type takes load, store or both, not '%s'", value);
        word += length;
        if (!*word)
            return NULL;
    }
}

static struct ls_error *pass_on(struct ls_passed_options *passed, const char *name,
                                const char *value)
{
    const char *word =
        ls_arena_printf(&passed->arena, "--%s%s%s", name, value ? "=" : "", value ? value : "");
    LS_NEED(word && LS_PUSH(&passed->words, word));
    return NULL;
}

static struct ls_error *refuse(const struct spelling *spelling)
{
    const char letter[] = {' ', '(', '-', spelling->letter, ')', 0};
    const char *advice = spelling->option->help;
    return ls_fail(LS_ERROR_USAGE, "perf's option --%s%s is not supported%s%s", spelling->name,
                   spelling->letter ? letter : "", advice ? ": " : "", advice ? advice : "");
}

static struct ls_error *apply(const struct spelling *spelling, const char *value)
{
    const struct ls_option *option = spelling->option;
    void *member = (char *)spelling->group->target + option->offset;
    switch (option->kind) {
    case LS_OPTION_FLAG:
        *(bool *)member = !spelling->negated;
        return NULL;
    case LS_OPTION_COUNTER:
        *(unsigned *)member = spelling->negated ? 0 : *(unsigned *)member + 1;
        return NULL;
    case LS_OPTION_NUMBER:
        return ls_option_number(option->name, value ? value : "0", 0, UINT_MAX, member);
    case LS_OPTION_TEXT:
        *(const char **)member = value && *value ? value : NULL;
        return NULL;
    case LS_OPTION_IGNORED:
        return NULL;
    case LS_OPTION_REFUSED:
        return refuse(spelling);
    case LS_OPTION_PASSED:
    case LS_OPTION_PASSED_ATTACHED:
        return pass_on(member, spelling->name, value);
    default:
        return option->parse(member, value);
    }
}

/* Says why getopt returned `key`, which is ':' or '?', on reading `word`. */
static struct ls_error *explain(const struct spellings *spellings, int key, const char *word)
{
    const struct spelling *known = find_key(spellings, optopt);
    if (known)
        return ls_fail(LS_ERROR_USAGE, "option --%s %s", known->name,
                       key == ':' ? "needs a value" : "takes no value");
    if (optopt)
        return ls_fail(LS_ERROR_USAGE, "unknown option -%c", optopt);

    int length = (int)strcspn(word, "=");
    const char *match = NULL;
    LS_FOR_EACH(spelling, &spellings->list) {
        if (strncmp(spelling->name, word + 2, length - 2) != 0)
            continue;
        if (match)
            return ls_fail(LS_ERROR_USAGE, "option %.*s is ambiguous: it could be --%s or --%s",
                           length, word, match, spelling->name);
        match = spelling->name;
    }
    return ls_fail(LS_ERROR_USAGE, "unknown option %.*s", length, word);
}

static struct ls_error *read_words(const struct spellings *spellings, const char *letters,
                                   const struct option *names, struct ls_arguments *arguments)
{
    char **words = arguments->words;
    int operands = 0;
    optind = 0;
    for (int key; (key = getopt_long(arguments->count, words, letters, names, NULL)) != -1;) {
        if (key == OPERAND) {
            words[operands++] = optarg;
            if (arguments->ends_at_operand)
                break;
            continue;
        }
        const struct spelling *spelling = find_key(spellings, key);
        if (!spelling)
            return explain(spellings, key, words[optind - 1]);
        const char *value = value_rule(spelling) == no_argument ? NULL : optarg;
        if (!value && spelling->option->kind == LS_OPTION_PARSED_OPTIONAL &&
            optind < arguments->count && words[optind][0] != '-')
            value = words[optind++];
        LS_TRY(apply(spelling, value));
    }
    while (optind < arguments->count)
        words[operands++] = words[optind++];
    arguments->count = operands;
    return NULL;
}

struct ls_error *ls_options_parse(const struct ls_option_group *groups,
                                  struct ls_arguments *arguments)
{
    LS_AUTO(free_spellings) struct spellings spellings = {0};
    LS_TRY(list_spellings(groups, &spellings));
    struct option *names =
        ls_arena_array(&spellings.arena, spellings.list.count + 1, sizeof(*names));
    LS_NEED(names);

    LS_AUTO(ls_text_free) struct ls_text letters = {0};
    ls_text_put(&letters, "-:"); /* keep the words in order, and print nothing */
    for (size_t i = 0; i < spellings.list.count; i++) {
        const struct spelling *spelling = &spellings.list.items[i];
        names[i] = (struct option){spelling->name, value_rule(spelling), NULL, FIRST_LONG + (int)i};
        if (spelling->letter) {
            ls_text_char(&letters, spelling->letter);
            ls_text_repeat(&letters, ':', names[i].has_arg);
        }
    }
    const char *letter_string = ls_text_string(&letters);
    LS_NEED(!letters.failed);
    return read_words(&spellings, letter_string, names, arguments);
}

struct ls_error *ls_options_print(const struct ls_option_group *groups)
{
    LS_AUTO(free_spellings) struct spellings spellings = {0};
    LS_TRY(list_spellings(groups, &spellings));

    LS_AUTO(ls_vector_free) LS_VECTOR(struct argp_option) rows = {0};
    for (const struct ls_option_group *group = groups; group->options; group++) {
        if (group->title && group->options->name)
            LS_NEED(LS_PUSH(&rows, (struct argp_option){.doc = group->title}));
        LS_FOR_EACH(spelling, &spellings.list) {
            const struct ls_option *option = spelling->option;
            if (spelling->group != group || spelling->negated || !option->help ||
                option->kind == LS_OPTION_REFUSED)
                continue;
            int flags = value_rule(spelling) == optional_argument ? OPTION_ARG_OPTIONAL : 0;
            struct argp_option row = {option->name, spelling->letter, option->value, flags,
                                      option->help};
            LS_NEED(LS_PUSH(&rows, row));
        }
    }
    LS_NEED(LS_PUSH(&rows, (struct argp_option){0}));
    argp_help(&(struct argp){.options = rows.items}, stdout, ARGP_HELP_LONG, NULL);
    return NULL;
}
