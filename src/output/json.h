/*
 * Writes JSON into a text, as it goes: drain the text's sink at any point. The result is valid
 * UTF-8 whatever the input, and is inert on a terminal and inside an HTML script element.
 * `key` is nullptr for an item of an array and for the outermost value, and is otherwise plain
 * ASCII.
 */
#pragma once

#include "base/text.h"

enum {
    LS_JSON_LIMITED_DEPTH = 16,
};

/* Bounds a document's strings and arrays, and counts what that cuts. Do not drain such a text. */
struct ls_json_limits {
    size_t most_bytes; /* a longer string ends in an ellipsis */
    size_t most_items;
    size_t most_length; /* a longer text will be thrown away */
    uint64_t cut_texts;
    uint64_t cut_items;
    unsigned full_depth; /* of the outermost open array whose further items are cut; or 0 */
    struct ls_json_extent {
        size_t items;
        size_t end; /* the text's length after the last item that is kept */
    } open[LS_JSON_LIMITED_DEPTH];
};

struct ls_json {
    struct ls_text *text;
    unsigned line_depth; /* values nested no deeper than this start a line */
    unsigned depth;
    bool follows_value;
    struct ls_json_limits *limits; /* or nullptr */
};

void ls_json_object(struct ls_json *json, const char *key);
void ls_json_end_object(struct ls_json *json);
void ls_json_array(struct ls_json *json, const char *key);
void ls_json_end_array(struct ls_json *json);
/* Between items: whether those that are kept already pass `most_length`, so that more are no use.
 */
bool ls_json_overflows(const struct ls_json *json);

/* Each byte of invalid UTF-8 becomes U+FFFD. */
void ls_json_bytes(struct ls_json *json, const char *key, const char *bytes, size_t length);
/* nullptr gives null. */
void ls_json_string(struct ls_json *json, const char *key, const char *string);
void ls_json_unsigned(struct ls_json *json, const char *key, uint64_t value);
void ls_json_signed(struct ls_json *json, const char *key, int64_t value);
/* With six significant digits. What is not finite gives null. */
void ls_json_real(struct ls_json *json, const char *key, double value);
/* A string such as "0x7f00", since many readers round large numbers. */
void ls_json_address(struct ls_json *json, const char *key, uint64_t address);
void ls_json_bool(struct ls_json *json, const char *key, bool value);
void ls_json_null(struct ls_json *json, const char *key);
