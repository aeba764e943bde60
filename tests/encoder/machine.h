/* The machine that a capture says it was made on. */
#pragma once

#include "encoder.h"

/* Unless a scenario says otherwise, node N has this much memory, from N times this address. */
#define NODE_MEMORY (UINT64_C(64) << 30)

/* MIDR values: each core that has a data-source table, and one that has none. */
extern const struct name cores[];

directive_fn machine_directive, node_directive, cpu_directive;
