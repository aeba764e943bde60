/* An access's recorded call chain as frames: each return address with the mapping that it is in. */
#pragma once

#include "decode/batch.h"

enum {
    LS_DEFAULT_MAX_STACK = 127, /* perf's, and the kernel's */
};

/* What ls_frames_read needs of a batch. */
#define LS_FRAME_COLUMNS (LS_COLUMN(CALLCHAIN) | LS_TASK_COLUMNS)

struct ls_frame {
    uint64_t address;
    uint32_t mapping; /* 0 when there is none */
    uint32_t mode;    /* enum ls_cpu_mode */
};

/* Zero it at first, use it for any number of rows, and free it with ls_vector_free. */
typedef LS_VECTOR(struct ls_frame) ls_frames;

/*
 * Replaces `frames` with the first `max_stack` frames of a row, counted from the innermost, or from
 * the outermost with `callers_first`. A chain with an unknown marker is damaged, and has no frames.
 * False when memory runs out.
 */
[[nodiscard]] bool ls_frames_read(const struct ls_batch *batch, size_t row, size_t max_stack,
                                  bool callers_first, ls_frames *frames);

/* Starts to load a row's chain, if the batch has such a row. */
__attribute__((always_inline)) static inline void ls_frames_prefetch(const struct ls_batch *batch,
                                                                     size_t row)
{
    enum {
        FRAMES_A_LINE = 8
    };
    for (size_t i = 0; row < batch->count && i < batch->callchain[row].count; i += FRAMES_A_LINE)
        __builtin_prefetch(batch->callchain[row].ips + i);
}

/* Whether any event of the capture records call chains. */
bool ls_capture_has_call_chains(const struct ls_capture *capture);
/* Call once, if chains will be used: says which stacks perf would add to them, and we do not. */
void ls_warn_of_partial_chains(const struct ls_capture *capture, const struct ls_log *log);
