/*
 * Writes CSV (RFC 4180) into a text, a field at a time: drain the text's sink at any point. The
 * result is valid UTF-8 whatever the input, and is inert on a terminal and in a spreadsheet.
 * A record is one line, and ends with a line feed.
 */
#pragma once

#include "base/text.h"

struct ls_csv {
    struct ls_text *text;
    bool follows_field;
};

/* Starts a field. With nothing appended to the text, it is empty: not measured. */
static inline void ls_csv_field(struct ls_csv *csv)
{
    if (csv->follows_field)
        ls_text_char(csv->text, ',');
    csv->follows_field = true;
}

static inline void ls_csv_end_row(struct ls_csv *csv)
{
    ls_text_char(csv->text, '\n');
    csv->follows_field = false;
}

/*
 * Each byte of a control character (tabs and line ends too) or of invalid UTF-8 becomes '?'.
 * Text that a spreadsheet would take for a formula gets a ' in front. Empty text is "".
 */
void ls_csv_bytes(struct ls_csv *csv, const char *bytes, size_t length);
/* nullptr gives an empty field. */
void ls_csv_string(struct ls_csv *csv, const char *string);
void ls_csv_unsigned(struct ls_csv *csv, uint64_t value);
void ls_csv_signed(struct ls_csv *csv, int64_t value);
/* With six significant digits. What is not finite gives an empty field. */
void ls_csv_real(struct ls_csv *csv, double value);
/* Such as 0x7f00. */
void ls_csv_address(struct ls_csv *csv, uint64_t address);
void ls_csv_bool(struct ls_csv *csv, bool value);
