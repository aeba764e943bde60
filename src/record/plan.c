#include "record/source.h"

#include <stdarg.h>

static const struct ls_source_planner *const planners[] = {
    [LS_RECORD_SPE] = &ls_spe_planner,     [LS_RECORD_PEBS] = &ls_pebs_planner,
    [LS_RECORD_IBS] = &ls_ibs_planner,     [LS_RECORD_POWER] = &ls_power_planner,
    [LS_RECORD_TIMER] = &ls_timer_planner,
};

const struct ls_named_event ls_load_and_store_events[] = {
    {"ldlat-loads", .loads = true},
    {"ldlat-stores", .stores = true},
    {},
};

__attribute__((format(printf, 2, 0))) static void add_word(struct ls_record_plan *plan,
                                                           const char *format, va_list arguments)
{
    const char *word = ls_arena_vprintf(&plan->arena, format, arguments);
    plan->failed |= !word || !LS_PUSH(&plan->words, word);
}

void ls_plan_word(struct ls_record_plan *plan, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_word(plan, format, arguments);
    va_end(arguments);
}

void ls_plan_event(struct ls_record_plan *plan, const char *format, ...)
{
    ls_plan_word(plan, "-e");
    va_list arguments;
    va_start(arguments, format);
    add_word(plan, format, arguments);
    va_end(arguments);
}

void ls_plan_note(struct ls_record_plan *plan, const char *note)
{
    ls_text_printf(&plan->summary, "; %s", note);
}

static void add_flag(struct ls_record_plan *plan, const char *option, bool wanted)
{
    if (wanted)
        ls_plan_word(plan, "%s", option);
}

static void add_value(struct ls_record_plan *plan, const char *option, const char *value)
{
    add_flag(plan, option, value);
    add_flag(plan, value, value);
}

static struct ls_error *check_request(const struct ls_host *host,
                                      const struct ls_record_request *request)
{
    if (request->user_only && request->kernel_only)
        return ls_fail(LS_ERROR_USAGE, "--all-user and --all-kernel exclude each other");
    if (request->frequency && request->period)
        return ls_fail(LS_ERROR_USAGE, "--freq and --count exclude each other");
    if (request->weight == LS_WEIGH_ABORTS && request->source && request->source != LS_RECORD_PEBS)
        return ls_fail(LS_ERROR_USAGE, "--weight abort needs --source pebs");
    if (ls_record_is_cpu_wide(request) && !ls_host_allows_cpu_wide(host))
        return ls_fail(LS_ERROR_INPUT,
                       "perf_event_paranoid is %d, which forbids recording whole "
                       "CPUs: " LS_PARANOID_REMEDY(0),
                       host->paranoid);
    if (request->kernel_only && !ls_host_allows_kernel(host))
        return ls_fail(
            LS_ERROR_INPUT,
            "perf_event_paranoid is %d, which forbids recording the kernel: " LS_PARANOID_REMEDY(1),
            host->paranoid);
    return nullptr;
}

/* Sets the best source. For the timer, returns why the hardware will not do. */
static const char *pick_source(const struct ls_host *host, struct ls_record_request *request)
{
    const char *reason = nullptr;
    for (request->source = LS_RECORD_SPE; request->source < LS_RECORD_TIMER; request->source++) {
        const struct ls_source_planner *planner = planners[request->source];
        const char *obstacle = planner->obstacle(host, request);
        if (!obstacle)
            return nullptr;
        if (!reason && planner->belongs(host))
            reason = obstacle;
    }
    return reason ? reason : "this machine has no PMU that samples memory, as in most VMs";
}

static struct ls_error *choose_source(const struct ls_host *host, struct ls_record_plan *plan)
{
    struct ls_record_request *request = &plan->request;
    if (request->weight == LS_WEIGH_ABORTS)
        request->source = LS_RECORD_PEBS;
    const char *reason = request->source ? nullptr : pick_source(host, request);
    const struct ls_source_planner *planner = planners[request->source];
    const char *obstacle = planner->obstacle(host, request);
    if (obstacle && reason)
        return ls_fail(LS_ERROR_INPUT, "cannot record: %s, and %s", obstacle, reason);
    if (obstacle)
        return ls_fail(LS_ERROR_INPUT, "cannot record %s with %s: %s",
                       request->weight == LS_WEIGH_ABORTS ? "abort costs" : "accesses",
                       planner->title, obstacle);
    ls_text_printf(&plan->summary, "recording with %s", planner->title);
    if (reason)
        ls_text_printf(&plan->summary, ", because %s", reason);
    return nullptr;
}

