/* Typed cells in JSON and CSV, and call trees in JSON. */
#pragma once

#include "analysis/call_tree.h"
#include "analysis/table.h"
#include "output/csv.h"
#include "output/drafts.h"
#include "output/json.h"

void ls_json_cell(struct ls_json *json, const char *key, struct ls_cell cell);
void ls_csv_cell(struct ls_csv *csv, struct ls_cell cell);
/* The member "calls". */
void ls_json_calls(struct ls_json *json, const struct ls_call_tree *tree);

/* A writer that puts item `index` of the array that `outer` has open on a draft. */
static inline struct ls_json ls_json_item(const struct ls_json *outer, size_t index,
                                          struct ls_draft *draft)
{
    return (struct ls_json){&draft->text, outer->line_depth, outer->depth, index > 0};
}

/* Writes an array whose items are made on all threads, by way of ls_json_item. */
[[nodiscard]] struct ls_error *ls_json_write_items(struct ls_json *json, const char *key,
                                                   const struct ls_drafting *drafting,
                                                   struct ls_sink *sink);
