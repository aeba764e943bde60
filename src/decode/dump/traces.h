/* What -D lists of the data that the hardware wrote: trace packets as in perf, and PEBS records. */
#pragma once

#include "decode/dump.h"

/* Appends whole lines, from the "." that opens them. Only an Arm SPE trace has any. */
[[nodiscard]] struct ls_error *ls_trace_dump(const struct ls_capture *capture,
                                             const struct ls_aux_buffer *buffer,
                                             struct ls_text *text, ls_drain_fn *drain,
                                             void *context);
/* Appends a line for each record of a bare PEBS buffer. */
[[nodiscard]] struct ls_error *ls_pebs_dump(const struct ls_capture *capture, struct ls_text *text,
                                            ls_drain_fn *drain, void *context);
