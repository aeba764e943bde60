/* What a recording should hold, whatever the machine. Zero is the default of each choice. */
#pragma once

#include "base/vector.h"

enum ls_record_source {
    LS_RECORD_BEST,
    LS_RECORD_SPE,
    LS_RECORD_PEBS,
    LS_RECORD_IBS,
    LS_RECORD_POWER,
    LS_RECORD_TIMER,
};

enum ls_record_weight {
    LS_WEIGH_LATENCY,
    LS_WEIGH_ABORTS, /* the cycles that aborted TSX transactions wasted */
    LS_WEIGH_NOTHING,
};

struct ls_record_request {
    const char *perf; /* a path, or a name to find on PATH */
    const char *output;
    char **command;
    int command_count;

    /* Whom to record in place of the command. The lists are in perf's syntax. */
    bool all_cpus;
    const char *cpus;
    const char *pids;
    const char *tids;
    const char *user;
    double seconds; /* 0 for no limit */

    enum ls_record_source source;
    enum ls_record_weight weight;
    bool loads; /* neither means both */
    bool stores;
    bool user_only;
    bool kernel_only;
    bool call_chains;
    bool physical;       /* physical addresses, where they are permitted */
    bool perfs_defaults; /* Arm SPE's period and latency filter are those of `perf mem record` */
    bool has_min_latency;
    unsigned min_latency;
    const char *frequency; /* a number, or "max" */
    unsigned period;
    const char *const *passed; /* more options for perf record, as they are */
    size_t passed_count;
};

/* Whether it names something to record other than its command. */
static inline bool ls_record_has_target(const struct ls_record_request *request)
{
    return request->all_cpus || request->cpus || request->pids || request->tids || request->user;
}

/* Whether it records whole CPUs. As in perf, a list of tasks overrides that. */
static inline bool ls_record_is_cpu_wide(const struct ls_record_request *request)
{
    return (request->all_cpus || request->cpus) && !request->pids && !request->tids;
}
