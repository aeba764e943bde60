/*
 * What this machine can sample and what this user may, as /sys and /proc tell it. $SYSFS_PATH,
 * as in perf, and $PROC_PATH stand in for those two.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "cores/intel.h"

#define LS_PMU_FOLDER "bus/event_source/devices"

enum ls_host_isa {
    LS_HOST_OTHER,
    LS_HOST_X86,
    LS_HOST_ARM,
};

struct ls_host {
    const char *sysfs;
    const char *procfs;
    LS_VECTOR(const char *) pmus; /* in order of name */
    enum ls_host_isa isa;
    const struct ls_intel_model *intel; /* or nullptr */
    unsigned kernel;                    /* ls_kernel_version, or 0 if unknown */
    int paranoid;                       /* kernel.perf_event_paranoid */
    bool privileged;                    /* perf will have CAP_PERFMON or CAP_SYS_ADMIN */
    bool filtered;                      /* a seccomp filter is in force */
    bool forces_kpti;                   /* by the kernel's command line */
    struct ls_arena arena;
};

static inline unsigned ls_kernel_version(unsigned major, unsigned minor)
{
    return major << 16 | minor;
}

[[nodiscard]] struct ls_error *ls_host_read(struct ls_host *host);
void ls_host_free(struct ls_host *host);

/* Whether a path under /sys exists. Its last part may have wildcards. */
LS_PRINTF(2) bool ls_host_has(const struct ls_host *host, const char *format, ...);
/* Whether the first line of a file under /sys is `text`. */
LS_PRINTF(3)
bool ls_host_says(const struct ls_host *host, const char *text, const char *format, ...);

static inline bool ls_pmu_has(const struct ls_host *host, const char *pmu, const char *file)
{
    return ls_host_has(host, LS_PMU_FOLDER "/%s/%s", pmu, file);
}

/* Kernel code, and physical addresses. */
static inline bool ls_host_allows_kernel(const struct ls_host *host)
{
    return host->privileged || host->paranoid <= 1;
}

static inline bool ls_host_allows_cpu_wide(const struct ls_host *host)
{
    return host->privileged || host->paranoid <= 0;
}
