/*
 * One self-contained HTML page: the files of output/html/, then the results as JSON.
 * docs/schemas.md describes the JSON.
 */
#pragma once

#include "analysis/diff/diff.h"
#include "analysis/overview/overview.h"
#include "output/json.h"

struct ls_page {
    const struct ls_overview *overview; /* for a diff, of the later capture */
    const struct ls_diff *diff;         /* or nullptr */
    const char *paths[LS_SIDES];        /* with no diff, only LS_AFTER's */
};

/* Shortens texts and lists as far as it must to stay under 5 MB. */
void ls_page_put(const struct ls_page *page, struct ls_text *text);

/* Links only to the first `findings` findings. */
void ls_overview_put_json(const struct ls_overview *overview, size_t findings, const char *key,
                          struct ls_json *json);
