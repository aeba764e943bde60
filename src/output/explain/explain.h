/* Explanations, as text and as JSON. docs/schemas.md describes the JSON. */
#pragma once

#include "analysis/explain/explain.h"
#include "output/json.h"

/* About one screen, unless `all` asks for every finding, part and accessor. */
void ls_explanation_put_text(const struct ls_explanation *explanation, const char *path, bool all,
                             struct ls_text *text);
void ls_explanation_put_json(const struct ls_explanation *explanation, const char *path,
                             struct ls_text *text);

/* Pieces, for other documents. This one adds members to the open object. */
void ls_verdict_put_json(const struct ls_explanation *explanation, const char *path,
                         struct ls_json *json);
void ls_finding_put_json(const struct ls_finding *finding, const char *key, struct ls_json *json);
void ls_explanation_put_object(const struct ls_explanation *explanation, const char *path,
                               const char *key, struct ls_json *json);
const char *ls_cost_unit_name(enum ls_cost_unit unit);
