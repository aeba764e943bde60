/* How call graphs are gathered and shown: perf's -g/--call-graph value, and the options near it. */
#pragma once

#include "base/error.h"

/* What -g means when it has no value. */
#define LS_CALL_GRAPH_DEFAULT "graph,0.5,caller,function,percent"

enum ls_call_style {
    LS_CALLS_NONE,
    LS_CALLS_GRAPH,   /* a tree, in shares of the whole report */
    LS_CALLS_FRACTAL, /* a tree, in shares of each branch's parent */
    LS_CALLS_FLAT,
    LS_CALLS_FOLDED,
};

enum ls_call_order {
    LS_CALLS_ORDER_UNSET, /* the same as callee, unless ls_call_options_for_report is called */
    LS_CALLS_CALLEE,
    LS_CALLS_CALLER,
};

enum ls_call_key {
    LS_CALLS_BY_FUNCTION,
    LS_CALLS_BY_ADDRESS,
    LS_CALLS_BY_SRCLINE,
};

enum ls_call_value {
    LS_CALLS_PERCENT,
    LS_CALLS_PERIOD,
    LS_CALLS_COUNT,
};

struct ls_call_options {
    enum ls_call_style style;
    enum ls_call_order order;
    enum ls_call_key key;
    enum ls_call_value value;
    double threshold;     /* in percent; --percent-limit sets it too, and the later option wins */
    uint32_t print_limit; /* 0 for none */
    size_t max_stack;     /* --max-stack */
    bool inlines;         /* --inline */
    bool hide_unresolved; /* leaves out frames that have no symbol */
    bool requested;       /* -g asked for graphs: `report` fails if the capture has no chains */
};

/* Graphs are on unless the style is none, provided that ls_capture_has_call_chains. */
struct ls_call_options ls_call_options_default(void);
/* Applies one -g option. `text` is nullptr when it has no value. */
[[nodiscard]] struct ls_error *ls_call_options_parse(struct ls_call_options *options,
                                                     const char *text);

/*
 * Call one of these after the last option. In `mem report`, --children (the default) adds no rows
 * or columns: it only puts callers first where -g names no order. `inverted` is -G.
 */
void ls_call_options_for_report(struct ls_call_options *options, bool children, bool inverted);
void ls_call_options_for_c2c(struct ls_call_options *options);
