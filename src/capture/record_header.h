/* The eight bytes that open every record. */
#pragma once

#include "base/cursor.h"
#include "capture/format.h"

struct ls_record_header {
    uint32_t type; /* enum ls_record_type */
    uint16_t misc;
    uint16_t size; /* these eight bytes included */
};

/* The caller has checked that the bytes are there. */
static inline struct ls_record_header ls_record_header_at(const uint8_t *bytes, bool swap)
{
    return (struct ls_record_header){ls_load32(bytes, swap), ls_load16(bytes + 4, swap),
                                     ls_load16(bytes + 6, swap)};
}

/*
 * Whether a record is a sample of a size that the caller expects. A loop that steps by that size
 * need not wait for one header to find the next.
 */
static inline bool ls_is_sample_of_size(const uint8_t *bytes, uint16_t size, bool swap)
{
    uint64_t expected =
        swap ? (uint64_t)__builtin_bswap16(size) << 48 | __builtin_bswap32(LS_RECORD_SAMPLE)
             : (uint64_t)size << 48 | LS_RECORD_SAMPLE;
    return (ls_load64(bytes, false) & ~(UINT64_C(0xffff) << 32)) == expected;
}
