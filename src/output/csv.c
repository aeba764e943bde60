#include "output/csv.h"

#include <math.h>

/* Spreadsheets may skip spaces before they look. */
static bool looks_like_formula(const char *bytes, size_t length)
{
    size_t at = 0;
    while (at < length && bytes[at] == ' ')
        at++;
    return at < length && bytes[at] && strchr("=+-@", bytes[at]);
}

/* Some locales' spreadsheets split at a semicolon. */
static bool needs_quotes(const char *bytes, size_t length)
{
    bool found = !length;
    for (size_t i = 0; i < length; i++)
        found |= bytes[i] == ',' || bytes[i] == '"' || bytes[i] == ';';
    return found;
}

void ls_csv_bytes(struct ls_csv *csv, const char *bytes, size_t length)
{
    ls_csv_field(csv);
    bool quoted = needs_quotes(bytes, length);
    if (quoted)
        ls_text_char(csv->text, '"');
    if (looks_like_formula(bytes, length))
        ls_text_char(csv->text, '\'');
    for (const char *quote; quoted && length && (quote = memchr(bytes, '"', length));) {
        size_t through = quote + 1 - bytes;
        ls_text_printable(csv->text, bytes, through);
        ls_text_char(csv->text, '"');
        bytes += through;
        length -= through;
    }
    ls_text_printable(csv->text, bytes, length);
    if (quoted)
        ls_text_char(csv->text, '"');
}

void ls_csv_string(struct ls_csv *csv, const char *string)
{
    if (string)
        ls_csv_bytes(csv, string, strlen(string));
    else
        ls_csv_field(csv);
}

void ls_csv_unsigned(struct ls_csv *csv, uint64_t value)
{
    ls_csv_field(csv);
    ls_text_unsigned(csv->text, value, 0, ' ');
}

void ls_csv_signed(struct ls_csv *csv, int64_t value)
{
    ls_csv_field(csv);
    ls_text_signed(csv->text, value, 0, ' ');
}

void ls_csv_real(struct ls_csv *csv, double value)
{
    ls_csv_field(csv);
    if (isfinite(value))
        ls_text_printf(csv->text, "%.6g", value);
}

void ls_csv_address(struct ls_csv *csv, uint64_t address)
{
    ls_csv_field(csv);
    ls_text_put(csv->text, "0x");
    ls_text_hex(csv->text, address, 0, '0');
}

void ls_csv_bool(struct ls_csv *csv, bool value)
{
    ls_csv_field(csv);
    ls_text_put(csv->text, value ? "true" : "false");
}
