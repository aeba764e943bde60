/* Writes Thrift's compact protocol, in which Parquet's metadata is. Fields must ascend by id. */
#pragma once

#include "base/text.h"

enum ls_thrift_type {
    LS_THRIFT_TRUE = 1,
    LS_THRIFT_FALSE = 2,
    LS_THRIFT_BYTE = 3,
    LS_THRIFT_I32 = 5,
    LS_THRIFT_I64 = 6,
    LS_THRIFT_BINARY = 8,
    LS_THRIFT_LIST = 9,
    LS_THRIFT_STRUCT = 12,
};

/* A struct that is being written. The outermost one, or an item of a list, starts as {text}. */
struct ls_thrift {
    struct ls_text *text;
    unsigned last_field;
};

static inline uint64_t ls_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

/* A field's header, which is all of a boolean. Its id is at most 15 past the last. */
static inline void ls_thrift_field(struct ls_thrift *thrift, unsigned id, enum ls_thrift_type type)
{
    ls_text_char(thrift->text, (char)((id - thrift->last_field) << 4 | type));
    thrift->last_field = id;
}

static inline void ls_thrift_i32(struct ls_thrift *thrift, unsigned id, size_t value)
{
    ls_thrift_field(thrift, id, LS_THRIFT_I32);
    ls_text_varint(thrift->text, ls_zigzag((int64_t)value));
}

static inline void ls_thrift_i64(struct ls_thrift *thrift, unsigned id, uint64_t value)
{
    ls_thrift_field(thrift, id, LS_THRIFT_I64);
    ls_text_varint(thrift->text, ls_zigzag((int64_t)value));
}

static inline void ls_thrift_string_item(struct ls_text *text, const char *string)
{
    ls_text_varint(text, strlen(string));
    ls_text_put(text, string);
}

static inline void ls_thrift_string(struct ls_thrift *thrift, unsigned id, const char *string)
{
    ls_thrift_field(thrift, id, LS_THRIFT_BINARY);
    ls_thrift_string_item(thrift->text, string);
}

/* The items follow, and nothing ends them. */
static inline void ls_thrift_list(struct ls_thrift *thrift, unsigned id, enum ls_thrift_type type,
                                  size_t count)
{
    enum {
        LONG_LIST = 15
    };
    ls_thrift_field(thrift, id, LS_THRIFT_LIST);
    ls_text_char(thrift->text, (char)(LS_MIN(count, LONG_LIST) << 4 | type));
    if (count >= LONG_LIST)
        ls_text_varint(thrift->text, count);
}

static inline struct ls_thrift ls_thrift_struct(struct ls_thrift *thrift, unsigned id)
{
    ls_thrift_field(thrift, id, LS_THRIFT_STRUCT);
    return (struct ls_thrift){thrift->text};
}

static inline void ls_thrift_end(struct ls_thrift *thrift)
{
    ls_text_char(thrift->text, 0);
}
