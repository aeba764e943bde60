/*
 * Options as tables, parsed as perf parses them: long names may be shortened, and --no-NAME undoes
 * --NAME (as --NAME undoes an option called no-NAME).
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"
#include "base/vector.h"

enum ls_option_kind {
    LS_OPTION_FLAG,    /* sets a bool */
    LS_OPTION_COUNTER, /* adds one to an unsigned */
    LS_OPTION_NUMBER,  /* sets an unsigned */
    LS_OPTION_TEXT,    /* sets a const char * */
    /* These three call `parse`, with nullptr for an absent value. They have no --no- form. */
    LS_OPTION_PARSED,          /* must have a value if the row names one, and otherwise has none */
    LS_OPTION_PARSED_ATTACHED, /* may have one, only as --name=VALUE or -xVALUE */
    LS_OPTION_PARSED_OPTIONAL, /* also takes the next word, unless that starts with '-' */
    LS_OPTION_LETTER,          /* only gives a letter to the option of this name in a later group */
    LS_OPTION_IGNORED,         /* perf's, and cannot change the result */
    LS_OPTION_REFUSED,         /* perf's, and we lack it; `help`, if any, says what to do instead */
    /* These two add the option, by its long name, to a struct ls_passed_options. */
    LS_OPTION_PASSED,
    LS_OPTION_PASSED_ATTACHED, /* its value is optional, as for LS_OPTION_PARSED_ATTACHED */
};

/* Options that are meant for another program. */
struct ls_passed_options {
    LS_VECTOR(const char *) words;
    struct ls_arena arena;
};

/*
 * A table of these ends with a row of zeros. Help, the manual and completion are all made from it.
 * Completion offers paths for a value called FILE, PROGRAM or DIR, and otherwise the words that
 * `help` has in {braces}. A value called LIST, KEYS, FIELDS or STYLE has commas.
 */
struct ls_option {
    const char *name;
    char letter; /* or 0 */
    enum ls_option_kind kind;
    size_t offset;     /* of the member that it sets, within its group's target */
    const char *value; /* what help calls its value; nullptr if it takes none */
    const char *help;  /* nullptr leaves it out of the help */
    struct ls_error *(*parse)(void *member, const char *value);
    void (*put_values)(struct ls_text *help); /* if set, it ends the help from another table */
};

/* A list of these ends with a row of zeros. Of two options with one name or letter, the first wins.
 */
struct ls_option_group {
    const char *title;
    const struct ls_option *options;
    void *target;
};

struct ls_arguments {
    char **words; /* words[0] is not parsed */
    int count;
    bool ends_at_operand; /* what follows the first operand is not parsed either */
    /* If set, the groups for options after `--`, where letters mean what they do to perf. */
    const struct ls_option_group *passed;
};

/* Applies the options, and leaves only the other words, from words[0] on, in `arguments`. */
[[nodiscard]] struct ls_error *ls_options_parse(const struct ls_option_group *groups,
                                                struct ls_arguments *arguments);

/* Reads a decimal option value. `name` is the option's long name. */
[[nodiscard]] struct ls_error *ls_option_number(const char *name, const char *value, unsigned least,
                                                unsigned most, unsigned *number);
/* Reads the value of `perf mem --type`, and sets the flags of the types that it lists. */
[[nodiscard]] struct ls_error *ls_option_access_types(const char *value, bool *loads, bool *stores);
