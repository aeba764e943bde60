/* What the weights of Intel's samples mean. */
#pragma once

#include "capture/capture.h"

/* Whether an event's weights are TSX abort costs, and not latencies. */
bool ls_event_weighs_aborts(const struct ls_capture *capture, size_t event);
