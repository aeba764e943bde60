/* What the files of this folder share. */
#pragma once

#include "base/text.h"
#include "capture/raw_records.h"
#include "decode/samples/parts.h"

/* What follows the name of a record that is not a sample, to the end of its last line. */
void ls_record_put_fields(const struct ls_capture *capture, const struct ls_record *record,
                          struct ls_text *text);

struct ls_dumped_sample {
    const struct ls_sample_layout *layout;
    struct ls_sample_parts parts;
    uint64_t fields[LS_FIELDS];
    uint16_t misc;
};

/* The same for a sample. */
void ls_sample_put_fields(const struct ls_dumped_sample *sample, struct ls_text *text);
