#include "record/preflight.h"

#include "base/ranges.h"
#include "record/source.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <sys/xattr.h>

static int check_program(const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return ENOENT;
    return S_ISREG(status.st_mode) && !access(path, X_OK) ? 0 : EACCES;
}

int ls_find_program(const char *name, struct ls_text *path)
{
    if (!*name || strchr(name, '/')) {
        ls_text_put(path, name);
        return check_program(name);
    }
    const char *folders = getenv("PATH");
    int verdict = ENOENT;
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        path->length = 0;
        ls_text_printf(path, "%.*s%s%s", length, folder, length ? "/" : "", name);
        int found = check_program(ls_text_string(path));
        if (found != ENOENT)
            verdict = found;
        folder += length;
        if (!found || !*folder)
            return verdict;
    }
}

bool ls_perf_is_privileged(const char *name)
{
    LS_AUTO(ls_text_free) struct ls_text path = {};
    return !ls_find_program(name, &path) &&
           getxattr(ls_text_string(&path), "security.capability", nullptr, 0) > 0;
}

static bool prints_version(const char *name)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    char *const words[] = {(char *)name, (char *)"--version", nullptr};
    pid_t child;
    int failure = posix_spawnp(&child, name, &actions, nullptr, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    int status;
    return !failure && waitpid(child, &status, 0) == child && status == 0;
}

struct ls_error *ls_check_perf(const char *name)
{
    if (prints_version(name))
        return nullptr;
    /* Ubuntu's perf is a script, which fails without the package for the running kernel. */
    LS_AUTO(ls_text_free) struct ls_text path = {};
    bool missing = ls_find_program(name, &path) == ENOENT;
    struct utsname system;
    uname(&system);
    return ls_fail(LS_ERROR_INPUT,
                   "recording needs perf, and '%s' %s: install linux-perf (Debian), "
                   "linux-tools-%s (Ubuntu) or perf (Fedora, RHEL, SUSE, Arch), or name one with "
                   "--perf",
                   missing ? name : ls_text_string(&path),
                   missing ? "was not found" : "does not run", system.release);
}

/* The errno of sampling a task's user code. A child tries it, as a filter may kill the caller. */
static int try_sampling(pid_t task)
{
    pid_t child = fork();
    if (child == 0) {
        struct perf_event_attr attr = {
            .type = PERF_TYPE_SOFTWARE,
            .size = sizeof(attr),
            .config = PERF_COUNT_SW_CPU_CLOCK,
            .disabled = 1,
            .exclude_kernel = 1,
            .exclude_hv = 1,
        };
        _exit(syscall(SYS_perf_event_open, &attr, task, -1, -1, 0) < 0 ? errno : 0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

static struct ls_error *explain_refusal(const struct ls_host *host, int errnum)
{
    /* Debian's and Ubuntu's kernels give levels above 2 this meaning. */
    if (errnum == EACCES && host->paranoid > 2 && !host->privileged)
        return ls_fail(
            LS_ERROR_INPUT,
            "perf_event_paranoid is %d, which forbids all recording: " LS_PARANOID_REMEDY(2),
            host->paranoid);
    if (host->filtered && (errnum == EPERM || errnum == EACCES || errnum == ENOSYS))
        return ls_fail(LS_ERROR_INPUT,
                       "a seccomp profile blocks perf_event_open: start the container with "
                       "`--cap-add PERFMON` or `--security-opt seccomp=unconfined`, or allow that "
                       "call in its profile");
    if (errnum == ENOSYS)
        return ls_fail(LS_ERROR_INPUT, "this kernel or sandbox has no perf_event_open: use a "
                                       "kernel built with CONFIG_PERF_EVENTS");
    if (errnum == EPERM || errnum == EACCES)
        return ls_fail(LS_ERROR_INPUT, "a security module such as SELinux denies perf_event_open: "
                                       "allow perf_event in its policy, or record as root");
    errno = errnum;
    return ls_fail_errno("cannot sample the CPU clock");
}

static struct ls_error *check_tasks(const char *list)
{
    for (struct ls_range task; list && ls_range_next(&list, &task);) {
        int errnum = try_sampling((pid_t)task.first);
        /* A process whose first thread has ended is still there. */
        if (errnum == ESRCH && getpgid((pid_t)task.first) < 0)
            return ls_fail(LS_ERROR_INPUT, "there is no process %d", (pid_t)task.first);
        if (errnum == EACCES || errnum == EPERM)
            return ls_fail(LS_ERROR_INPUT,
                           "this user may not trace process %d: record as its owner, or as root",
                           (pid_t)task.first);
    }
    return nullptr;
}

struct ls_error *ls_check_permission(const struct ls_host *host,
                                     const struct ls_record_request *request)
{
    int errnum = try_sampling(0);
    if (errnum)
        return explain_refusal(host, errnum);
    LS_TRY(check_tasks(request->pids));
    return check_tasks(request->tids);
}
