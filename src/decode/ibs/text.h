/* IBS registers in the words of `perf report -D`. */
#pragma once

#include "base/text.h"
#include "decode/ibs/registers.h"

/*
 * Appends whole lines for a sample's raw part, less its size. Appends nothing if the event is not
 * IBS, or the registers are cut short or not valid. perf puts them after the record's hex dump.
 */
void ls_ibs_put_registers(struct ls_text *text, const struct ls_ibs_event *event,
                          struct ls_cursor raw);
