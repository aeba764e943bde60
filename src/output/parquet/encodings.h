/* The encodings of values within a Parquet page. Each appends to `page`. */
#pragma once

#include "base/text.h"

/* One run of the hybrid encoding, which definition levels and dictionary indices use. */
void ls_parquet_put_repeated(struct ls_text *page, uint32_t value, size_t count, unsigned width);
/* The other kind of run, for a width of at most 32. */
void ls_parquet_put_packed(struct ls_text *page, const uint32_t *values, size_t count,
                           unsigned width);
/* The same with a width of 1, for bytes that are 0 or 1. */
void ls_parquet_put_packed_flags(struct ls_text *page, const uint8_t *flags, size_t count);
/* PLAIN booleans. */
void ls_parquet_put_flags(struct ls_text *page, const uint8_t *flags, size_t count);
/* DELTA_BINARY_PACKED. Values of a 32-bit column must be below 2^30. */
void ls_parquet_put_deltas(struct ls_text *page, const uint64_t *values, size_t count);