static void add_sampling(struct ls_record_plan *plan)
{
    const struct ls_record_request *request = &plan->request;
    add_value(plan, "-F", request->frequency);
    if (request->period) {
        ls_plan_word(plan, "-c");
        ls_plan_word(plan, "%u", request->period);
    }
    ls_plan_word(plan, "-d");
    add_flag(plan, "-W", request->weight != LS_WEIGH_NOTHING);
    add_flag(plan, "--phys-data", request->physical);
    ls_plan_word(plan, "--sample-cpu");
    add_flag(plan, "-g", request->call_chains);
    add_flag(plan, "--all-user", request->user_only);
    add_flag(plan, "--all-kernel", request->kernel_only);
    /* The thread that watches for BPF programs delays perf's exit by up to a second. */
    ls_plan_word(plan, "--no-bpf-event");
}

static void add_target(struct ls_record_plan *plan)
{
    const struct ls_record_request *request = &plan->request;
    add_flag(plan, "-a", request->all_cpus);
    add_value(plan, "-C", request->cpus);
    add_value(plan, "-p", request->pids);
    add_value(plan, "-t", request->tids);
    add_value(plan, "-u", request->user);
    add_flag(plan, "--", request->command_count || request->seconds > 0);
    for (int i = 0; i < request->command_count; i++)
        ls_plan_word(plan, "%s", request->command[i]);
    if (!request->command_count && request->seconds > 0) {
        ls_plan_word(plan, "sleep");
        ls_plan_word(plan, "%.9g", request->seconds);
    }
}

struct ls_error *ls_record_plan(const struct ls_host *host, const struct ls_record_request *request,
                                struct ls_record_plan *plan)
{
    LS_TRY(check_request(host, request));
    plan->request = *request;
    if (!request->loads && !request->stores)
        plan->request.loads = plan->request.stores = true;
    if (!ls_host_allows_kernel(host)) {
        plan->request.user_only = true;
        plan->request.physical = false;
    }
    LS_TRY(choose_source(host, plan));

    ls_plan_word(plan, "%s", request->perf);
    ls_plan_word(plan, "record");
    add_value(plan, "-o", request->output);
    LS_TRY(planners[plan->request.source]->plan(host, plan));
    if (!ls_host_allows_kernel(host) && plan->request.source != LS_RECORD_TIMER)
        ls_plan_note(plan, "user code only and no physical addresses, as perf_event_paranoid is "
                           "above 1");
    add_sampling(plan);
    for (size_t i = 0; i < request->passed_count; i++)
        ls_plan_word(plan, "%s", request->passed[i]);
    add_target(plan);
    LS_NEED(!plan->failed && !plan->summary.failed && LS_PUSH(&plan->words, nullptr));
    return nullptr;
}

void ls_record_plan_free(struct ls_record_plan *plan)
{
    ls_vector_free(&plan->words);
    ls_text_free(&plan->summary);
    ls_arena_free(&plan->arena);
}

struct ls_error *ls_record_source_named(const char *name, enum ls_record_source *source)
{
    for (*source = LS_RECORD_SPE; *source <= LS_RECORD_TIMER; (*source)++)
        if (strcmp(name, planners[*source]->name) == 0)
            return nullptr;
    return ls_fail(LS_ERROR_USAGE, "--source takes spe, pebs, ibs, power or timer, not '%s'", name);
}

const struct ls_named_event *ls_record_events(const struct ls_record_plan *plan)
{
    return planners[plan->request.source]->events;
}

/* Every source's names are taken everywhere, so that one script serves all machines. */
static bool select_event(const char *name, size_t length, struct ls_record_request *request)
{
    bool found = false;
    for (size_t source = LS_RECORD_SPE; source < LS_COUNT(planners) && !found; source++) {
        for (const struct ls_named_event *event = planners[source]->events; event->name; event++) {
            if (!length || !memmem(event->name, strlen(event->name), name, length))
                continue;
            request->loads |= event->loads;
            request->stores |= event->stores;
            found = true;
        }
    }
    return found;
}

struct ls_error *ls_record_select(const char *list, struct ls_record_request *request)
{
    for (const char *name = list;; name++) {
        size_t length = strcspn(name, ",");
        if (!select_event(name, length, request))
            return ls_fail(LS_ERROR_USAGE, "unknown event '%.*s': `-e list` lists them",
                           (int)length, name);
        name += length;
        if (!*name)
            return nullptr;
    }
}
