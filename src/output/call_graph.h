/* A call tree as the text that perf's --stdio reports print under a row. */
#pragma once

#include "analysis/call_tree.h"

struct ls_call_graph_format {
    const char *separator; /* between folded frames: -x's value, or nullptr for ";" */
    /* The first sort key is the symbol and there is no -F, so a trunk's first frame is left out. */
    bool row_names_symbol;
    bool colour;
};

/* Appends whole lines, or nothing. Call it after the row's own line has been ended. */
void ls_call_graph_put(const struct ls_call_tree *tree, const struct ls_call_graph_format *format,
                       struct ls_text *text);
