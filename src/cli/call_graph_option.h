/* --call-graph, as the reports share it. */
#pragma once

#include "analysis/call_options.h"

#define LS_CALL_GRAPH_HELP                                                                         \
    "How to show call chains: {graph}, {fractal}, {flat}, {folded} or {none}; a least "            \
    "percentage; {caller} or {callee}; {function}, {srcline} or {address}; {percent}, {period} "   \
    "or {count}"

static inline struct ls_error *ls_option_call_graph(void *calls, const char *value)
{
    return ls_call_options_parse(calls, value);
}
