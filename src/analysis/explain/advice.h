/* The fix for a finding: in sentences, and as a change to the data's layout where one will help. */
#pragma once

#include "analysis/explain/finding.h"
#include "analysis/session.h"

/*
 * Fills in `finding->advice`, with texts in the findings' arena. For sharing it goes by the
 * finding's neighbours and line size, its objects, and its parts' offsets and accessors.
 */
[[nodiscard]] struct ls_error *ls_advise(const struct ls_session *session,
                                         struct ls_findings *findings, struct ls_finding *finding);
