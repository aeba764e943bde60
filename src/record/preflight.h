/* Finds out, before anything is touched, whether a recording can start, and if not, what to do. */
#pragma once

#include "base/text.h"
#include "record/host.h"
#include "record/request.h"

/* Finds a program as execvp does. Returns 0, ENOENT, or EACCES for one that cannot be run. */
int ls_find_program(const char *name, struct ls_text *path);
/* Whether perf gets privileges from its file, as after `setcap cap_perfmon=ep`. */
bool ls_perf_is_privileged(const char *name);
/* Names the package to install if this perf is missing or does not run. */
[[nodiscard]] struct ls_error *ls_check_perf(const char *name);
/* Asks the kernel whether this process may sample itself, and the tasks that the request lists. */
[[nodiscard]] struct ls_error *ls_check_permission(const struct ls_host *host,
                                                   const struct ls_record_request *request);
