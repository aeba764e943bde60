/* Call stacks for other tools. Each appends to the sink, and leaves the last flush to the caller.
 */
#pragma once

#include "analysis/stacks/stacks.h"
#include "output/sink.h"

/* pprof's profile.proto, in gzip. */
[[nodiscard]] struct ls_error *ls_pprof_write(const struct ls_stacks *stacks, struct ls_sink *sink);
/* A line "outer;inner WEIGHT" for each run of functions, in byte order, as flame graphs want. */
[[nodiscard]] struct ls_error *ls_folded_write(const struct ls_stacks *stacks,
                                               struct ls_sink *sink);
