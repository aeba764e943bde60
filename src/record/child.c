#include "record/child.h"

#include "record/descendants.h"

#include <math.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

static constexpr double GRACE_SECONDS = 5; /* from SIGTERM to SIGKILL */
static constexpr double POLL_SECONDS = 0.01;

void ls_signals_hold(struct ls_signals *signals)
{
    sigemptyset(&signals->held);
    sigaddset(&signals->held, SIGCHLD);
    sigaddset(&signals->held, SIGINT);
    sigaddset(&signals->held, SIGTERM);
    struct sigaction hangup;
    if (!sigaction(SIGHUP, nullptr, &hangup) && hangup.sa_handler != SIG_IGN) /* not under nohup */
        sigaddset(&signals->held, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals->held, &signals->before);
}

void ls_signals_release(struct ls_signals *signals)
{
    while (sigtimedwait(&signals->held, nullptr, &(struct timespec){}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &signals->before, nullptr);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Waits until a child changes, or the deadline. Returns a signal that asks us to stop, or 0. */
static int await(const struct ls_signals *signals, double deadline)
{
    double whole;
    double fraction = modf(fmax(deadline - now(), 0), &whole);
    struct timespec wait = {isinf(whole) ? 0 : (time_t)whole, (long)(fraction * 1e9)};
    int number = sigtimedwait(&signals->held, nullptr, isinf(whole) ? nullptr : &wait);
    return number < 0 || number == SIGCHLD ? 0 : number;
}

/* Collects the children that have ended, and returns whether any is left. */
static bool reap(pid_t *perf, int *perfs_status)
{
    int status;
    pid_t child;
    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
        if (child == *perf) {
            *perf = 0;
            *perfs_status = status;
        }
    }
    return child == 0;
}

static void wait_for_end(pid_t *perf, double seconds, const struct ls_signals *signals,
                         const struct ls_record_output *output, struct ls_child_end *end)
{
    double deadline = INFINITY;
    while (!end->signal && reap(perf, &end->status) && *perf) {
        bool starting = seconds > 0 && isinf(deadline);
        if (starting && ls_record_output_state(output) != LS_OUTPUT_EMPTY)
            deadline = now() + seconds;
        if (now() >= deadline) {
            end->timed_out = true;
            return;
        }
        end->signal = await(signals, starting ? now() + POLL_SECONDS : deadline);
    }
    if (!end->signal)
        end->signal = await(signals, 0);
}

/* perf ends its command, and waits for it before it finishes the file. perf is never killed. */
static void stop(pid_t perf, const struct ls_signals *signals, struct ls_child_end *end)
{
    if (perf)
        kill(perf, SIGTERM);
    double deadline = now() + GRACE_SECONDS;
    while (reap(&perf, &end->status) && perf) {
        if (now() >= deadline) {
            ls_signal_descendants(perf, SIGKILL);
            deadline = INFINITY;
        }
        await(signals, deadline);
    }

    ls_signal_descendants(getpid(), SIGTERM);
    deadline = now() + GRACE_SECONDS;
    while (reap(&perf, &end->status) && now() < deadline)
        await(signals, deadline);
    ls_signal_descendants(getpid(), SIGKILL);
}

[[noreturn]] static void become(const char *const *words, const struct ls_signals *signals)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    /* We ignore these two, and the command must not inherit that. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, &signals->before, nullptr);
    execvp(words[0], (char *const *)words);
    _exit(LS_CANNOT_RUN);
}

struct ls_error *ls_child_run(const char *const *words, double seconds,
                              const struct ls_signals *signals,
                              const struct ls_record_output *output, struct ls_child_end *end)
{
    *end = (struct ls_child_end){};
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* the command's orphans stay our descendants */
    pid_t perf = fork();
    if (perf < 0)
        return ls_fail_errno("cannot start %s", words[0]);
    if (perf == 0)
        become(words, signals);
    wait_for_end(&perf, seconds, signals, output, end);
    if (end->signal || end->timed_out)
        stop(perf, signals, end);
    return nullptr;
}
