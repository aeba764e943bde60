/* Arm SPE's AUXTRACE_INFO record: which event made the trace, and which core each CPU is. */
#pragma once

#include "capture/capture.h"
#include "decode/spe/meaning.h"

struct ls_spe_metadata {
    uint32_t pmu_type;
    struct ls_spe_core unlisted; /* for a CPU that has no entry */
    struct ls_spe_core roaming;  /* for a stream that follows a thread over all CPUs */
    struct ls_hash cpus;
};

/* Free it even after a failure. */
[[nodiscard]] struct ls_error *ls_spe_metadata_read(const struct ls_capture *capture,
                                                    struct ls_spe_metadata *metadata);
void ls_spe_metadata_free(struct ls_spe_metadata *metadata);

/* Where a buffer's alignment packets count from. As in perf: the file's start, or in a pipe its
 * own. */
static inline uint64_t ls_spe_origin(const struct ls_capture *capture, struct ls_extent data)
{
    return capture->piped ? data.position : 0;
}

/* `cpu` is -1 in a per-thread recording. */
struct ls_spe_core ls_spe_core_of(const struct ls_spe_metadata *metadata, int32_t cpu);
