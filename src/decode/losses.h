/* What a capture should hold and does not: lost while recording, or dropped while decoding. */
#pragma once

#include "capture/capture.h"

struct ls_losses {
    /* What the kernel reported. */
    uint64_t lost_records; /* of any type, to a full ring buffer: the sum of the LOST records */
    uint64_t lost_samples; /* the sum of the LOST_SAMPLES records, less what a BPF filter dropped */
    uint64_t trace_writes; /* AUX records; each of the next three counts those with a flag */
    uint64_t truncated;    /* the trace buffer was full, so sampling paused */
    uint64_t partial;      /* the data has gaps */
    uint64_t collided;     /* samples were skipped while an earlier one was in flight */
    /* Records that the decoders dropped. */
    uint64_t malformed;
    uint64_t cut_off;
};

/* What the kernel reported; the rest is 0. */
struct ls_losses ls_losses_recorded(const struct ls_capture *capture);
/* A line for each kind of loss that there was. */
void ls_losses_warn(const struct ls_losses *losses, const struct ls_log *log);
