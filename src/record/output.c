#include "record/output.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    DATA_SIZE_OFFSET = 48, /* in the file's header; perf fills it in last */
};

static struct ls_error *move_aside(const char *path, struct ls_record_output *output)
{
    const char *old = ls_arena_printf(&output->arena, "%s.old", path);
    const char *older = ls_arena_printf(&output->arena, "%s.old.%d", path, getpid());
    LS_NEED(old && older);
    struct stat status;
    if (!lstat(old, &status)) {
        if (S_ISDIR(status.st_mode))
            return ls_fail(LS_ERROR_INPUT, "cannot keep %s as %s, which is a directory", path, old);
        if (rename(old, older))
            return ls_fail_errno("cannot replace %s", old);
        output->older = older;
    }
    output->old = old;
    return rename(path, old) ? ls_fail_errno("cannot keep %s as %s", path, old) : nullptr;
}

struct ls_error *ls_record_output_open(const char *path, struct ls_record_output *output)
{
    struct stat status;
    bool standard = strcmp(path, "-") == 0;
    bool exists = !standard && !stat(path, &status);
    if (exists && S_ISDIR(status.st_mode))
        return ls_fail(LS_ERROR_INPUT, "cannot write to %s, which is a directory", path);
    output->is_stream = standard || (exists && !S_ISREG(status.st_mode));
    if (output->is_stream)
        return nullptr;
    if (exists && status.st_size)
        LS_TRY(move_aside(path, output));

    output->path = path;
    ls_auto_close int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return ls_fail_errno("cannot write to %s", path);
    if (!exists || status.st_size)
        unlink(path); /* `perf record --threads` makes a directory there */
    return nullptr;
}

enum ls_output_state ls_record_output_state(const struct ls_record_output *output)
{
    if (output->is_stream)
        return LS_OUTPUT_UNKNOWN;
    ls_auto_close int fd = open(output->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return LS_OUTPUT_EMPTY;
    ls_auto_close int in_directory = openat(fd, "data", O_RDONLY | O_CLOEXEC);
    uint64_t size;
    if (pread(in_directory < 0 ? fd : in_directory, &size, sizeof(size), DATA_SIZE_OFFSET) !=
        sizeof(size))
        return LS_OUTPUT_EMPTY;
    return size ? LS_OUTPUT_COMPLETE : LS_OUTPUT_BEGUN;
}

void ls_record_output_keep(struct ls_record_output *output)
{
    if (output->older)
        unlink(output->older);
    output->path = output->old = output->older = nullptr;
}

void ls_record_output_close(struct ls_record_output *output)
{
    if (output->path)
        unlink(output->path);
    bool old_is_free = !output->path || !output->old || !rename(output->old, output->path);
    if (output->older && old_is_free)
        rename(output->older, output->old);
    ls_arena_free(&output->arena);
}
