/* The table under a finding's title: its parts, and who writes and reads each, from where. */
#pragma once

#include "analysis/explain/finding.h"

/* Without `all`: only the costliest parts, and the costliest writer and reader of each. */
void ls_put_parts(struct ls_text *text, const struct ls_finding *finding, bool all);
