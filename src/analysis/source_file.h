/* A source file that debug information names, read to be shown. A zeroed one is empty. */
#pragma once

#include "base/lines.h"

struct ls_source_file {
    struct ls_text text; /* a NUL follows it */
    struct ls_lines lines;
};

/* Replaces what it held. A file that is not at hand, or is not source code, has no lines. */
[[nodiscard]] struct ls_error *ls_source_file_read(struct ls_source_file *file, const char *path);
void ls_source_file_free(struct ls_source_file *file);
