/* The top layer of Arm SPE: records to accesses, with their times and threads. */
#pragma once

#include "decode/spe/chunks.h"
#include "decode/spe/metadata.h"

#define LS_SPE_FACT_COLUMNS                                                                        \
    (LS_COLUMN(ISSUE_LATENCY) | LS_COLUMN(TRANSLATION_LATENCY) | LS_COLUMN(PRIVILEGE) |            \
     LS_COLUMN(TRAITS) | LS_COLUMN(SIMD) | LS_COLUMN(VECTOR_BITS) | LS_COLUMN(JUMP) |              \
     LS_COLUMN(BRANCHES))

/* What all the threads that read one capture share. */
struct ls_spe_trace {
    const struct ls_timeline *timeline;
    struct ls_itrace itrace;
    uint16_t event;
    bool has_time;    /* some event samples the time; perf ignores timestamps otherwise */
    bool on_timeline; /* times can be compared with those of the side-band records */
    struct ls_time_conversion conversion;
    struct ls_spe_metadata metadata;
    struct ls_spe_plan plan;
    struct ls_spe_meanings meanings;
};

/* These are the reading members of struct ls_decoder_ops, with an ls_spe_trace as the state. */
void *ls_spe_cursor_create(const void *state);
void ls_spe_cursor_destroy(void *opaque);
struct ls_error *ls_spe_cursor_seek(void *opaque, size_t chunk);
struct ls_error *ls_spe_cursor_fill(void *opaque, struct ls_batch *batch);
