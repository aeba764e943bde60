/*
 * The scenario parser. A line is a directive followed by `key=value` pairs and flags. The encoder
 * is a test tool, so any mistake ends the program with one line that says where it is.
 */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "base/vector.h"

struct argument {
    const char *key;
    const char *value; /* "1" for a flag */
    bool used;
};

struct line {
    unsigned number;
    const char *directive; /* nullptr on an empty line */
    LS_VECTOR(struct argument) arguments;
    struct line *defaults; /* asked for the keys that this line lacks */
    struct ls_arena *arena;
};

/* Tables of names end with a zeroed row. */
struct name {
    const char *name;
    uint64_t value;
};

/* `line` may be nullptr. */
[[noreturn]] LS_PRINTF(2) void fail(const struct line *line, const char *format, ...);

#define NEED(allocation) ((allocation) ? (void)0 : fail(nullptr, "out of memory"))

/* Splits `text` in place. */
void line_parse(struct line *line, char *text);
void line_check_all_used(const struct line *line);

/* Each getter takes the last value given for the key. */
const char *line_text(struct line *line, const char *key, const char *fallback);
const char *line_required(struct line *line, const char *key);
uint64_t line_number(struct line *line, const char *key, uint64_t fallback);
uint64_t line_within(struct line *line, const char *key, uint64_t fallback, uint64_t low,
                     uint64_t high);
bool line_flag(struct line *line, const char *key);
/* The union of a comma-separated list of names and numbers. */
uint64_t line_names(struct line *line, const char *key, const struct name *names,
                    const char *fallback);
/* Appends the bytes of a hex string, which may hold spaces. */
void line_hex(struct line *line, const char *key, struct ls_text *bytes);

/* Decimal or hex, perhaps negative, perhaps with k, m, g (powers of 1000) or K, M, G (1024). */
uint64_t parse_number(const struct line *line, const char *text);
uint64_t parse_name(const struct line *line, const struct name *names, const char *text);
/* `low-high` or one number. */
void parse_range(const struct line *line, const char *text, uint64_t *low, uint64_t *high);
/* The next item of a comma-separated list, which may be nullptr; nullptr at its end. */
char *next_item(const struct line *line, const char **list);
