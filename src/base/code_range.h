/* The link-time addresses of some machine code. */
#pragma once

#include <stdint.h>

struct ls_code_range {
    uint64_t start;
    uint64_t end; /* just past it */
};
