/* Plans samples of the CPU clock, with the registers from which addresses are worked out later. */
#include "record/source.h"

/* A prime, so that it keeps no step with a program's own timers. docs/record.md has its cost. */
#define DEFAULT_FREQUENCY "1999"

static const char *const registers[] = {
    [LS_HOST_X86] = "ax,bx,cx,dx,si,di,bp,sp,ip,flags,r8,r9,r10,r11,r12,r13,r14,r15",
    [LS_HOST_ARM] = "x0,x1,x2,x3,x4,x5,x6,x7,x8,x9,x10,x11,x12,x13,x14,x15,x16,x17,x18,x19,x20,"
                    "x21,x22,x23,x24,x25,x26,x27,x28,x29,lr,sp,pc",
};

static const char *obstacle(const struct ls_host *host, const struct ls_record_request *request)
{
    if (!registers[host->isa])
        return "the timer works only on x86-64 and aarch64";
    return request->kernel_only ? "the timer sees only user code" : nullptr;
}

static struct ls_error *plan_events(const struct ls_host *host, struct ls_record_plan *plan)
{
    struct ls_record_request *request = &plan->request;
    ls_plan_event(plan, "cpu-clock:u");
    ls_plan_word(plan, "--user-regs=%s", registers[host->isa]);
    if (!request->frequency && !request->period)
        request->frequency = DEFAULT_FREQUENCY;
    request->weight = LS_WEIGH_NOTHING;
    request->physical = false;
    request->user_only = false; /* the event says so */

    ls_plan_note(plan, "it gives user code's addresses, but no cache levels or latencies");
    if (request->min_latency || request->loads != request->stores)
        ls_plan_note(plan, "it cannot choose accesses by latency or direction");
    return nullptr;
}

const struct ls_source_planner ls_timer_planner = {
    .name = "timer",
    .title = "the timer",
    .events = (const struct ls_named_event[]){{"timer", .loads = true, .stores = true}, {}},
    .obstacle = obstacle,
    .plan = plan_events,
};
