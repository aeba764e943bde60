/* Adds a stretch of records to a capture's chunks, buffers and records. Private to capture/. */
#pragma once

#include "capture/walk.h"

/* Where, and why, records were first left unread. */
struct ls_shortfall {
    enum ls_walk_ending ending;
    const char *file; /* for messages */
    uint64_t position;
    bool in_compressed_data; /* the position then means nothing to a user */
};

/* Compressed records are unpacked and indexed too. `shortfall` is set only if it is still clear. */
[[nodiscard]] struct ls_error *ls_index_records(struct ls_capture *capture, struct ls_extent data,
                                                unsigned threads, struct ls_shortfall *shortfall);
