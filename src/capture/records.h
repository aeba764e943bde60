/* Making sense of the records that the index kept. Private to capture/. */
#pragma once

#include "capture/capture.h"

/* Applies the records that perf writes about the capture: in a pipe, the whole header is these. */
[[nodiscard]] struct ls_error *ls_records_apply_metadata(struct ls_capture *capture);
/* Splits the sample id from each of the kernel's records, and puts all records in order. */
void ls_records_order(struct ls_capture *capture);
/* Does that for one record, and returns its time. Those that perf makes up have none, and give 0.
 */
uint64_t ls_record_split_id(const struct ls_capture *capture, struct ls_record *record);
