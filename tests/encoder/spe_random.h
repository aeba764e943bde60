/* Random SPE records: every core table, operation, event bit and source, in many layouts. */
#pragma once

#include "encoder.h"

directive_fn spe_random_directive;
