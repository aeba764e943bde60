#include "output/file.h"

#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>

enum {
    MOST_LINKS = 40, /* the kernel's limit */
    READ_AND_WRITE = 0666,
};

static struct ls_error *cannot_write(const struct ls_output_file *file)
{
    return ls_fail_errno("cannot write to %s", file->sink.name);
}

/* The path of `name` in the folder that holds `path`. nullptr when memory runs out. */
static char *beside(const char *path, const char *name)
{
    const char *slash = *name == '/' ? nullptr : strrchr(path, '/');
    char *joined;
    return asprintf(&joined, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name) < 0
               ? nullptr
               : joined;
}

static char *spare_name_beside(const char *path)
{
    uint64_t random = 0;
    if (getrandom(&random, sizeof(random), 0) < 0)
        random = (uint64_t)getpid();
    char name[32];
    snprintf(name, sizeof(name), ".linesight-%016llx", (unsigned long long)random);
    return beside(path, name);
}

/* Sets the target, which need not exist. A link in /proc is an open descriptor, and has none. */
static struct ls_error *follow_links(struct ls_output_file *file, const char *path)
{
    ls_auto_free char *target = strdup(path);
    LS_NEED(target);
    for (int links = 0; links < MOST_LINKS; links++) {
        char link[PATH_MAX] = {};
        if (readlink(target, link, sizeof(link) - 1) < 0)
            break;
        ls_auto_free char *folder = beside(target, ".");
        LS_NEED(folder);
        struct statfs system;
        if (!statfs(folder, &system) && system.f_type == PROC_SUPER_MAGIC)
            return nullptr;
        char *next = beside(target, link);
        LS_NEED(next);
        free(target);
        target = next;
    }
    file->target = LS_STEAL(target);
    return nullptr;
}

static struct ls_error *adopt(struct ls_output_file *file, int fd)
{
    file->sink.fd = fd;
    file->is_open = fd >= 0;
    return file->is_open ? nullptr : cannot_write(file);
}

/* Runs a step during which a spare name exists, and which a signal must not cut short. */
static struct ls_error *with_spare_name(struct ls_output_file *file,
                                        struct ls_error *(*step)(struct ls_output_file *file,
                                                                 const char *spare))
{
    ls_auto_free char *spare = spare_name_beside(file->target);
    LS_NEED(spare);
    sigset_t before = ls_hold_signals();
    struct ls_error *error = step(file, spare);
    unlink(spare);
    ls_release_signals(&before);
    return error;
}

static struct ls_error *open_spool(struct ls_output_file *file, const char *spare)
{
    return adopt(file, open(spare, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

static struct ls_error *open_unnamed(struct ls_output_file *file)
{
    ls_auto_free char *folder = beside(file->target, ".");
    LS_NEED(folder);
    int fd = open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, file->mode);
    if (fd < 0 && errno == EOPNOTSUPP) /* as on NFS */
        return with_spare_name(file, open_spool);
    LS_TRY(adopt(file, fd));
    file->linkable = !access("/proc/self/fd", F_OK);
    return nullptr;
}

static bool is_among(const struct stat *target, const char *const *inputs)
{
    for (; *inputs; inputs++) {
        struct stat input;
        if (!(strcmp(*inputs, "-") ? stat(*inputs, &input) : fstat(STDIN_FILENO, &input)) &&
            input.st_dev == target->st_dev && input.st_ino == target->st_ino)
            return true;
    }
    return false;
}

struct ls_error *ls_output_file_open(struct ls_output_file *file, const char *path,
                                     const char *const *inputs)
{
    if (!*path)
        return ls_fail(LS_ERROR_USAGE, "the output's name is empty");
    bool standard = !strcmp(path, "-");
    file->sink.name = standard ? "standard output" : path;
    struct stat status;
    bool exists = !(standard ? fstat(STDOUT_FILENO, &status) : stat(path, &status));
    if (!exists && errno != ENOENT)
        return cannot_write(file);
    if (exists && S_ISREG(status.st_mode) && is_among(&status, inputs))
        return ls_fail(LS_ERROR_USAGE, "%s is the input: give the output another name",
                       file->sink.name);
    if (standard)
        return adopt(file, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));

    if (!exists || S_ISREG(status.st_mode))
        LS_TRY(follow_links(file, path));
    if (!file->target)
        return adopt(file, open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
    if (exists && access(path, W_OK))
        return cannot_write(file);
    /* Replacing a private file must not make it public. */
    file->mode = exists ? status.st_mode & READ_AND_WRITE : READ_AND_WRITE;
    return open_unnamed(file);
}

static bool copy_to(const struct ls_output_file *file, int copy)
{
    off_t offset = 0;
    ssize_t sent;
    do
        sent = sendfile(copy, file->sink.fd, &offset, INT_MAX);
    while (sent > 0);
    return !sent;
}

/* Some file systems report a full disk only when a descriptor is closed. */
static bool survives_close(int fd)
{
    int twin = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return twin >= 0 && !close(twin);
}

static struct ls_error *publish_copy(struct ls_output_file *file, const char *spare)
{
    ls_auto_close int copy = open(spare, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->mode);
    if (copy < 0 || !copy_to(file, copy) || !survives_close(copy) || rename(spare, file->target))
        return cannot_write(file);
    return nullptr;
}

/* A link cannot replace a file, so that case goes through the spare name. */
static struct ls_error *publish_link(struct ls_output_file *file, const char *spare)
{
    char unnamed[32];
    snprintf(unnamed, sizeof(unnamed), "/proc/self/fd/%d", file->sink.fd);
    if (!linkat(AT_FDCWD, unnamed, AT_FDCWD, file->target, AT_SYMLINK_FOLLOW))
        return nullptr;
    if (errno != EEXIST || linkat(AT_FDCWD, unnamed, AT_FDCWD, spare, AT_SYMLINK_FOLLOW) ||
        rename(spare, file->target))
        return cannot_write(file);
    return nullptr;
}

struct ls_error *ls_output_file_commit(struct ls_output_file *file)
{
    LS_TRY(ls_sink_flush(&file->sink));
    if (!survives_close(file->sink.fd))
        return cannot_write(file);
    if (!file->target)
        return nullptr;
    return with_spare_name(file, file->linkable ? publish_link : publish_copy);
}

void ls_output_file_free(struct ls_output_file *file)
{
    if (file->is_open)
        close(file->sink.fd);
    free(file->target);
    ls_sink_free(&file->sink);
}
