/* The GNU build-id that ties a capture to the exact binary that ran. */
#pragma once

#include "base/util.h"

enum {
    LS_BUILD_ID_MAX = 20, /* perf.data keeps no more than this */
};

struct ls_build_id {
    uint8_t bytes[LS_BUILD_ID_MAX]; /* zero past `size` */
    uint8_t size;                   /* 0 when unknown */
};
