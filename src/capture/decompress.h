/* The records of a `perf record -z` capture. Private to capture/. */
#pragma once

#include "capture/input.h"

/*
 * Decompresses the pieces of one zstd stream into a spool, adds that to the input, and yields its
 * extent. A record may straddle two pieces. Damage ends the stream early, and sets `damaged`.
 */
[[nodiscard]] struct ls_error *ls_decompress(struct ls_input *input, const struct ls_extent *pieces,
                                             size_t count, unsigned threads,
                                             struct ls_extent *records, bool *damaged);
