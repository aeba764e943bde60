#include "analysis/call_options.h"

#include "analysis/frames.h"

enum setting {
    STYLE,
    ORDER,
    KEY,
    VALUE
};

/* Any beginning of a word will do, and the first word that fits wins. */
static const struct word {
    const char *text;
    enum setting setting;
    int choice;
} words[] = {
    {"none", STYLE, LS_CALLS_NONE},        {"graph", STYLE, LS_CALLS_GRAPH},
    {"flat", STYLE, LS_CALLS_FLAT},        {"fractal", STYLE, LS_CALLS_FRACTAL},
    {"folded", STYLE, LS_CALLS_FOLDED},    {"caller", ORDER, LS_CALLS_CALLER},
    {"callee", ORDER, LS_CALLS_CALLEE},    {"function", KEY, LS_CALLS_BY_FUNCTION},
    {"address", KEY, LS_CALLS_BY_ADDRESS}, {"srcline", KEY, LS_CALLS_BY_SRCLINE},
    {"percent", VALUE, LS_CALLS_PERCENT},  {"period", VALUE, LS_CALLS_PERIOD},
    {"count", VALUE, LS_CALLS_COUNT},
};

struct ls_call_options ls_call_options_default(void)
{
    return (struct ls_call_options){
        .style = LS_CALLS_GRAPH,
        .threshold = 0.5,
        .max_stack = LS_DEFAULT_MAX_STACK,
        .inlines = true,
    };
}

static const struct word *find_word(const char *text, size_t length)
{
    for (size_t i = 0; i < LS_COUNT(words); i++)
        if (!strncmp(words[i].text, text, length))
            return &words[i];
    return nullptr;
}

static void apply_word(struct ls_call_options *options, const struct word *word)
{
    switch (word->setting) {
    case STYLE:
        options->style = word->choice;
        break;
    case ORDER:
        options->order = word->choice;
        break;
    case KEY:
        options->key = word->choice;
        break;
    case VALUE:
        options->value = word->choice;
        break;
    }
}

static struct ls_error *parse_number(struct ls_call_options *options, const char *text, int length,
                                     bool is_threshold)
{
    if (!strncmp(text, "branch", length))
        return ls_fail(LS_ERROR_USAGE, "--call-graph: 'branch' is not supported");

    char *end;
    double number = strtod(text, &end);
    if (end == text || end + (is_threshold && *end == '%') != text + length)
        return ls_fail(LS_ERROR_USAGE,
                       "--call-graph: '%.*s' is not a number or one of graph, fractal, flat, "
                       "folded, none, caller, callee, function, address, srcline, percent, period, "
                       "count",
                       length, text);
    if (!(number >= 0 && number <= UINT32_MAX))
        return ls_fail(LS_ERROR_USAGE, "--call-graph: the %s '%.*s' is out of range",
                       is_threshold ? "threshold" : "print limit", length, text);
    if (is_threshold)
        options->threshold = number;
    else
        options->print_limit = (uint32_t)number;
    return nullptr;
}

struct ls_error *ls_call_options_parse(struct ls_call_options *options, const char *text)
{
    size_t numbers = 0;
    const char *at = text ? text : LS_CALL_GRAPH_DEFAULT;
    for (at += strspn(at, ","); *at; at += strspn(at, ",")) {
        size_t length = strcspn(at, ",");
        const struct word *word = find_word(at, length);
        if (word)
            apply_word(options, word);
        else
            LS_TRY(parse_number(options, at, (int)length, numbers++ == 0));
        if (word && word->setting == STYLE && word->choice == LS_CALLS_NONE)
            break;
        at += length;
    }
    options->requested = options->style != LS_CALLS_NONE;
    return nullptr;
}

void ls_call_options_for_report(struct ls_call_options *options, bool children, bool inverted)
{
    if (inverted || (children && options->order == LS_CALLS_ORDER_UNSET))
        options->order = LS_CALLS_CALLER;
}

void ls_call_options_for_c2c(struct ls_call_options *options)
{
    options->threshold = 0; /* perf c2c reads the threshold, and then shows every branch */
}
