/*
 * Where the samples of one event keep each field. A sample is three runs of fixed fields with parts
 * of varying size between them, so a field is an offset into one of the runs. With no such parts,
 * all fields are in the first run.
 */
#pragma once

#include "base/cursor.h"
#include "capture/event.h"

enum ls_sample_run {
    LS_RUN_HEAD,    /* up to the period */
    LS_RUN_WEIGHTS, /* after the user stack: weight, data source, transaction */
    LS_RUN_PAGES,   /* after the interrupt registers: physical address and page sizes */
    LS_RUNS,
};

enum ls_sample_field {
    LS_FIELD_ID,
    LS_FIELD_IP,
    LS_FIELD_PID,
    LS_FIELD_TID,
    LS_FIELD_TIME,
    LS_FIELD_ADDR,
    LS_FIELD_CPU,
    LS_FIELD_PERIOD,
    LS_FIELD_WEIGHT,
    LS_FIELD_WEIGHT2,
    LS_FIELD_WEIGHT3,
    LS_FIELD_DATA_SRC,
    LS_FIELD_TRANSACTION,
    LS_FIELD_PHYS_ADDR,
    LS_FIELD_DATA_PAGE_SIZE,
    LS_FIELD_CODE_PAGE_SIZE,
    LS_FIELDS,
};

/* A field is (the word at `offset` >> shift & mask) | absent. One that is absent has no mask. */
struct ls_field_place {
    uint64_t mask;
    uint64_t absent;
    uint16_t run;
    uint16_t offset;
    uint32_t shift;
};

struct ls_sample_layout {
    const struct ls_attr *attr;
    struct ls_field_place fields[LS_FIELDS];
    uint16_t run_sizes[LS_RUNS];
    uint16_t fixed_size; /* of a whole body when it has no varying parts; otherwise 0 */
    uint8_t user_register_count;
    uint8_t interrupt_register_count;
};

struct ls_sample_layout ls_sample_layout_of(const struct ls_attr *attr, bool swap);

/* Reads eight bytes even for an absent field, so the buffer needs that much slack. */
static inline uint64_t ls_sample_field(const struct ls_field_place *place, const uint8_t *run,
                                       bool swap)
{
    return (ls_load64(run + place->offset, swap) >> place->shift & place->mask) | place->absent;
}
