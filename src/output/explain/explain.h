/* Explanations, as text, JSON and CSV. docs/schemas.md describes the last two. */
#pragma once

#include "analysis/explain/explain.h"
#include "output/csv.h"
#include "output/json.h"

/* About one screen, unless `all` asks for every finding, part and accessor. */
void ls_explanation_put_text(const struct ls_explanation *explanation, const char *path, bool all,
                             bool colour, struct ls_text *text);
void ls_explanation_put_json(const struct ls_explanation *explanation, const char *path,
                             struct ls_text *text);
void ls_explanation_put_csv(const struct ls_explanation *explanation, struct ls_text *text);

/* Pieces, for other documents. This one adds members to the open object. */
void ls_verdict_put_json(const struct ls_explanation *explanation, const char *path,
                         struct ls_json *json);
void ls_finding_put_json(const struct ls_finding *finding, const char *key, struct ls_json *json);
void ls_explanation_put_object(const struct ls_explanation *explanation, const char *path,
                               const char *key, struct ls_json *json);
const char *ls_cost_unit_name(enum ls_cost_unit unit);
/* What a finding is and where; then its cost, samples and share, which are empty for nullptr. */
void ls_finding_put_csv_header(struct ls_csv *csv);
void ls_finding_put_csv(const struct ls_finding *finding, struct ls_csv *csv);
void ls_finding_put_csv_cost(const struct ls_finding *finding, struct ls_csv *csv);
/* A part's name, in full or within its object. nullptr if it has none, or an earlier part has it.
 */
const char *ls_new_part_name(const struct ls_finding *finding, size_t part, bool full);
