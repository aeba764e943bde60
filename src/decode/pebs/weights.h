/* What the weights of a perf.data file's samples mean. */
#pragma once

#include "capture/capture.h"

/* Whether the kernel gave this event TSX abort costs for weights, and not latencies. */
bool ls_event_weighs_aborts(const struct ls_machine *machine, const struct ls_attr *attr);
