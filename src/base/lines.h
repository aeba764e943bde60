/* Where the lines of a text lie. Its last line may lack a newline. Zeroed lines are empty. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vector.h"

struct ls_line {
    size_t start;
    size_t length; /* without the newline */
};

struct ls_lines {
    LS_VECTOR(struct ls_line) list;
};

/* Replaces the lines with those of a text, which may have failed. */
[[nodiscard]] struct ls_error *ls_lines_find(struct ls_lines *lines, const struct ls_text *text);
void ls_lines_free(struct ls_lines *lines);
