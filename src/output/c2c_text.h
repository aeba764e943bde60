/* A c2c result as the text of `perf c2c report --stdio`. */
#pragma once

#include "analysis/c2c/c2c.h"
#include "output/sink.h"

/* Without `full_symbols`, long symbols and source lines are cut. */
[[nodiscard]] struct ls_error *ls_c2c_write_text(const struct ls_c2c *c2c, bool full_symbols,
                                                 struct ls_sink *sink);
