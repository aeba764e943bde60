/*
 * What some sources know of an operation beyond its data_src word: the values of the batch columns
 * from issue_latency to vector_bits. In every one of them, 0 means "not measured".
 */
#pragma once

#include "base/text.h"

enum {
    /* Stands above a 16-bit number, such as a latency, to tell a measured 0 from none. */
    LS_MEASURED = 1 << 16,
};

enum ls_access_trait {
    LS_ACCESS_ATOMICITY_KNOWN = 1 << 0, /* the next three were measured */
    LS_ACCESS_ATOMIC = 1 << 1,          /* a read-modify-write in one instruction */
    LS_ACCESS_EXCLUSIVE = 1 << 2,       /* half of a load-exclusive, store-exclusive pair */
    LS_ACCESS_ORDERED = 1 << 3,         /* it acquires or releases */
    LS_ACCESS_ATOMICITY = (1 << 4) - 1,
    LS_ACCESS_ALIGNMENT_KNOWN = 1 << 4, /* the next was measured */
    LS_ACCESS_MISALIGNED = 1 << 5,
    LS_ACCESS_ALIGNMENT = LS_ACCESS_ALIGNMENT_KNOWN | LS_ACCESS_MISALIGNED,
};

/* A unit joined with a predicate. The values order rows as perf does. */
enum ls_simd {
    LS_SIMD_PARTIAL = 1,
    LS_SIMD_EMPTY,
    LS_SIMD_FULL,
    LS_SIMD_UNPREDICATED,
    LS_SIMD_UNIT_SHIFT = 3,
    LS_SIMD_SVE = 1 << LS_SIMD_UNIT_SHIFT,
    LS_SIMD_SME = 2 << LS_SIMD_UNIT_SHIFT,
    LS_SIMD_ADVANCED = 3 << LS_SIMD_UNIT_SHIFT,
};

/* Each appends a value as reports and `script` show it, which is "N/A" if it was not measured. */
typedef void ls_put_fact_fn(struct ls_text *text, uint64_t value);
ls_put_fact_fn ls_put_measured;
ls_put_fact_fn ls_put_privilege;
ls_put_fact_fn ls_put_atomicity;
ls_put_fact_fn ls_put_misalignment;
ls_put_fact_fn ls_put_size;
ls_put_fact_fn ls_put_simd; /* as in perf, nothing for an operation that uses no SIMD unit */
