/* The phrases of `explain` and `diff`, and their fitting to the screen. All make text inert. */
#pragma once

#include "analysis/explain/explain.h"

enum {
    LS_SCREEN_WIDTH = 100,
    LS_FINDING_INDENT = 3,
    LS_HANGING_INDENT = 8, /* of the rest of a line that does not fit */
};

/* "2,310" */
void ls_put_count(struct ls_text *text, uint64_t count);
/* "1 load" or "2,310 loads" */
void ls_put_counted(struct ls_text *text, uint64_t count, const char *noun);
/* "41%", "2.5%" or "<0.1%" */
void ls_put_share(struct ls_text *text, double share);
/* "1,200 cycles", "35.0 ms" or "40 samples" */
void ls_put_cost(struct ls_text *text, struct ls_cost cost, enum ls_cost_unit unit);
/* What a share is a share of. */
const char *ls_total_name(enum ls_cost_unit unit);

/* A name in at most `width` columns. It loses what is in brackets first, and then its middle. */
void ls_put_name(struct ls_text *text, const char *name, size_t width);
/* "False sharing in struct queue (heap, 3 instances)" */
void ls_put_title(struct ls_text *text, const struct ls_finding *finding, size_t width);
/* "perf.data: Intel PEBS, 5,075 samples, 2 findings" */
void ls_put_capture(struct ls_text *text, const struct ls_explanation *explanation,
                    const char *path);
/* Writes `words` as whole lines, with the first indented by `first`, and empties it. */
void ls_put_paragraph(struct ls_text *text, struct ls_text *words, int first, int indent);
/* Whole lines, if there is advice. */
void ls_put_fix(struct ls_text *text, const struct ls_finding *finding, bool colour);
/* The sentence that says why there are no findings. */
void ls_put_absence(struct ls_text *words, const struct ls_explanation *explanation);
/* Says which binaries would give more names, if any would. */
void ls_put_needs(struct ls_text *text, const struct ls_explanation *explanation, int indent);
