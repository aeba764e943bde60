/* Plans Arm's Statistical Profiling Extension, which has one PMU for each kind of core. */
#include "record/source.h"

#define PMU_PREFIX "arm_spe"

enum {
    DEFAULT_PERIOD = 4096, /* operations; no core's least period is larger */
    LARGEST_LATENCY = 4095,
};

static bool belongs(const struct ls_host *host)
{
    return host->isa == LS_HOST_ARM;
}

static const char *obstacle(const struct ls_host *host, const struct ls_record_request *)
{
    if (ls_host_has(host, LS_PMU_FOLDER "/" PMU_PREFIX "*"))
        return nullptr;
    if (!belongs(host))
        return "this is not an Arm machine";
    if (ls_host_says(host, "Mitigation: PTI", "devices/system/cpu/vulnerabilities/meltdown") ||
        host->forces_kpti)
        return "kernel page-table isolation (KPTI) turns SPE off: boot with kpti=off";
    /* ACPI calls the device arm,spe-v1, and device trees spe-pmu. */
    if (ls_host_has(host, "bus/platform/devices/*spe-*"))
        return ls_host_has(host, "bus/platform/drivers/arm_spe_pmu")
                   ? "SPE's driver gave up, as it does under KPTI: see `dmesg | grep -i spe`, and "
                     "boot with kpti=off"
                   : "SPE's driver is not loaded: run `sudo modprobe arm_spe_pmu` (Ubuntu has it "
                     "in linux-modules-extra)";
    return "the firmware or hypervisor shows no SPE: if the CPU has it, enable it in the firmware "
           "setup, or use a bare-metal instance";
}

static struct ls_error *plan_events(const struct ls_host *host, struct ls_record_plan *plan)
{
    struct ls_record_request *request = &plan->request;
    if (request->frequency)
        return ls_fail(LS_ERROR_USAGE, "Arm SPE has no --freq: use -c N for every Nth operation");
    if (request->min_latency > LARGEST_LATENCY)
        return ls_fail(LS_ERROR_USAGE, "Arm SPE takes --ldlat up to %d", LARGEST_LATENCY);
    if (!request->perfs_defaults && !request->period)
        request->period = DEFAULT_PERIOD;
    /* The filter also drops fast stores, which show who writes a line. */
    if (request->perfs_defaults && !request->has_min_latency && request->loads)
        request->min_latency = LS_PERFS_MIN_LATENCY;

    /* Older kernels give physical addresses only to CAP_PERFMON, at any perf_event_paranoid. */
    LS_AUTO(ls_text_free) struct ls_text terms = {};
    ls_text_printf(&terms, "ts_enable=1%s%s%s", host->privileged ? ",pa_enable=1" : "",
                   request->loads ? ",load_filter=1" : "",
                   request->stores ? ",store_filter=1" : "");
    if (request->min_latency)
        ls_text_printf(&terms, ",min_latency=%u", request->min_latency);
    if (!request->perfs_defaults)
        ls_text_put(&terms, ",jitter=1");
    LS_FOR_EACH(pmu, &host->pmus)
        if (strncmp(*pmu, PMU_PREFIX, strlen(PMU_PREFIX)) == 0)
            ls_plan_event(plan, "%s/%s/", *pmu, ls_text_string(&terms));
    LS_NEED(!terms.failed);

    ls_plan_word(plan, "--switch-events");
    request->physical = false; /* SPE's own records hold both */
    request->weight = LS_WEIGH_NOTHING;
    if (!host->privileged && ls_host_allows_kernel(host))
        ls_plan_note(plan, "no physical addresses, which need root");
    return nullptr;
}

const struct ls_source_planner ls_spe_planner = {
    .name = "spe",
    .title = "Arm SPE",
    .events = (const struct ls_named_event[]){{"spe-load", .loads = true},
                                              {"spe-store", .stores = true},
                                              {"spe-ldst", .loads = true, .stores = true},
                                              {}},
    .belongs = belongs,
    .obstacle = obstacle,
    .plan = plan_events,
};
