/* A comparison, as text, JSON and CSV. `paths` are those of the two captures. */
#pragma once

#include "analysis/diff/diff.h"
#include "output/json.h"

void ls_diff_put_text(const struct ls_diff *diff, const char *const *paths, bool colour,
                      struct ls_text *text);
void ls_diff_put_json(const struct ls_diff *diff, const char *const *paths, struct ls_text *text);
/* The same, within another document. */
void ls_diff_put_object(const struct ls_diff *diff, const char *const *paths, const char *key,
                        struct ls_json *json);
void ls_diff_put_csv(const struct ls_diff *diff, struct ls_text *text);
