/*
 * Cuts Arm SPE buffers into chunks that can be decoded in any order, and answers what a chunk needs
 * to know of those before it in its stream. Any thread may ask.
 */
#pragma once

#include "decode/decoder.h"
#include "decode/spe/reader.h"

#include <pthread.h>

struct ls_spe_chunk {
    struct ls_extent extent;
    size_t buffer;             /* an index into the plan's buffers */
    uint64_t records_before;   /* in its buffer */
    struct ls_spe_carry carry; /* from those records */
    /* Stored by whoever reads it to its end. */
    _Atomic uint64_t malformed;
    _Atomic uint64_t cut_off;
};

struct ls_spe_buffer {
    struct ls_aux_buffer aux; /* with the CPU and thread of its stream's first buffer */
    bool starts_stream;
    uint64_t origin;         /* for ls_spe_reader_seek */
    uint64_t first_order;    /* leaves room for one record a byte in the buffers before it */
    uint64_t records_before; /* in its stream; known only when down-sampling */

    pthread_mutex_t lock; /* guards the rest */
    bool summarised;
    struct ls_spe_carry own; /* what its own records leave */
    bool inherits[LS_SPE_CARRIED_COUNT];
    struct ls_spe_carry inherited;
};

/* Both lists go by stream, then by position. */
struct ls_spe_plan {
    const struct ls_input *input;
    LS_VECTOR(struct ls_spe_buffer) buffers;
    LS_VECTOR(struct ls_spe_chunk) chunks;
};

/* `plan` starts zeroed. Free it even after a failure. */
[[nodiscard]] struct ls_error *ls_spe_plan_build(const struct ls_capture *capture,
                                                 const struct ls_decode_options *options,
                                                 struct ls_spe_plan *plan);
void ls_spe_plan_free(struct ls_spe_plan *plan);

/* Notes what was found by reading a chunk to its end. */
void ls_spe_plan_finish(const struct ls_spe_plan *plan, struct ls_spe_chunk *chunk,
                        struct ls_spe_carry carry, struct ls_spe_losses losses);

/*
 * The value left by the nearest earlier buffer of the stream that has one, or 0. No buffer is read
 * twice for this. `*scout` is the caller's spare reader, which is made when it is first needed.
 */
[[nodiscard]] struct ls_error *ls_spe_plan_look_back(const struct ls_spe_plan *plan, size_t buffer,
                                                     enum ls_spe_carried what,
                                                     struct ls_spe_reader **scout, uint64_t *value);
