/* What the files of this folder share. */
#pragma once

#include "base/text.h"
#include "capture/raw_records.h"
#include "decode/samples/layout.h"

/* printf for text from a capture: the result is made printable, so it cannot hold a newline. */
LS_PRINTF(2) void ls_put_inert(struct ls_text *text, const char *format, ...);
/* The same, and then a newline. */
#define LS_PUT_LINE(text, ...) (ls_put_inert(text, __VA_ARGS__), ls_text_char(text, '\n'))

/* perf's name for a type of record, or NULL. */
const char *ls_record_name(uint32_t type);
/* ", name = value" for each member that is set. */
void ls_attr_put(const struct ls_machine *machine, const struct ls_attr *attr,
                 struct ls_text *text);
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
