/* Keeps the capture that is in a recording's way as FILE.old, or puts it back if none is made. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct ls_record_output {
    const char *path;
    bool is_stream;  /* standard output, a pipe or a device, which is left alone */
    const char *old; /* where the earlier capture is; nullptr if there was none */
    const char
        *older; /* where the earlier FILE.old waits to be removed; nullptr if there was none */
    struct ls_arena arena;
};

enum ls_output_state {
    LS_OUTPUT_EMPTY, /* perf has not opened its events, so the command has not run */
    LS_OUTPUT_BEGUN,
    LS_OUTPUT_COMPLETE,
    LS_OUTPUT_UNKNOWN, /* a stream */
};

/* Checks that the path can be written, and clears it. */
[[nodiscard]] struct ls_error *ls_record_output_open(const char *path,
                                                     struct ls_record_output *output);
enum ls_output_state ls_record_output_state(const struct ls_record_output *output);
/* Makes the new capture final. */
void ls_record_output_keep(struct ls_record_output *output);
/* Unless the new capture was kept, leaves the files as they were before. */
void ls_record_output_close(struct ls_record_output *output);
