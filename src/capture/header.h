/* The header of a perf.data file, and the sections that it points to. Private to capture/. */
#pragma once

#include "capture/capture.h"

struct ls_header {
    struct ls_extent data; /* the records that the file holds */
    bool unfinished;       /* the recording was killed before it wrote its size */
    bool cut_short;        /* the file ends before the header says that it should */
};

/* Sets the capture's byte order and mode and, unless it is piped, its events and features. */
[[nodiscard]] struct ls_error *ls_header_read(struct ls_capture *capture, struct ls_extent file,
                                              struct ls_header *header);
