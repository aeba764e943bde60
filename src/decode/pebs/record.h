/* One PEBS record as the hardware writes it to the debug store, in any of its formats. */
#pragma once

#include "capture/raw.h"
#include "cores/intel.h"

enum {
    LS_PEBS_HEADER_SIZE = 8,
};

/* What a format lacks is 0. */
struct ls_pebs_record {
    uint64_t ip; /* in format 1, of the next instruction */
    uint64_t tsc;
    uint64_t address;
    uint64_t source; /* in the core's own encoding */
    uint64_t latency;
    uint64_t transaction; /* see decode/transaction.h */
    uint32_t abort_cost;
    uint16_t instruction_latency;
    uint16_t retire_latency;
    bool weight_is_abort;
};

/* Reads LS_PEBS_HEADER_SIZE bytes. 0 if they cannot start a record. */
size_t ls_pebs_record_size(enum ls_raw_format format, const uint8_t *bytes);
/* Reads as many bytes as ls_pebs_record_size gave. `core` is nullptr if it is unknown. */
struct ls_pebs_record ls_pebs_record_read(enum ls_raw_format format,
                                          const struct ls_intel_core *core, const uint8_t *bytes);
