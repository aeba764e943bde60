/* Plans Intel's precise events, on the PMU of each kind of core. */
#include "record/source.h"

enum {
    LEAST_LATENCY = 3, /* the least threshold that the hardware takes */
    LARGEST_LATENCY = 65535,
};

static const char *const core_pmus[] = {"cpu", "cpu_core", "cpu_atom", "cpu_lowpower"};

static bool belongs(const struct ls_host *host)
{
    for (size_t i = 0; i < LS_COUNT(core_pmus); i++)
        if (ls_pmu_has(host, core_pmus[i], "format/ldlat") ||
            (host->intel && ls_pmu_has(host, core_pmus[i], "type")))
            return true;
    return false;
}

/* nullptr for a core newer than our table, of which sysfs alone tells. */
static const struct ls_intel_core *core_of(const struct ls_host *host, const char *pmu)
{
    return host->intel ? ls_intel_core_of(host->intel, pmu) : nullptr;
}

/* A guest may be shown the events, but not the PEBS hardware that they need. */
static bool is_precise(const struct ls_host *host, const char *pmu)
{
    return !ls_host_says(host, "0", LS_PMU_FOLDER "/%s/caps/max_precise", pmu);
}

static bool samples_loads(const struct ls_host *host, const char *pmu)
{
    return ls_pmu_has(host, pmu, "events/mem-loads") && ls_pmu_has(host, pmu, "format/ldlat");
}

static bool serves(const struct ls_host *host, const char *pmu,
                   const struct ls_record_request *request)
{
    if (!is_precise(host, pmu))
        return false;
    if (request->weight == LS_WEIGH_ABORTS)
        return ls_pmu_has(host, pmu, "events/tx-abort");
    return samples_loads(host, pmu) &&
           (request->loads || ls_pmu_has(host, pmu, "events/mem-stores"));
}

static const char *obstacle(const struct ls_host *host, const struct ls_record_request *request)
{
    bool precise = true;
    for (size_t i = 0; i < LS_COUNT(core_pmus); i++) {
        if (serves(host, core_pmus[i], request))
            return nullptr;
        precise &= is_precise(host, core_pmus[i]);
    }
    if (!belongs(host))
        return "this machine shows no Intel PMU";
    if (!precise)
        return "the PMU has no PEBS, which most hypervisors hide: use a bare-metal instance";
    return request->weight == LS_WEIGH_ABORTS
               ? "TSX is absent or off: if the CPU has it, boot with tsx=on"
               : "the PMU lacks the memory events";
}

/* Only mem-loads runs in load-latency mode, so only it is given a threshold. */
static void add_loads(const struct ls_host *host, const char *pmu, struct ls_record_plan *plan)
{
    const struct ls_record_request *request = &plan->request;
    unsigned latency = request->has_min_latency ? LS_MAX(request->min_latency, LEAST_LATENCY)
                                                : LS_PERFS_MIN_LATENCY;
    if (ls_pmu_has(host, pmu, "events/mem-loads-aux"))
        ls_plan_event(plan, "{%s/mem-loads-aux/,%s/mem-loads,ldlat=%u/}:P", pmu, pmu, latency);
    else
        ls_plan_event(plan, "%s/mem-loads,ldlat=%u/P", pmu, latency);
}

static void add_stores(const struct ls_host *host, const char *pmu, struct ls_record_plan *plan)
{
    if (!ls_pmu_has(host, pmu, "events/mem-stores")) {
        ls_plan_note(plan, "this CPU cannot sample stores");
        return;
    }
    ls_plan_event(plan, "%s/mem-stores/P", pmu);
    const struct ls_intel_core *core = core_of(host, pmu);
    const struct ls_intel_event *event = core ? ls_intel_store_event(core) : nullptr;
    if (event && event->detail != LS_DETAIL_LATENCY)
        ls_plan_note(plan, "stores have an address but no latency on this CPU");
}

static struct ls_error *plan_events(const struct ls_host *host, struct ls_record_plan *plan)
{
    const struct ls_record_request *request = &plan->request;
    bool aborts = request->weight == LS_WEIGH_ABORTS;
    if (aborts && request->has_min_latency)
        return ls_fail(LS_ERROR_USAGE, "--ldlat and --weight abort exclude each other");
    if (request->min_latency > LARGEST_LATENCY)
        return ls_fail(LS_ERROR_USAGE, "Intel PEBS takes --ldlat up to %d", LARGEST_LATENCY);

    for (size_t i = 0; i < LS_COUNT(core_pmus); i++) {
        const char *pmu = core_pmus[i];
        if (!serves(host, pmu, request)) {
            if (ls_pmu_has(host, pmu, "type"))
                ls_text_printf(&plan->summary, "; nothing from the cores of %s", pmu);
        } else if (aborts) {
            ls_plan_event(plan, "%s/tx-abort/pp", pmu);
        } else {
            if (request->loads)
                add_loads(host, pmu, plan);
            if (request->stores)
                add_stores(host, pmu, plan);
        }
    }
    if (aborts) {
        ls_plan_word(plan, "--transaction");
        ls_plan_note(plan, "the weight is the cost of TSX aborts");
    }
    return nullptr;
}

const struct ls_source_planner ls_pebs_planner = {
    .name = "pebs",
    .title = "Intel PEBS",
    .events = ls_load_and_store_events,
    .belongs = belongs,
    .obstacle = obstacle,
    .plan = plan_events,
};
