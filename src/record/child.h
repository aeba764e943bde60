/* Runs perf, and sees that it finishes its file however the recording is stopped. */
#pragma once

#include "record/output.h"

#include <signal.h>

enum {
    LS_CANNOT_RUN = 126, /* a shell's exit status for that */
};

/* While one of these is held, Ctrl-C, SIGTERM and SIGHUP wait for ls_child_run to take them. */
struct ls_signals {
    sigset_t held;
    sigset_t before;
};

void ls_signals_hold(struct ls_signals *signals);
/* Drops those that are still waiting. */
void ls_signals_release(struct ls_signals *signals);

struct ls_child_end {
    int status;     /* perf's, as wait gives it */
    int signal;     /* the one that stopped the recording, or 0 */
    bool timed_out; /* the time limit stopped it */
};

/*
 * Waits for the command `words`. A time limit, if not 0, counts from when the output is begun.
 * A recording that is stopped takes with it every process that it started.
 */
[[nodiscard]] struct ls_error *ls_child_run(const char *const *words, double seconds,
                                            const struct ls_signals *signals,
                                            const struct ls_record_output *output,
                                            struct ls_child_end *end);
