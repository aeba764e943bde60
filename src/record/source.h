/* What the planner needs of each source of samples, and what it lends them. */
#pragma once

#include "record/plan.h"

#define LS_PARANOID_REMEDY(level)                                                                  \
    "run `sudo sysctl kernel.perf_event_paranoid=" #level "`, or record as root"

enum {
    LS_PERFS_MIN_LATENCY = 30, /* cycles */
};

struct ls_source_planner {
    const char *name; /* for --source */
    const char *title;
    const struct ls_named_event *events;
    /* Whether a machine of this kind is where one would look for the source. */
    bool (*belongs)(const struct ls_host *host);
    /* Why it cannot serve the request, with the remedy if there is one. nullptr if it can. */
    const char *(*obstacle)(const struct ls_host *host, const struct ls_record_request *request);
    /* Adds the events and their options. It may change the plan's request. */
    struct ls_error *(*plan)(const struct ls_host *host, struct ls_record_plan *plan);
};

extern const struct ls_source_planner ls_spe_planner;
extern const struct ls_source_planner ls_pebs_planner;
extern const struct ls_source_planner ls_ibs_planner;
extern const struct ls_source_planner ls_power_planner;
extern const struct ls_source_planner ls_timer_planner;

extern const struct ls_named_event ls_load_and_store_events[];

/* These three set `failed` when memory runs out. */
LS_PRINTF(2) void ls_plan_word(struct ls_record_plan *plan, const char *format, ...);
/* Adds -e and the event. */
LS_PRINTF(2) void ls_plan_event(struct ls_record_plan *plan, const char *format, ...);
/* Adds a clause to the summary. */
void ls_plan_note(struct ls_record_plan *plan, const char *note);
