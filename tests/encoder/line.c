#include "line.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void fail(const struct line *line, const char *format, ...)
{
    fputs("linesight-encode: ", stderr);
    if (line)
        fprintf(stderr, "line %u: ", line->number);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(EXIT_FAILURE);
}

/* Cuts the next word out of the text and removes its quotes. */
static char *next_word(const struct line *line, char **text)
{
    char *word = *text + strspn(*text, " \t\r\n");
    if (!*word || *word == '#')
        return nullptr;
    char *in = word;
    char *out = word;
    bool quoted = false;
    for (; *in && (quoted || !isspace((unsigned char)*in)); in++) {
        if (*in == '"')
            quoted = !quoted;
        else
            *out++ = *in;
    }
    if (quoted)
        fail(line, "a quote is not closed");
    *text = *in ? in + 1 : in;
    *out = '\0';
    return word;
}

void line_parse(struct line *line, char *text)
{
    line->arguments.count = 0;
    line->directive = next_word(line, &text);
    for (char *word; (word = next_word(line, &text));) {
        const char *key = strsep(&word, "=");
        NEED(LS_PUSH(&line->arguments, (struct argument){key, word ? word : "1"}));
    }
}

void line_check_all_used(const struct line *line)
{
    LS_FOR_EACH(argument, &line->arguments)
        if (!argument->used)
            fail(line, "'%s' has no key '%s'", line->directive, argument->key);
}

const char *line_text(struct line *line, const char *key, const char *fallback)
{
    const char *value = line->defaults ? line_text(line->defaults, key, fallback) : fallback;
    LS_FOR_EACH(argument, &line->arguments) {
        if (strcmp(argument->key, key) == 0) {
            argument->used = true;
            value = strcmp(argument->value, "-") == 0 ? fallback : argument->value;
        }
    }
    return value;
}

const char *line_required(struct line *line, const char *key)
{
    const char *text = line_text(line, key, nullptr);
    if (!text)
        fail(line, "'%s' needs '%s'", line->directive, key);
    return text;
}

uint64_t parse_number(const struct line *line, const char *text)
{
    static const struct name units[] = {
        {"", 1},        {"k", 1000},    {"m", 1000000}, {"g", 1000000000},
        {"K", 1 << 10}, {"M", 1 << 20}, {"G", 1 << 30},
    };
    char *unit;
    uint64_t value = strtoull(text, &unit, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    for (size_t i = 0; unit != text && i < LS_COUNT(units); i++)
        if (strcmp(unit, units[i].name) == 0)
            return value * units[i].value;
    fail(line, "'%s' is not a number or a known name", text);
}

uint64_t parse_name(const struct line *line, const struct name *names, const char *text)
{
    for (; names->name; names++)
        if (strcmp(names->name, text) == 0)
            return names->value;
    return parse_number(line, text);
}

void parse_range(const struct line *line, const char *text, uint64_t *low, uint64_t *high)
{
    char *rest = ls_arena_string(line->arena, text);
    NEED(rest);
    *low = parse_number(line, strsep(&rest, "-"));
    *high = rest ? parse_number(line, rest) : *low;
}

char *next_item(const struct line *line, const char **list)
{
    if (!*list || !**list)
        return nullptr;
    size_t length = strcspn(*list, ",");
    char *item = ls_arena_copy(line->arena, *list, length);
    NEED(item);
    *list += length + ((*list)[length] == ',');
    return item;
}

uint64_t line_number(struct line *line, const char *key, uint64_t fallback)
{
    const char *text = line_text(line, key, nullptr);
    return text ? parse_number(line, text) : fallback;
}

uint64_t line_within(struct line *line, const char *key, uint64_t fallback, uint64_t low,
                     uint64_t high)
{
    uint64_t value = line_number(line, key, fallback);
    if (value < low || value > high)
        fail(line, "'%s' must be from %ju to %ju", key, (uintmax_t)low, (uintmax_t)high);
    return value;
}

bool line_flag(struct line *line, const char *key)
{
    return line_number(line, key, 0) != 0;
}

uint64_t line_names(struct line *line, const char *key, const struct name *names,
                    const char *fallback)
{
    const char *list = line_text(line, key, fallback);
    uint64_t value = 0;
    for (const char *item; (item = next_item(line, &list));)
        value |= parse_name(line, names, item);
    return value;
}

void line_hex(struct line *line, const char *key, struct ls_text *bytes)
{
    const char *text = line_text(line, key, "");
    for (text += strspn(text, " "); *text; text += 2 + strspn(text + 2, " ")) {
        if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
            fail(line, "'%s' needs pairs of hex digits", key);
        const char pair[] = {text[0], text[1], '\0'};
        ls_text_char(bytes, (char)strtoul(pair, nullptr, 16));
    }
}
