/*
 * Records with the best source that the host has, by running `perf record`. It handles the
 * process's signals and children meanwhile, so no other thread may run.
 */
#pragma once

#include "record/plan.h"

struct ls_record_result {
    int exit_status; /* the command's, as a shell gives it; it may be set along with an error */
    bool wrote_file;
    bool kept_old;
};

/* Fills a zeroed host, with the privileges that the request's perf will have. */
[[nodiscard]] struct ls_error *ls_record_read_host(const struct ls_record_request *request,
                                                   struct ls_host *host);
/* The log is told which source is used, before the command starts. */
[[nodiscard]] struct ls_error *ls_record(const struct ls_host *host,
                                         const struct ls_record_request *request,
                                         const struct ls_log *log, struct ls_record_result *result);
