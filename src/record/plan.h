/* Turns a request into the perf command that serves it best on a host. Runs nothing. */
#pragma once

#include "base/text.h"
#include "record/host.h"
#include "record/request.h"

struct ls_record_plan {
    /* What was asked for, less what the host does not permit, with the source that was picked. */
    struct ls_record_request request;
    LS_VECTOR(const char *) words; /* the command, with a nullptr after the last */
    struct ls_text summary;        /* one line: the source, and what the user should know of it */
    bool failed;                   /* memory ran out */
    struct ls_arena arena;
};

/* Fills a zeroed plan, or names the cause and the remedy. */
[[nodiscard]] struct ls_error *ls_record_plan(const struct ls_host *host,
                                              const struct ls_record_request *request,
                                              struct ls_record_plan *plan);
void ls_record_plan_free(struct ls_record_plan *plan);
[[nodiscard]] struct ls_error *ls_record_source_named(const char *name,
                                                      enum ls_record_source *source);

/* An event as `perf mem record -e` names it. A list of these ends with one that has no name. */
struct ls_named_event {
    const char *name;
    bool loads;
    bool stores;
};

/* The events of the source that a plan picked. */
const struct ls_named_event *ls_record_events(const struct ls_record_plan *plan);
/* Adds the events of a comma-separated list to the request. Part of a name is enough. */
[[nodiscard]] struct ls_error *ls_record_select(const char *list,
                                                struct ls_record_request *request);
