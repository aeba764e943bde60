/* How many threads were running at each moment, as perf counts them from switch records. */
#pragma once

#include "capture/capture.h"

struct ls_parallelism {
    LS_VECTOR(uint64_t) moments; /* at which the number changes */
    LS_VECTOR(uint16_t) threads; /* from each of those on */
};

/* Whether any event asked for switch records. */
bool ls_parallelism_recorded(const struct ls_capture *capture);
[[nodiscard]] struct ls_error *ls_parallelism_build(const struct ls_capture *capture,
                                                    struct ls_parallelism *parallelism);
void ls_parallelism_free(struct ls_parallelism *parallelism);

/* At least 1. `hint` starts at 0, and speeds up a question about a moment near the last one. */
unsigned ls_parallelism_at(const struct ls_parallelism *parallelism, uint64_t when, size_t *hint);
