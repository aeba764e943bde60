#include "record/record.h"

#include "record/child.h"
#include "record/preflight.h"

#include <errno.h>
#include <sys/wait.h>

/* Exit statuses. */
enum {
    NOT_FOUND = 127,
    SIGNALLED = 128,
    PERFS_USAGE = 129,
};

struct recording {
    const struct ls_host *host;
    const struct ls_log *log;
    struct ls_signals signals;
    struct ls_record_output output;
    struct ls_child_end end;
};

struct ls_error *ls_record_read_host(const struct ls_record_request *request, struct ls_host *host)
{
    LS_TRY(ls_host_read(host));
    host->privileged |= ls_perf_is_privileged(request->perf);
    return nullptr;
}

static struct ls_error *check_command(const char *name, struct ls_record_result *result)
{
    LS_AUTO(ls_text_free) struct ls_text path = {};
    int errnum = ls_find_program(name, &path);
    LS_NEED(!path.failed);
    if (!errnum)
        return nullptr;
    result->exit_status = errnum == ENOENT ? NOT_FOUND : LS_CANNOT_RUN;
    return ls_fail(LS_ERROR_INPUT, "cannot run '%s': %s", name,
                   errnum == ENOENT ? "command not found" : "it is not an executable file");
}

static struct ls_error *run_plan(struct recording *recording, struct ls_record_plan *plan)
{
    ls_warn(recording->log, "%s", ls_text_string(&plan->summary));
    /* With no command, the plan's own `sleep` keeps the time. */
    double seconds = plan->request.command_count ? plan->request.seconds : 0;
    return ls_child_run(plan->words.items, seconds, &recording->signals, &recording->output,
                        &recording->end);
}

/* Whether perf could not open its events. The command has then not run, so we may try again. */
static bool was_refused(const struct recording *recording)
{
    int status = recording->end.status;
    return !recording->end.signal && WIFEXITED(status) && WEXITSTATUS(status) &&
           WEXITSTATUS(status) != PERFS_USAGE &&
           ls_record_output_state(&recording->output) == LS_OUTPUT_EMPTY;
}

/* Runs a lesser request, if the host has a plan for it. */
static struct ls_error *retry(struct recording *recording, const struct ls_record_request *request,
                              const char *note)
{
    LS_AUTO(ls_record_plan_free) struct ls_record_plan plan = {};
    LS_AUTO(ls_error_cleanup)
    struct ls_error *error = ls_record_plan(recording->host, request, &plan);
    if (error)
        return nullptr;
    ls_warn(recording->log, "%s", note);
    return run_plan(recording, &plan);
}

static struct ls_error *run_or_settle(struct recording *recording,
                                      const struct ls_record_request *request,
                                      struct ls_record_plan *plan)
{
    LS_TRY(run_plan(recording, plan));
    if (request->weight == LS_WEIGH_ABORTS)
        return nullptr;
    struct ls_record_request lesser = *request;
    lesser.weight = LS_WEIGH_NOTHING;
    if (was_refused(recording) && plan->request.weight != LS_WEIGH_NOTHING)
        LS_TRY(retry(recording, &lesser,
                     "the kernel refused addresses with weights: trying addresses alone"));
    lesser.source = LS_RECORD_TIMER;
    lesser.period = 0; /* it counts events, where the timer's counts nanoseconds */
    if (was_refused(recording) && !request->source && plan->request.source != LS_RECORD_TIMER)
        LS_TRY(retry(recording, &lesser, "the kernel refused the hardware events"));
    return nullptr;
}

static int exit_status_of(const struct ls_child_end *end)
{
    if (end->signal)
        return SIGNALLED + end->signal;
    if (end->timed_out)
        return 0;
    /* perf ends as its command did. */
    return WIFEXITED(end->status) ? WEXITSTATUS(end->status) : SIGNALLED + WTERMSIG(end->status);
}

static struct ls_error *conclude(struct recording *recording,
                                 const struct ls_record_request *request,
                                 struct ls_record_result *result)
{
    const struct ls_child_end *end = &recording->end;
    enum ls_output_state state = ls_record_output_state(&recording->output);
    if (state == LS_OUTPUT_BEGUN && WIFSIGNALED(end->status)) {
        ls_record_output_keep(&recording->output);
        return ls_fail(LS_ERROR_INPUT, "perf was killed by signal %d, and %s is unfinished",
                       WTERMSIG(end->status), request->output);
    }
    if (state == LS_OUTPUT_EMPTY || state == LS_OUTPUT_BEGUN) {
        result->exit_status = end->signal ? exit_status_of(end) : 0;
        return ls_fail(LS_ERROR_INPUT, "nothing was recorded: %s",
                       end->signal ? "stopped before perf was ready"
                                   : "perf failed, and --dry-run shows its command");
    }
    /* With no command, a signal is the usual way to end. */
    bool failed = state == LS_OUTPUT_UNKNOWN && WIFEXITED(end->status) && !end->signal;
    result->exit_status = request->command_count || failed ? exit_status_of(end) : 0;
    result->wrote_file = state == LS_OUTPUT_COMPLETE;
    result->kept_old = recording->output.old;
    ls_record_output_keep(&recording->output);
    return nullptr;
}

static void finish(struct recording *recording)
{
    ls_record_output_close(&recording->output);
    ls_signals_release(&recording->signals);
}

struct ls_error *ls_record(const struct ls_host *host, const struct ls_record_request *request,
                           const struct ls_log *log, struct ls_record_result *result)
{
    LS_AUTO(ls_record_plan_free) struct ls_record_plan plan = {};
    LS_TRY(ls_record_plan(host, request, &plan));
    signal(SIGCHLD, SIG_DFL); /* were it ignored, no child could be waited for */
    LS_TRY(ls_check_perf(request->perf));
    if (request->command_count)
        LS_TRY(check_command(request->command[0], result));
    if (!ls_perf_is_privileged(request->perf))
        LS_TRY(ls_check_permission(host, request));

    LS_AUTO(finish) struct recording recording = {.host = host, .log = log};
    ls_signals_hold(&recording.signals);
    LS_TRY(ls_record_output_open(request->output, &recording.output));
    LS_TRY(run_or_settle(&recording, request, &plan));
    return conclude(&recording, request, result);
}
