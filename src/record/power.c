/* Plans POWER's marked loads and stores. They have Intel's names, but no latency threshold. */
#include "record/source.h"

static bool belongs(const struct ls_host *host)
{
    return ls_pmu_has(host, "cpu", "events/mem-loads") && !ls_pmu_has(host, "cpu", "format/ldlat");
}

static const char *obstacle(const struct ls_host *host, const struct ls_record_request *request)
{
    if (!belongs(host))
        return "this machine shows no POWER PMU with memory events";
    if (request->stores && !ls_pmu_has(host, "cpu", "events/mem-stores"))
        return "the PMU has no mem-stores event: ask for loads alone";
    return nullptr;
}

static struct ls_error *plan_events(const struct ls_host *, struct ls_record_plan *plan)
{
    if (plan->request.loads)
        ls_plan_event(plan, "cpu/mem-loads/");
    if (plan->request.stores)
        ls_plan_event(plan, "cpu/mem-stores/");
    if (plan->request.min_latency)
        ls_plan_note(plan, "--ldlat is ignored, as this CPU has no latency filter");
    return nullptr;
}

const struct ls_source_planner ls_power_planner = {
    .name = "power",
    .title = "POWER's marked events",
    .events = ls_load_and_store_events,
    .belongs = belongs,
    .obstacle = obstacle,
    .plan = plan_events,
};
