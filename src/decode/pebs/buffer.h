/* A bare buffer of PEBS records. Opening walks it once, to cut it between records. */
#pragma once

#include "capture/capture.h"
#include "decode/pebs/record.h"

enum {
    LS_PEBS_CHUNK_SIZE = 128 * 1024, /* holds the largest record that a header can declare */
};

struct ls_pebs_buffer {
    const struct ls_capture *capture;
    const struct ls_intel_core *core; /* nullptr if it is unknown */
    LS_VECTOR(struct ls_extent) chunks;
};

/* The caller destroys `*pebs`, even after a failure. */
[[nodiscard]] struct ls_error *ls_pebs_buffer_open(const struct ls_capture *capture,
                                                   const struct ls_log *log,
                                                   struct ls_pebs_buffer **pebs);
void ls_pebs_buffer_destroy(struct ls_pebs_buffer *pebs);
LS_DEFINE_CLEANUP(ls_pebs_buffer)

/* One thread's place in one chunk. */
struct ls_pebs_cursor {
    const struct ls_pebs_buffer *pebs;
    struct ls_extent chunk;
    size_t at;
    uint8_t bytes[LS_PEBS_CHUNK_SIZE];
};

/* Release it with free. nullptr when memory runs out. */
struct ls_pebs_cursor *ls_pebs_cursor_create(const struct ls_pebs_buffer *pebs);
[[nodiscard]] struct ls_error *ls_pebs_load(struct ls_pebs_cursor *cursor, struct ls_extent chunk);
/* False at the chunk's end. `position` is the record's, as in ls_extent. */
bool ls_pebs_next(struct ls_pebs_cursor *cursor, struct ls_pebs_record *record, uint64_t *position);
