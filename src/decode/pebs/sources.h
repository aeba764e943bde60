/* From a PEBS record's source word to the data_src word that Linux would give it. */
#pragma once

#include "cores/intel.h"

/* For the core's mem-loads event. `core` is nullptr if it is unknown. */
uint64_t ls_pebs_load_source(const struct ls_intel_core *core, uint64_t word);
/* For its mem-stores event. LS_SRC_NONE if it has none, or is unknown. */
uint64_t ls_pebs_store_source(const struct ls_intel_core *core, uint64_t word);
