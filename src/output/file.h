/*
 * An output file that appears under its name only when it is complete. Until then it has no name,
 * so an error or a signal leaves nothing behind, and a file that it will replace stays as it was.
 * "-", devices, FIFOs and open descriptors such as /dev/stdout are written directly.
 */
#pragma once

#include "output/sink.h"

#include <sys/types.h>

struct ls_output_file {
    struct ls_sink sink;
    bool is_open;
    char *target;  /* the path with its links followed; nullptr when written directly */
    bool linkable; /* the file system can give the unnamed file a name */
    mode_t mode;
};

/*
 * `file` starts zeroed, and is freed also after a failure. `path` must outlive it. The `inputs`,
 * which end with nullptr and may hold "-" for standard input, are refused as the target.
 */
[[nodiscard]] struct ls_error *ls_output_file_open(struct ls_output_file *file, const char *path,
                                                   const char *const *inputs);
/* Flushes the sink and gives the file its name. Call it once, with no other thread at work. */
[[nodiscard]] struct ls_error *ls_output_file_commit(struct ls_output_file *file);
/* Discards a file that was not committed. */
void ls_output_file_free(struct ls_output_file *file);
