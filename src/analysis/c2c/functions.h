/*
 * A c2c result by function, as in perf's function view: each function that reads the shown lines,
 * under it each function that stores to those lines, and under that the lines themselves.
 */
#pragma once

#include "analysis/c2c/c2c.h"
#include "analysis/table.h"

enum ls_c2c_function_level {
    LS_C2C_READER,
    LS_C2C_WRITER,
    LS_C2C_SHARED_LINE,
};

struct ls_c2c_function_row {
    enum ls_c2c_function_level level;
    uint32_t line;                  /* for a line, its index in the result */
    const struct ls_c2c_site *site; /* for a function, some place in it */
    uint64_t cycles;                /* for a reader, the latency of its loads */
    uint64_t stores;                /* the writer's to the line; above that, the sum */
};

/* Holds what `table` points to, so it must stay where it was filled. */
struct ls_c2c_functions {
    struct ls_table table;
    const struct ls_c2c *c2c;
    LS_VECTOR(struct ls_c2c_function_row) rows; /* each is followed by those below it */
    size_t readers;
    uint64_t cycles; /* of all readers */
};

/* `functions` starts zeroed. Code with no name is left out. Call it as worker 0. */
[[nodiscard]] struct ls_error *ls_c2c_functions_build(const struct ls_c2c *c2c,
                                                      struct ls_c2c_functions *functions);
void ls_c2c_functions_free(struct ls_c2c_functions *functions);
