/* Makes an access out of the registers of an IBS op sample, as Linux has done since 6.1. */
#pragma once

#include "decode/batch.h"
#include "decode/ibs/registers.h"

/* What only the registers give. These must be zero before ls_ibs_complete. */
#define LS_IBS_COLUMNS (LS_COLUMN(WIDTH) | LS_COLUMN(TRAITS))

/* An op event's sample type, with the fields that its registers supply. */
uint64_t ls_ibs_sample_type(uint64_t recorded);

/* Fills in what a decoded row lacks; what the kernel recorded stands. `raw` is less its size. */
void ls_ibs_complete(const struct ls_ibs_event *event, struct ls_cursor raw, struct ls_batch *batch,
                     size_t row);
