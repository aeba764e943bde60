/* All of a capture's findings, ranked and with their fixes, or else why there are none. */
#pragma once

#include "analysis/explain/finding.h"
#include "analysis/explain/riders.h"
#include "analysis/survey.h"

enum ls_outcome {
    LS_OUTCOME_FINDINGS,
    LS_OUTCOME_NO_CONTENTION,
    LS_OUTCOME_CANNOT_TELL,
};

/* A binary that would give names to a finding that lacks them. */
struct ls_needed_binary {
    const struct ls_file *file;
    bool is_at_hand; /* but without debug information */
};

struct ls_explanation {
    struct ls_session *session;
    /* May be set beforehand, so that ls_explanation_survey will need no pass of its own. */
    bool will_survey;
    const char *source;          /* what made the samples, in words */
    uint64_t samples;            /* the accesses that were weighed */
    struct ls_findings findings; /* costliest first */
    enum ls_outcome outcome;
    const char *reason; /* with no findings: why, and what to record; a clause with no full stop */
    LS_VECTOR(struct ls_needed_binary) needed;
    struct ls_survey survey; /* zeroed until something needs it */
};

/* Fills in a zeroed explanation. Free it even after a failure, and before the session. */
[[nodiscard]] struct ls_error *ls_explain(struct ls_session *session,
                                          struct ls_explanation *explanation);
/* The same, with the passes of another analysis. */
[[nodiscard]] struct ls_error *ls_explain_with(struct ls_session *session,
                                               const struct ls_riders *guests,
                                               struct ls_explanation *explanation);
/* Takes the survey, which costs a pass, unless that is done. */
[[nodiscard]] struct ls_error *ls_explanation_survey(struct ls_explanation *explanation);
/* Whether it names a binary that was not found, which makes warnings of the same needless. */
bool ls_explanation_lacks_binary(const struct ls_explanation *explanation);
void ls_explanation_free(struct ls_explanation *explanation);

/*
 * Why the capture could not show a finding of this kind, and what to record; nullptr if it could.
 * Needs the survey.
 */
const char *ls_blindness(const struct ls_explanation *explanation, enum ls_finding_kind kind);
