#include "cli/format.h"

#include <strings.h>

static struct ls_error *parse_format(void *target, const char *value)
{
    static const char *const names[LS_FORMATS] = {
        [LS_FORMAT_TEXT] = "text",
        [LS_FORMAT_JSON] = "json",
        [LS_FORMAT_CSV] = "csv",
    };
    struct ls_format_choice *choice = target;
    for (enum ls_format format = 0; format < LS_FORMATS; format++) {
        if (!strcmp(value, names[format])) {
            choice->chosen = format;
            choice->given = true;
            return nullptr;
        }
    }
    return ls_fail(LS_ERROR_USAGE, "unknown format '%s': --format takes one of text, json, csv",
                   value);
}

static struct ls_error *parse_colour(void *colour, const char *value)
{
    static const char *const names[] = {
        [LS_COLOUR_AUTO] = "auto",
        [LS_COLOUR_ALWAYS] = "always",
        [LS_COLOUR_NEVER] = "never",
    };
    for (enum ls_colour_mode mode = 0; mode < LS_COUNT(names); mode++) {
        if (value ? !strcasecmp(value, names[mode]) : mode == LS_COLOUR_ALWAYS) {
            *(enum ls_colour_mode *)colour = mode;
            return nullptr;
        }
    }
    return ls_fail(LS_ERROR_USAGE, "--stdio-color takes always, never or auto, not '%s'", value);
}

const struct ls_option ls_format_options[] = {
    {"format", 0, LS_OPTION_PARSED, 0, "FORMAT", "{text} (the default), {json} or {csv}",
     parse_format},
    {"stdio-color", 0, LS_OPTION_PARSED_OPTIONAL, offsetof(struct ls_format_choice, colour), "WHEN",
     "{always}, {never} or {auto} (the default: on a terminal, unless NO_COLOR is set)",
     parse_colour},
    {},
};

bool ls_format_has_colour(const struct ls_format_choice *choice, int fd)
{
    if (choice->colour != LS_COLOUR_AUTO)
        return choice->colour == LS_COLOUR_ALWAYS;
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return !(no_colour && *no_colour) && terminal && strcmp(terminal, "dumb") != 0 && isatty(fd);
}
