/*
 * The functions that are running at a frame: its symbol's, and those inlined into that. Zero it at
 * first. Each worker needs its own.
 */
#pragma once

#include "analysis/frames.h"
#include "analysis/names.h"
#include "base/intern.h"
#include "symbols/inlines.h"

struct ls_activation {
    const char *function; /* nullptr when the frame has no symbol */
    struct ls_source_line line;
    bool inlined;
};

struct ls_activations {
    /* The last answer: at least one, outermost first. The last one's line is left to the caller. */
    LS_VECTOR(struct ls_activation) list;
    struct ls_inlines inlines;
    struct ls_interner functions;
    struct ls_text scratch;
};

/* Reads DWARF only if `inlines` is set. False when memory runs out. */
[[nodiscard]] bool ls_activations_find(struct ls_activations *activations, struct ls_names *names,
                                       unsigned worker, const struct ls_frame *frame, bool inlines);
void ls_activations_free(struct ls_activations *activations);

/* Of the last answer, counted from the innermost, or from the outermost with `callers_first`. */
static inline const struct ls_activation *ls_activation_at(const struct ls_activations *activations,
                                                           size_t index, bool callers_first)
{
    return &activations->list.items[callers_first ? index : activations->list.count - 1 - index];
}
