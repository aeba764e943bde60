/* Reads a capture's records again, one by one and as they stand in the file, in bounded memory. */
#pragma once

#include "capture/capture.h"
#include "capture/record_header.h"

/* Its pointers last until the visitor returns. */
struct ls_raw_record {
    struct ls_record_header header;
    const uint8_t *bytes;       /* header.size of them */
    struct ls_record record;    /* without `when`; a sample's is not split from any sample id */
    uint64_t time;              /* from the sample id */
    struct ls_aux_buffer trace; /* of an AUXTRACE record */
};

typedef struct ls_error *ls_raw_record_fn(void *context, const struct ls_raw_record *raw);

/* `stretch` is one of the capture's. */
[[nodiscard]] struct ls_error *ls_raw_records_visit(const struct ls_capture *capture,
                                                    struct ls_extent stretch,
                                                    ls_raw_record_fn *visit, void *context);
