#include "decode/itrace.h"

#include <ctype.h>
#include <string.h>

enum {
    USUAL_BRANCH_DEPTH = 64,
    MAX_BRANCH_DEPTH = 1024,
};

static const uint16_t groups_of_letter[UINT8_MAX + 1] = {
    ['f'] = LS_GROUP_L1D_MISS | LS_GROUP_L1D_ACCESS,
    ['m'] = LS_GROUP_LLC_MISS | LS_GROUP_LLC_ACCESS,
    ['t'] = LS_GROUP_TLB_MISS | LS_GROUP_TLB_ACCESS,
    ['b'] = LS_GROUP_BRANCH,
    ['c'] = LS_GROUP_BRANCH, /* perf does not narrow SPE's branches to calls or returns */
    ['r'] = LS_GROUP_BRANCH,
    ['a'] = LS_GROUP_REMOTE_ACCESS,
    ['M'] = LS_GROUP_MEMORY,
    ['i'] = LS_GROUP_INSTRUCTIONS,
};

/* Separators, and letters that only other kinds of trace heed. */
static const char inert_letters[] = " ,xwpoIqAZT";

static const char *skip_separators(const char *at)
{
    return at + strspn(at, " ,");
}

/* Steps over the "+x" and "-x" flags of the error and log letters. */
static const char *skip_flags(const char *at)
{
    for (;;) {
        at += strspn(at, " ");
        if ((*at != '+' && *at != '-') || !islower((unsigned char)at[1]))
            return at;
        at += 2;
    }
}

/* Reads the "Ni" that may follow 'i' or 'y'. False if it is there in another form. */
static bool read_period(const char **at, uint64_t *period)
{
    *at = skip_separators(*at);
    if (!isdigit((unsigned char)**at))
        return true;
    char *end;
    uint64_t number = strtoull(*at, &end, 10);
    *period = LS_MAX(number, 1);
    *at = skip_separators(end);
    return *(*at)++ == 'i';
}

/* Reads the number that may follow 'l'. False if it is out of range. */
static bool read_branch_depth(const char **at, uint16_t *depth)
{
    *at = skip_separators(*at);
    uint64_t number =
        isdigit((unsigned char)**at) ? strtoull(*at, nullptr, 10) : USUAL_BRANCH_DEPTH;
    *at += strspn(*at, "0123456789");
    *depth = (uint16_t)number;
    return number && number <= MAX_BRANCH_DEPTH;
}

struct ls_error *ls_itrace_parse(const char *text, struct ls_itrace *itrace)
{
    *itrace = (struct ls_itrace){.period = 1};
    for (const char *at = text ? text : "fmtbaM"; *at;) {
        unsigned char letter = *at++;
        itrace->groups |= groups_of_letter[letter];
        if (letter == 'i' || letter == 'y') {
            if (!read_period(&at, &itrace->period))
                return ls_fail(LS_ERROR_USAGE,
                               "--itrace=%s: a period must count records, as in i100i", text);
        } else if (letter == 'l') {
            if (!read_branch_depth(&at, &itrace->branch_depth))
                return ls_fail(LS_ERROR_USAGE, "--itrace=%s: a branch stack has 1 to %d entries",
                               text, MAX_BRANCH_DEPTH);
        } else if (letter == 'e' || letter == 'd') {
            at = skip_flags(at);
        } else if (letter == 's' && isdigit((unsigned char)*at)) {
            at += strspn(at, "0123456789");
        } else if (strchr("gGL", letter)) {
            return ls_fail(LS_ERROR_USAGE, "--itrace=%s: '%c' (%s) is not supported", text, letter,
                           tolower(letter) == 'g' ? "call chains" : "branch stacks");
        } else if (!groups_of_letter[letter] && !strchr(inert_letters, letter)) {
            return ls_fail(LS_ERROR_USAGE,
                           "--itrace=%s: '%c' is not understood; use M, f, m, t, a, b, l or iNi",
                           text, letter);
        }
    }
    return nullptr;
}
