/* The other forms in which perf writes a capture: to a pipe, and compressed. */
#pragma once

#include "encoder.h"

/* What a pipe has ahead of its data: the events and the features, as records. */
void put_pipe_head(const struct encoder *encoder, uint64_t features, struct ls_text *out);
/* Replaces the kernel's records with one zstd stream, flushed into records as perf does. */
void compress_data(struct encoder *encoder);

directive_fn form_directive;
