#include "cli/format.h"

#include "base/text.h"

static const char *const names[LS_FORMATS] = {
    [LS_FORMAT_TEXT] = "text",
    [LS_FORMAT_JSON] = "json",
};

static struct ls_error *parse_format(void *target, const char *value)
{
    struct ls_format_choice *choice = target;
    LS_AUTO(ls_text_free) struct ls_text offered = {0};
    for (enum ls_format format = 0; format < LS_FORMATS; format++) {
        if (!(choice->offered & LS_BIT(format)))
            continue;
        if (!strcmp(value, names[format])) {
            choice->chosen = format;
            return NULL;
        }
        ls_text_printf(&offered, "%s%s", offered.length ? ", " : "", names[format]);
    }
    return ls_fail(LS_ERROR_USAGE, "unknown format '%s': --format takes one of %s", value,
                   ls_text_string(&offered));
}

const struct ls_option ls_format_options[] = {
    {"format", 0, LS_OPTION_PARSED, 0, "FORMAT", "text (the default) or json", parse_format},
    {0},
};
