/* Tells "no contention" from "this capture cannot tell". */
#include "analysis/c2c/c2c.h"

#include <inttypes.h>

#define HOW_TO_RECORD "record with `perf c2c record`"

const char *ls_c2c_lack(const uint64_t *totals, const struct ls_session *session)
{
    if (session->source->has_timers && !totals[LS_TRAIT_LOAD_SNOOP_KNOWN])
        return "timer samples hold no snoop data; `linesight explain` infers sharing from their "
               "addresses";
    if (!totals[LS_TRAIT_ANY] && session->filter)
        return "no sample passes the filters; widen them";
    if (!totals[LS_TRAIT_ANY])
        return "it has no memory samples; " HOW_TO_RECORD " while the program is busy";
    if (totals[LS_TRAIT_NOT_MEMORY] == totals[LS_TRAIT_ANY])
        return "no sample is a load or a store with a data source; " HOW_TO_RECORD;
    if (!totals[LS_TRAIT_LOAD])
        return "it has stores but no loads, and only loads show it; " HOW_TO_RECORD;
    if (totals[LS_TRAIT_LOAD_NO_ADDRESS] == totals[LS_TRAIT_LOAD])
        return "its loads have no data addresses; " HOW_TO_RECORD;
    if (!totals[LS_TRAIT_LOAD_SNOOP_KNOWN])
        return "no load says whether another core had its line; " HOW_TO_RECORD
               " on a CPU that reports data sources";
    return nullptr;
}

static void put_other_kinds(const uint64_t *totals, struct ls_text *text)
{
    uint64_t hitms = ls_traits_sum(totals, LS_TRAITS_HITM);
    ls_text_printf(text, "no contention of the displayed kind, but -d %s shows %" PRIu64 " %s",
                   hitms ? "tot" : "peer", hitms ? hitms : ls_traits_sum(totals, LS_TRAITS_PEER),
                   hitms ? "HITM loads" : "peer loads");
}

void ls_c2c_explain_absence(const struct ls_c2c *c2c, struct ls_text *text)
{
    const uint64_t *totals = c2c->totals;
    const char *lack = ls_c2c_lack(totals, c2c->session);
    if (lack)
        ls_text_printf(text, "this capture cannot tell whether there is contention: %s", lack);
    else if (!c2c->shared_lines)
        ls_text_printf(text,
                       "no contention: no HITM or peer hit among %" PRIu64
                       " sampled loads; to catch rarer contention, record for longer",
                       totals[LS_TRAIT_LOAD]);
    else if (!ls_traits_sum(totals, c2c->contention))
        put_other_kinds(totals, text);
    else if (!c2c->lines.count && !c2c->options.totals_only)
        ls_text_printf(text,
                       "contention is spread over %zu lines, each with under 0.1%% of it; "
                       "--show-all lists them",
                       c2c->shared_lines);
}
