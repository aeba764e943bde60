#include "capture/input.h"

#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    COPY_SIZE = 256 << 10,
};

static const char *spool_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static struct ls_error *open_spool(struct ls_spool *spool)
{
    if (spool->is_open)
        return nullptr;
    ls_auto_free char *path = nullptr;
    LS_NEED(asprintf(&path, "%s/linesight-XXXXXX", spool_folder()) >= 0);
    sigset_t before = ls_hold_signals();
    spool->fd = mkostemp(path, O_CLOEXEC);
    spool->is_open = spool->fd >= 0;
    if (spool->is_open)
        unlink(path);
    ls_release_signals(&before);
    return spool->is_open ? nullptr
                          : ls_fail_errno("cannot create a temporary file in %s", spool_folder());
}

struct ls_error *ls_input_spool(struct ls_input *input, const void *bytes, size_t size)
{
    struct ls_spool *spool = &input->spool;
    LS_TRY(open_spool(spool));
    for (size_t done = 0; done < size;) {
        ssize_t written =
            TEMP_FAILURE_RETRY(write(spool->fd, (const char *)bytes + done, size - done));
        if (written < 0)
            return ls_fail_errno("cannot write a temporary file in %s", spool_folder());
        done += written;
    }
    spool->size += size;
    return nullptr;
}

static struct ls_error *add_file(struct ls_input *input, struct ls_input_file file,
                                 struct ls_extent *extent)
{
    size_t count = input->files.count;
    file.extent.position = count ? ls_extent_end(input->files.items[count - 1].extent) : 0;
    LS_NEED(LS_PUSH(&input->files, file));
    *extent = file.extent;
    return nullptr;
}

struct ls_error *ls_input_add_spooled(struct ls_input *input, struct ls_extent *extent)
{
    struct ls_spool *spool = &input->spool;
    LS_TRY(open_spool(spool));
    struct ls_input_file file = {spool->fd, spool->added, {.size = spool->size - spool->added}};
    spool->added = spool->size;
    return add_file(input, file, extent);
}

struct ls_error *ls_input_add_fd(struct ls_input *input, int fd, struct ls_extent *extent)
{
    ls_auto_close int owned = fd;
    struct stat status;
    if (fstat(fd, &status))
        return ls_fail_errno("cannot read %s", input->name);
    LS_TRY(add_file(input, (struct ls_input_file){fd, .extent.size = status.st_size}, extent));
    owned = -1;
    return nullptr;
}

static struct ls_error *copy_to_spool(struct ls_input *input, int from)
{
    ls_auto_free char *buffer = malloc(COPY_SIZE);
    LS_NEED(buffer);
    for (;;) {
        ssize_t size = TEMP_FAILURE_RETRY(read(from, buffer, COPY_SIZE));
        if (size < 0)
            return ls_fail_errno("cannot read %s", input->name);
        if (!size)
            return nullptr;
        LS_TRY(ls_input_spool(input, buffer, size));
    }
}

struct ls_error *ls_input_add_path(struct ls_input *input, const char *path,
                                   struct ls_extent *extent)
{
    ls_auto_close int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY)
                                             : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status))
        return ls_fail_errno("cannot open %s", path);
    if (S_ISREG(status.st_mode))
        return ls_input_add_fd(input, fcntl(fd, F_DUPFD_CLOEXEC, 0), extent);
    if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode))
        return ls_fail(LS_ERROR_INPUT, "%s is neither a file nor a pipe", input->name);

    LS_TRY(copy_to_spool(input, fd));
    return ls_input_add_spooled(input, extent);
}

static const struct ls_input_file *file_at(const struct ls_input *input, uint64_t position)
{
    size_t low = 0;
    for (size_t high = input->files.count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (input->files.items[middle].extent.position <= position)
            low = middle;
        else
            high = middle;
    }
    return &input->files.items[low];
}

struct ls_error *ls_input_read(const struct ls_input *input, struct ls_extent extent, void *buffer)
{
    const struct ls_input_file *file = file_at(input, extent.position);
    uint64_t offset = file->offset + extent.position - file->extent.position;
    for (uint64_t done = 0; done < extent.size;) {
        ssize_t size = TEMP_FAILURE_RETRY(
            pread(file->fd, (char *)buffer + done, extent.size - done, (off_t)(offset + done)));
        if (size < 0)
            return ls_fail_errno("cannot read %s", input->name);
        if (!size)
            return ls_fail(LS_ERROR_INPUT, "%s shrank while it was being read", input->name);
        done += size;
    }
    return nullptr;
}

struct ls_error *ls_input_load(const struct ls_input *input, struct ls_extent extent,
                               struct ls_arena *arena, const uint8_t **bytes)
{
    uint8_t *buffer = ls_arena_array(arena, extent.size, 1);
    LS_NEED(buffer);
    *bytes = buffer;
    return ls_input_read(input, extent, buffer);
}

struct ls_error *ls_past_limit(const struct ls_input *input, int limit, const char *things)
{
    return ls_fail(LS_ERROR_INPUT, "%s has more than %d %s, which is the limit", input->name, limit,
                   things);
}

void ls_input_close(struct ls_input *input)
{
    LS_FOR_EACH(file, &input->files)
        if (!input->spool.is_open || file->fd != input->spool.fd)
            close(file->fd);
    if (input->spool.is_open)
        close(input->spool.fd);
    input->spool = (struct ls_spool){};
    ls_vector_free(&input->files);
}
