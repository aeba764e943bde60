#include "analysis/time_ranges.h"

#include "base/time_units.h"

#include <ctype.h>
#include <math.h>

/* Reads seconds with up to nine decimals. No digits at all give 0. */
static bool read_time(const char **text, uint64_t *time)
{
    uint64_t seconds = 0;
    for (; isdigit((unsigned char)**text); ++*text) {
        seconds = seconds * 10 + (**text - '0');
        if (seconds >= UINT64_MAX / LS_SECOND)
            return false;
    }
    *time = seconds * LS_SECOND;
    if (**text == '.')
        for (uint64_t unit = LS_SECOND / 10; isdigit((unsigned char)*++*text) && unit; unit /= 10)
            *time += (**text - '0') * unit;
    return true;
}

static bool read_times(const char **text, struct ls_range *range)
{
    if (!read_time(text, &range->first) || *(*text)++ != ',')
        return false;
    *text += strspn(*text, " ");
    if (!read_time(text, &range->last) || (**text && **text != ' '))
        return false;
    *text += strspn(*text, " ");
    if (!range->last)
        range->last = UINT64_MAX;
    return range->first <= range->last;
}

static bool read_percent(const char **text, double *share)
{
    char *end;
    *share = strtod(*text, &end) / 100;
    if (end == *text || *end != '%')
        return false;
    *text = end + 1;
    return true;
}

static bool read_shares(const char **text, struct ls_range recording, struct ls_range *range)
{
    double from = 0;
    double to;
    if (!read_percent(text, &to))
        return false;
    if (**text == '-') {
        from = to;
        ++*text;
        if (!read_percent(text, &to))
            return false;
    } else if (**text == '/') {
        char *end;
        double slice = (double)strtoul(*text + 1, &end, 10);
        *text = end;
        from = to * (slice - 1);
        to *= slice;
    }
    if (!(from >= 0 && from <= to && to <= 1) || (**text && *(*text)++ != ','))
        return false;

    /* A share stops just before the next one starts. */
    double span = (double)(recording.last - recording.first);
    range->first = recording.first + (uint64_t)fmin(round(from * span), 0x1p63);
    range->last = recording.first + (uint64_t)fmin(round(to * span), 0x1p63);
    range->last -= range->last > range->first && range->last != recording.last;
    return true;
}

bool ls_time_ranges_are_shares(const char *text)
{
    return strchr(text, '%');
}

struct ls_error *ls_time_ranges_parse(const char *text, struct ls_range recording,
                                      struct ls_time_ranges *times)
{
    bool shares = ls_time_ranges_are_shares(text);
    const char *at = text;
    do {
        struct ls_range range;
        if (!(shares ? read_shares(&at, recording, &range) : read_times(&at, &range)))
            return ls_fail(LS_ERROR_USAGE,
                           "--time '%s': expected START,STOP in seconds, or a share such as "
                           "10%%/2 or 0%%-10%%",
                           text);
        LS_NEED(LS_PUSH(&times->ranges, range));
    } while (*at);
    return nullptr;
}
