/* What a report is asked for: what weighs an access, what makes a row, and what is shown. */
#pragma once

#include "analysis/call_options.h"
#include "analysis/filter.h"

enum ls_report_mode {
    LS_REPORT_BY_PERIOD,
    /* Loads and stores only, each weighing its latency, or 1. Allows the memory keys. */
    LS_REPORT_BY_LATENCY,
};

enum ls_report_grouping {
    LS_GROUP_AS_RECORDED, /* the events of a recorded group share a table */
    LS_GROUP_NONE,
    LS_GROUP_FORCED, /* if the capture has no groups, all its events share a table */
};

struct ls_report_options {
    enum ls_report_mode mode;
    enum ls_report_grouping grouping;
    const char *default_keys;
    /* Each is the option's text in perf's syntax, or nullptr. */
    const char *keys;
    const char *fields;
    const char *widths;
    /* The session's. A key for which these allow one value only is left out of the table. */
    struct ls_filter_options filter;
    struct ls_call_options calls;
    uint64_t time_quantum; /* of the time key, in nanoseconds; 0 for exact times */
    float percent_limit;
    bool children; /* by period, a sample also counts towards its callers' rows, if it has any */
    bool traces_have_children; /* as in perf with no --itrace, though no record has a caller */
    bool by_sample;            /* the user knows that branch stacks are passed over */
    bool hierarchy;
    bool relative; /* what the filter hides does not count towards the 100% */
    bool hide_unresolved;
    bool show_samples;
    bool show_period;
    bool show_modes;
    bool nanoseconds;
    bool separated; /* columns will be joined by a separator, for which perf makes some narrower */
};
