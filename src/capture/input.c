#include "capture/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

static struct ls_error *add_file(struct ls_input *input, struct ls_input_file file,
                                 struct ls_extent *extent)
{
    size_t count = input->files.count;
    file.extent.position = count ? ls_extent_end(input->files.items[count - 1].extent) : 0;
    LS_NEED(LS_PUSH(&input->files, file));
    *extent = file.extent;
    return nullptr;
}

struct ls_error *ls_input_add_spooled(struct ls_input *input, struct ls_producer producer,
                                      unsigned threads, struct ls_extent *extent)
{
    struct ls_spool *spool = &input->spool;
    uint64_t start = spool->size;
    LS_TRY(ls_spool_append(spool, producer, threads));
    return add_file(input, (struct ls_input_file){spool->fd, start, {.size = spool->size - start}},
                    extent);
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

struct stream {
    const char *name;
    int fd;
};

static struct ls_error *read_block(void *context, struct ls_spool_block *block)
{
    const struct stream *stream = context;
    while (block->size < LS_SPOOL_BLOCK && !block->is_last) {
        ssize_t size = TEMP_FAILURE_RETRY(
            read(stream->fd, block->bytes + block->size, LS_SPOOL_BLOCK - block->size));
        if (size < 0)
            return ls_fail_errno("cannot read %s", stream->name);
        block->size += size;
        block->is_last = !size;
    }
    return nullptr;
}

struct ls_error *ls_input_add_path(struct ls_input *input, const char *path, unsigned threads,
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

    (void)fcntl(fd, F_SETPIPE_SZ, LS_SPOOL_BLOCK); /* so that the writer seldom has to wait */
    struct stream stream = {input->name, fd};
    return ls_input_add_spooled(input, (struct ls_producer){read_block, &stream}, threads, extent);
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
    ls_spool_close(&input->spool);
    ls_vector_free(&input->files);
}
