/*
 * Finds false, true, mixed and adjacent-line sharing, from which threads read and wrote which bytes
 * at overlapping times.
 */
#pragma once

#include "analysis/explain/finding.h"
#include "analysis/session.h"

/* Appends findings, complete but for their advice, in the same order on any thread count. */
struct ls_error *ls_find_sharing(struct ls_session *session, struct ls_findings *findings);
