#include "output/json.h"

#include <math.h>

static void start_line(struct ls_json *json)
{
    ls_text_char(json->text, '\n');
    ls_text_repeat(json->text, ' ', 2 * (ptrdiff_t)json->depth);
}

/* Before each item, and at the end. Takes back the last item if it was one too many. */
static void limit_items(struct ls_json *json)
{
    struct ls_json_limits *limits = json->limits;
    if (!limits || json->depth >= LS_JSON_LIMITED_DEPTH)
        return;
    struct ls_json_extent *array = &limits->open[json->depth];
    if (!json->follows_value)
        array->items = 0;
    if (array->items >= limits->most_items && !limits->full_depth)
        limits->full_depth = json->depth;
    if (array->items++ <= limits->most_items) {
        array->end = json->text->length;
        return;
    }
    json->text->length = array->end;
    limits->cut_items++;
}

static void start_value(struct ls_json *json, const char *key)
{
    if (!key)
        limit_items(json);
    if (json->follows_value)
        ls_text_char(json->text, ',');
    if (json->depth && json->depth <= json->line_depth)
        start_line(json);
    else if (json->follows_value)
        ls_text_char(json->text, ' ');
    json->follows_value = true;
    if (!key)
        return;
    ls_text_char(json->text, '"');
    ls_text_put(json->text, key);
    ls_text_put(json->text, "\": ");
}

/* A member of an item that will be taken back need not be written, unless it counts as cut. */
static bool is_wasted(const struct ls_json *json, const char *key, size_t length)
{
    const struct ls_json_limits *limits = json->limits;
    return limits && limits->full_depth && key && length <= limits->most_bytes;
}

static bool start_scalar(struct ls_json *json, const char *key, size_t length)
{
    if (is_wasted(json, key, length))
        return false;
    start_value(json, key);
    return true;
}

static void open_with(struct ls_json *json, const char *key, char bracket)
{
    start_value(json, key);
    ls_text_char(json->text, bracket);
    json->depth++;
    json->follows_value = false;
}

static void close_with(struct ls_json *json, char bracket)
{
    json->depth--;
    if (json->follows_value && json->depth < json->line_depth)
        start_line(json);
    ls_text_char(json->text, bracket);
    json->follows_value = json->depth > 0;
    if (!json->depth)
        ls_text_char(json->text, '\n');
}

void ls_json_object(struct ls_json *json, const char *key)
{
    open_with(json, key, '{');
}

void ls_json_end_object(struct ls_json *json)
{
    close_with(json, '}');
}

void ls_json_array(struct ls_json *json, const char *key)
{
    open_with(json, key, '[');
}

void ls_json_end_array(struct ls_json *json)
{
    limit_items(json);
    if (json->limits && json->limits->full_depth == json->depth)
        json->limits->full_depth = 0;
    close_with(json, ']');
}

bool ls_json_overflows(const struct ls_json *json)
{
    const struct ls_json_limits *limits = json->limits;
    return limits && json->follows_value && json->depth < LS_JSON_LIMITED_DEPTH &&
           limits->open[json->depth].end > limits->most_length;
}

static bool is_plain(uint8_t byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
}

/* Controls, and the characters that end a line or turn the direction of text. */
static bool needs_escape(uint32_t code)
{
    return code < 0xa0 || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/* Appends one character that is not plain, and returns the number of bytes that it took. */
static size_t put_special(struct ls_text *text, const char *bytes, size_t left)
{
    size_t length = ls_utf8_length(bytes, left);
    if (!length) {
        ls_text_put(text, "\\ufffd");
        return 1;
    }
    uint32_t code = (uint8_t)bytes[0] & 0xffU >> length;
    for (size_t i = 1; i < length; i++)
        code = code << 6 | ((uint8_t)bytes[i] & 0x3f);
    if (code == '"' || code == '\\') {
        ls_text_char(text, '\\');
        ls_text_char(text, (char)code);
    } else if (needs_escape(code)) {
        ls_text_put(text, "\\u");
        ls_text_hex(text, code, 4, '0');
    } else {
        ls_text_bytes(text, bytes, length);
    }
    return length;
}

void ls_json_bytes(struct ls_json *json, const char *key, const char *bytes, size_t length)
{
    if (!start_scalar(json, key, length))
        return;
    ls_text_char(json->text, '"');
    size_t end = json->limits ? LS_MIN(length, json->limits->most_bytes) : length;
    size_t at = 0;
    while (at < end) {
        size_t start = at;
        while (at < end && is_plain((uint8_t)bytes[at]))
            at++;
        ls_text_bytes(json->text, bytes + start, at - start);
        if (at < end)
            at += put_special(json->text, bytes + at, length - at);
    }
    if (json->limits && at < length) {
        ls_text_put(json->text, "…");
        json->limits->cut_texts++;
    }
    ls_text_char(json->text, '"');
}

void ls_json_string(struct ls_json *json, const char *key, const char *string)
{
    if (string)
        ls_json_bytes(json, key, string, strlen(string));
    else
        ls_json_null(json, key);
}

void ls_json_unsigned(struct ls_json *json, const char *key, uint64_t value)
{
    if (!start_scalar(json, key, 0))
        return;
    ls_text_unsigned(json->text, value, 0, ' ');
}

void ls_json_signed(struct ls_json *json, const char *key, int64_t value)
{
    if (!start_scalar(json, key, 0))
        return;
    ls_text_signed(json->text, value, 0, ' ');
}

void ls_json_real(struct ls_json *json, const char *key, double value)
{
    if (!start_scalar(json, key, 0))
        return;
    if (isfinite(value))
        ls_text_printf(json->text, "%.6g", value);
    else
        ls_text_put(json->text, "null");
}

void ls_json_address(struct ls_json *json, const char *key, uint64_t address)
{
    if (!start_scalar(json, key, 0))
        return;
    ls_text_put(json->text, "\"0x");
    ls_text_hex(json->text, address, 0, '0');
    ls_text_char(json->text, '"');
}

void ls_json_bool(struct ls_json *json, const char *key, bool value)
{
    if (!start_scalar(json, key, 0))
        return;
    ls_text_put(json->text, value ? "true" : "false");
}

void ls_json_null(struct ls_json *json, const char *key)
{
    if (!start_scalar(json, key, 0))
        return;
    ls_text_put(json->text, "null");
}
