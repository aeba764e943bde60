/* What -D lists of the data that the hardware wrote: trace packets as in perf, and PEBS records. */
#pragma once

#include "base/text.h"
#include "capture/capture.h"

/* Called now and then, so that the caller can write the text out and shorten it. */
typedef struct ls_error *ls_drain_fn(void *context);

/* Appends whole lines, from the "." that opens them. Only an Arm SPE trace has any. */
LS_MUST_USE struct ls_error *ls_trace_dump(const struct ls_capture *capture,
                                           const struct ls_aux_buffer *buffer, struct ls_text *text,
                                           ls_drain_fn *drain, void *context);
/* Appends a line for each record of a bare PEBS buffer. */
LS_MUST_USE struct ls_error *ls_pebs_dump(const struct ls_capture *capture, struct ls_text *text,
                                          ls_drain_fn *drain, void *context);
