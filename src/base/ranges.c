#include "base/ranges.h"

#include <ctype.h>
#include <string.h>

bool ls_range_next(const char **list, struct ls_range *range)
{
    const char *start = *list + strspn(*list, " ");
    if (!isdigit((unsigned char)*start))
        return false;
    char *end;
    range->first = range->last = strtoull(start, &end, 10);
    if (*end == '-' && isdigit((unsigned char)end[1]))
        range->last = strtoull(end + 1, &end, 10);
    if (range->last < range->first || (*end && *end != ','))
        return false;
    *list = end + (*end == ',');
    return true;
}
