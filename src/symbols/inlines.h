/* Which functions were inlined at an address. Each worker needs an ls_inlines of its own. */
#pragma once

#include "base/vector.h"
#include "symbols/debug_info.h"

struct ls_inlined_call {
    const char *function;       /* may be mangled; lasts as long as the DWARF does */
    struct ls_source_line site; /* the call, in the function that this one was inlined into */
};

/* Zero it at first. */
struct ls_inlines {
    LS_VECTOR(struct ls_inlined_call) calls; /* the last answer, outermost first */
};

/* Sets `calls` for a link-time address. `info` may be nullptr. False when memory runs out. */
[[nodiscard]] bool ls_inlines_find(struct ls_inlines *inlines, struct ls_debug_info *info,
                                   unsigned worker, uint64_t address);
void ls_inlines_free(struct ls_inlines *inlines);
