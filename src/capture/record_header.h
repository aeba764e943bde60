/* The eight bytes that open every record. */
#pragma once

#include "base/cursor.h"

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
