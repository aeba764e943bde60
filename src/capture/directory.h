/*
 * The directory of `perf record --threads` or `--kcore`. Its file `data` is a capture, and each
 * `data.N` holds more of that capture's records, with no header. Private to capture/.
 */
#pragma once

#include "capture/index.h"

/* The file that has the header: the capture's own path, unless that is a directory. */
[[nodiscard]] struct ls_error *ls_find_header_file(struct ls_capture *capture, const char **path);
/* Indexes each `data.N`, and finds the copy of kallsyms. */
[[nodiscard]] struct ls_error *ls_directory_read(struct ls_capture *capture, unsigned threads,
                                                 struct ls_shortfall *shortfall);
