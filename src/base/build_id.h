/* The GNU build-id that ties a capture to the exact binary that ran. */
#pragma once

#include "base/util.h"

#include <string.h>

enum {
    LS_BUILD_ID_MAX = 20, /* perf.data keeps no more than this */
    LS_BUILD_ID_TEXT_SIZE = 2 * LS_BUILD_ID_MAX + 1,
};

struct ls_build_id {
    uint8_t bytes[LS_BUILD_ID_MAX]; /* zero past `size` */
    uint8_t size;                   /* 0 when unknown */
};

/* Older captures pad every build-id to 20 bytes, so sizes are not compared. */
static inline bool ls_same_build_id(const struct ls_build_id *a, const struct ls_build_id *b)
{
    return a->size && b->size && memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

struct ls_build_id ls_build_id_of(const void *bytes, size_t size);
void ls_build_id_text(const struct ls_build_id *id, char text[LS_BUILD_ID_TEXT_SIZE]);
