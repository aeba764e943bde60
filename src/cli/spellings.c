#include "cli/spellings.h"

enum {
    OPERAND = 1,       /* what getopt returns for a word that is not an option */
    FIRST_LONG = 0x100 /* it returns this plus an index for a long option */
};

void ls_spellings_free(struct ls_spellings *spellings)
{
    ls_vector_free(&spellings->list);
    ls_text_free(&spellings->letters);
    ls_arena_free(&spellings->arena);
}

static struct ls_spelling *find_name(const struct ls_spellings *spellings, const char *name)
{
    LS_FOR_EACH(spelling, &spellings->list)
        if (!strcmp(spelling->name, name))
            return spelling;
    return nullptr;
}

static const struct ls_spelling *find_key(const struct ls_spellings *spellings, int key)
{
    if (key >= FIRST_LONG)
        return &spellings->list.items[key - FIRST_LONG];
    LS_FOR_EACH(spelling, &spellings->list)
        if (key && spelling->letter == key)
            return spelling;
    return nullptr;
}

static bool add_option(struct ls_spellings *spellings, const struct ls_option_group *group,
                       const struct ls_option *option)
{
    struct ls_spelling *earlier = find_name(spellings, option->name);
    if (earlier && earlier->option->kind == LS_OPTION_LETTER) {
        earlier->option = option;
        earlier->group = group;
    }
    struct ls_spelling spelling = {option->name, option->letter, false, option, group};
    if (find_key(spellings, option->letter))
        spelling.letter = 0;
    return earlier || LS_PUSH(&spellings->list, spelling);
}

static bool add_negation(struct ls_spellings *spellings, struct ls_spelling spelling)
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

static struct ls_error *prepare_getopt(struct ls_spellings *spellings)
{
    spellings->names =
        ls_arena_array(&spellings->arena, spellings->list.count + 1, sizeof(*spellings->names));
    LS_NEED(spellings->names);
    ls_text_put(&spellings->letters, "-:"); /* keep the words in order, and print nothing */
    for (size_t i = 0; i < spellings->list.count; i++) {
        const struct ls_spelling *spelling = &spellings->list.items[i];
        int rule = ls_spelling_value_rule(spelling);
        spellings->names[i] = (struct option){spelling->name, rule, nullptr, FIRST_LONG + (int)i};
        if (spelling->letter) {
            ls_text_char(&spellings->letters, spelling->letter);
            ls_text_repeat(&spellings->letters, ':', rule);
        }
    }
    ls_text_char(&spellings->letters, '\0');
    LS_NEED(!spellings->letters.failed);
    return nullptr;
}

struct ls_error *ls_spellings_list(const struct ls_option_group *groups,
                                   struct ls_spellings *spellings)
{
    for (const struct ls_option_group *group = groups; group->options; group++)
        for (const struct ls_option *option = group->options; option->name; option++)
            LS_NEED(add_option(spellings, group, option));
    for (size_t i = 0, count = spellings->list.count; i < count; i++)
        LS_NEED(add_negation(spellings, spellings->list.items[i]));
    return prepare_getopt(spellings);
}

int ls_spelling_value_rule(const struct ls_spelling *spelling)
{
    enum ls_option_kind kind = spelling->option->kind;
    if (kind == LS_OPTION_PARSED_ATTACHED || kind == LS_OPTION_PARSED_OPTIONAL ||
        kind == LS_OPTION_PASSED_ATTACHED || kind == LS_OPTION_REFUSED)
        return optional_argument;
    return spelling->option->value && !spelling->negated ? required_argument : no_argument;
}

bool ls_spelling_is_shown(const struct ls_spelling *spelling)
{
    return !spelling->negated && spelling->option->help &&
           spelling->option->kind != LS_OPTION_REFUSED;
}

/* Says why getopt returned `key`, which is ':' or '?', on reading `word`. */
static struct ls_error *explain(const struct ls_spellings *spellings, int key, const char *word)
{
    const struct ls_spelling *known = find_key(spellings, optopt);
    if (known)
        return ls_fail(LS_ERROR_USAGE, "option --%s %s", known->name,
                       key == ':' ? "needs a value" : "takes no value");
    if (optopt)
        return ls_fail(LS_ERROR_USAGE, "unknown option -%c", optopt);

    int length = (int)strcspn(word, "=");
    const char *match = nullptr;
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

struct ls_error *ls_spellings_read(const struct ls_spellings *spellings,
                                   struct ls_arguments arguments, struct ls_token *token)
{
    char **words = arguments.words;
    optind = token->next;
    int key =
        getopt_long(arguments.count, words, spellings->letters.bytes, spellings->names, nullptr);
    *token = (struct ls_token){.value = key == OPERAND ? optarg : nullptr, .next = optind};
    if (key == -1 || key == OPERAND)
        return nullptr;
    token->spelling = find_key(spellings, key);
    if (!token->spelling)
        return explain(spellings, key, words[optind - 1]);
    if (ls_spelling_value_rule(token->spelling) != no_argument)
        token->value = optarg;
    if (!token->value && token->spelling->option->kind == LS_OPTION_PARSED_OPTIONAL &&
        token->next < arguments.count && words[token->next][0] != '-')
        token->value = words[token->next++];
    return nullptr;
}
