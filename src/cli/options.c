#include "cli/options.h"

#include "cli/spellings.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

struct ls_error *ls_option_number(const char *name, const char *value, unsigned least,
                                  unsigned most, unsigned *number)
{
    char *end;
    unsigned long long parsed = strtoull(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || parsed < least || parsed > most)
        return ls_fail(LS_ERROR_USAGE, "--%s needs a number from %u to %u, not '%s'", name, least,
                       most, value);
    *number = (unsigned)parsed;
    return nullptr;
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
            return nullptr;
    }
}

static struct ls_error *pass_on(struct ls_passed_options *passed, const char *name,
                                const char *value)
{
    const char *word =
        ls_arena_printf(&passed->arena, "--%s%s%s", name, value ? "=" : "", value ? value : "");
    LS_NEED(word && LS_PUSH(&passed->words, word));
    return nullptr;
}

static struct ls_error *refuse(const struct ls_spelling *spelling)
{
    const char letter[] = {' ', '(', '-', spelling->letter, ')', 0};
    const char *advice = spelling->option->help;
    return ls_fail(LS_ERROR_USAGE, "perf's option --%s%s is not supported%s%s", spelling->name,
                   spelling->letter ? letter : "", advice ? ": " : "", advice ? advice : "");
}

static struct ls_error *apply(const struct ls_spelling *spelling, const char *value)
{
    const struct ls_option *option = spelling->option;
    void *member = (char *)spelling->group->target + option->offset;
    switch (option->kind) {
    case LS_OPTION_FLAG:
        *(bool *)member = !spelling->negated;
        return nullptr;
    case LS_OPTION_COUNTER:
        *(unsigned *)member = spelling->negated ? 0 : *(unsigned *)member + 1;
        return nullptr;
    case LS_OPTION_NUMBER:
        return ls_option_number(option->name, value ? value : "0", 0, UINT_MAX, member);
    case LS_OPTION_TEXT:
        *(const char **)member = value && *value ? value : nullptr;
        return nullptr;
    case LS_OPTION_IGNORED:
        return nullptr;
    case LS_OPTION_REFUSED:
        return refuse(spelling);
    case LS_OPTION_PASSED:
    case LS_OPTION_PASSED_ATTACHED:
        return pass_on(member, spelling->name, value);
    default:
        return option->parse(member, value);
    }
}

static struct ls_error *read_options(const struct ls_option_group *groups,
                                     struct ls_arguments *arguments)
{
    LS_AUTO(ls_spellings_free) struct ls_spellings spellings = {};
    LS_TRY(ls_spellings_list(groups, &spellings));
    int operands = 0;
    struct ls_token token = {};
    do {
        LS_TRY(ls_spellings_read(&spellings, *arguments, &token));
        if (token.spelling)
            LS_TRY(apply(token.spelling, token.value));
        else if (token.value)
            arguments->words[operands++] = token.value;
    } while (token.spelling || (token.value && !arguments->ends_at_operand));
    while (token.next < arguments->count)
        arguments->words[operands++] = arguments->words[token.next++];
    arguments->count = operands;
    return nullptr;
}

struct ls_error *ls_options_parse(const struct ls_option_group *groups,
                                  struct ls_arguments *arguments)
{
    LS_TRY(read_options(groups, arguments));
    if (!arguments->passed || !arguments->count || arguments->words[0][0] != '-')
        return nullptr;
    arguments->words--;
    arguments->count++;
    return read_options(arguments->passed, arguments);
}
