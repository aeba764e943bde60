/* The listing of -D: each layer of a capture as it is parsed, from bytes to a vendor's packets. */
#pragma once

#include "base/text.h"
#include "capture/capture.h"

/* Called now and then, so that the caller can write the text out and shorten it. */
typedef struct ls_error *ls_drain_fn(void *context);

/* Appends every record in file order, much as `perf report -D` prints it. */
[[nodiscard]] struct ls_error *ls_dump(const struct ls_capture *capture, struct ls_text *text,
                                       ls_drain_fn *drain, void *context);

/* perf's name for a type of record, or nullptr. */
const char *ls_record_name(uint32_t type);
