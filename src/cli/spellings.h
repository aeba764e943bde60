/* Every way to write the options of some groups, and a reader that finds them among words. */
#pragma once

#include "cli/options.h"

#include <getopt.h>

struct ls_spelling {
    const char *name;
    char letter;
    bool negated;
    const struct ls_option *option;
    const struct ls_option_group *group;
};

struct ls_spellings {
    LS_VECTOR(struct ls_spelling) list;
    struct option *names; /* these two are for getopt */
    struct ls_text letters;
    struct ls_arena arena;
};

[[nodiscard]] struct ls_error *ls_spellings_list(const struct ls_option_group *groups,
                                                 struct ls_spellings *spellings);
void ls_spellings_free(struct ls_spellings *spellings);

/* One of getopt's no_argument, required_argument and optional_argument. */
int ls_spelling_value_rule(const struct ls_spelling *spelling);
/* Whether help, the manual and completion show it. */
bool ls_spelling_is_shown(const struct ls_spelling *spelling);

/* An option and its value, if any; an operand, which has only a value; or at the end, neither. */
struct ls_token {
    const struct ls_spelling *spelling;
    char *value;
    int next; /* the index of the first word that is still unread; 0 to begin */
};

/* Reads the token after `token`. It ends at `--`. One list of words is read at a time. */
[[nodiscard]] struct ls_error *ls_spellings_read(const struct ls_spellings *spellings,
                                                 struct ls_arguments arguments,
                                                 struct ls_token *token);
