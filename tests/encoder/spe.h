/* Arm SPE in a capture: its metadata, and a stream of buffers for each CPU or thread. */
#pragma once

#include "encoder.h"
#include "spe_packets.h"

/* Adds a record to its stream, with the origin's time unless the capture is timeless. */
void spe_add(struct encoder *encoder, struct origin origin, const struct spe_layout *layout,
             struct spe_record *record);
/* Writes a buffer for each stream that has bytes waiting. */
void spe_flush_all(struct encoder *encoder);

directive_fn spe_directive, spe_record_directive, spe_bytes_directive, spe_flush_directive;
