/* The perf.data container: the framing of records, and the file around them. */
#pragma once

#include "encoder.h"

#include <stdio.h>

#define MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" */

/* Returns the record's start, for end_record(). */
size_t begin_record(struct ls_text *out, uint32_t type, unsigned misc);
void end_record(struct ls_text *out, size_t start);
void put_round(struct encoder *encoder);
void write_capture(struct encoder *encoder, FILE *file);

directive_fn round_directive, record_directive;
