/* Plans AMD's instruction-based sampling, which tags operations of every kind. */
#include "record/source.h"

#define PMU "ibs_op"

enum {
    LEAST_LATENCY = 128,
    LARGEST_LATENCY = 2048,
};

static bool belongs(const struct ls_host *host)
{
    return ls_host_has(host, LS_PMU_FOLDER "/" PMU);
}

static bool needs_whole_cpus(const struct ls_host *host)
{
    return host->kernel && host->kernel < ls_kernel_version(6, 2);
}

static const char *obstacle(const struct ls_host *host, const struct ls_record_request *request)
{
    if (!belongs(host))
        return "this machine shows no ibs_op PMU: on an AMD host, enable IBS in the firmware setup";
    if (needs_whole_cpus(host) && !ls_host_allows_cpu_wide(host))
        return "before Linux 6.2 IBS records only whole CPUs: " LS_PARANOID_REMEDY(0);
    if (ls_pmu_has(host, PMU, "format/swfilt"))
        return nullptr;
    if (!ls_host_allows_kernel(host))
        return "this kernel's IBS cannot leave out kernel code: " LS_PARANOID_REMEDY(1);
    if (request->user_only || request->kernel_only)
        return "this kernel's IBS cannot tell user from kernel code: ask for both";
    return nullptr;
}

static struct ls_error *plan_events(const struct ls_host *host, struct ls_record_plan *plan)
{
    struct ls_record_request *request = &plan->request;
    LS_AUTO(ls_text_free) struct ls_text terms = {};
    if (request->min_latency && !ls_host_says(host, "1", LS_PMU_FOLDER "/" PMU "/caps/ldlat"))
        ls_plan_note(plan, "--ldlat is ignored, as this CPU has no latency filter");
    else if (request->min_latency >= LEAST_LATENCY && request->min_latency <= LARGEST_LATENCY)
        ls_text_printf(&terms, "ldlat=%u", request->min_latency);
    else if (request->min_latency)
        return ls_fail(LS_ERROR_USAGE, "AMD IBS takes --ldlat from %d to %d", LEAST_LATENCY,
                       LARGEST_LATENCY);
    if (request->user_only || request->kernel_only)
        ls_text_put(&terms, terms.length ? ",swfilt=1" : "swfilt=1");
    ls_plan_event(plan, PMU "/%s/", ls_text_string(&terms));
    LS_NEED(!terms.failed);

    /* The registers give an access's width, and before Linux 6.1 everything else too. */
    ls_plan_word(plan, "--raw-samples");
    if (request->loads != request->stores)
        ls_plan_note(plan, "IBS cannot choose between loads and stores");
    if (needs_whole_cpus(host) && !ls_record_is_cpu_wide(request)) {
        request->all_cpus = !request->cpus;
        request->pids = request->tids = request->user = nullptr;
        ls_plan_note(plan, "all processes are recorded, as IBS needs before Linux 6.2: report "
                           "with --pid or --comms");
    }
    return nullptr;
}

const struct ls_source_planner ls_ibs_planner = {
    .name = "ibs",
    .title = "AMD IBS",
    .events = (const struct ls_named_event[]){{"mem-ldst", .loads = true, .stores = true}, {}},
    .belongs = belongs,
    .obstacle = obstacle,
    .plan = plan_events,
};
