#include "symbols/file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>

enum {
    READ_SIZE = 1 << 18,
    MAX_TEXT_SIZE = 1 << 30,
    MAX_SOURCE_SIZE = 16 << 20,
};

/* Their files pass for regular ones, but may be a device's memory, or a log that reading drains. */
static bool is_made_by_kernel(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) != 0 || system.f_type == PROC_SUPER_MAGIC ||
           system.f_type == SYSFS_MAGIC || system.f_type == DEBUGFS_MAGIC ||
           system.f_type == TRACEFS_MAGIC;
}

static bool describes_kernel(const char *path)
{
    ls_auto_free char *real = realpath(path, nullptr);
    return real && (!strcmp(basename(real), "kallsyms") || !strcmp(basename(real), "notes"));
}

int ls_open_regular(const char *path)
{
    /* O_PATH holds the file without opening it, so that no other can take its place meanwhile. */
    ls_auto_close int held = open(path, O_PATH | O_CLOEXEC);
    struct stat status;
    if (held < 0 || fstat(held, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    char link[32];
    snprintf(link, sizeof(link), "/proc/self/fd/%d", held);
    const char *checked = access(link, F_OK) == 0 ? link : path; /* a chroot may lack /proc */
    if (is_made_by_kernel(held) && !describes_kernel(checked))
        return -1;
    return open(checked, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static bool read_within(const char *path, size_t limit, struct ls_text *text)
{
    ls_auto_close int fd = ls_open_regular(path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || (uint64_t)status.st_size > limit)
        return false;
    for (size_t start = text->length; text->length - start <= limit;) {
        char *room = ls_text_extend(text, READ_SIZE);
        if (!room)
            return false;
        ssize_t length = read(fd, room, READ_SIZE);
        text->length -= READ_SIZE - LS_MAX(length, 0);
        if (length <= 0)
            return length == 0;
    }
    return false;
}

bool ls_read_regular(const char *path, struct ls_text *text)
{
    return read_within(path, MAX_TEXT_SIZE, text);
}

static bool is_source_name(const char *path)
{
    static const char *const suffixes[] = {
        ".c",   ".h",   ".cc",    ".hh",  ".cpp", ".hpp", ".cxx", ".hxx", ".c++",
        ".h++", ".tcc", ".ipp",   ".inl", ".cu",  ".cuh", ".m",   ".mm",  ".rs",
        ".go",  ".zig", ".swift", ".s",   ".asm", ".f",   ".f90", ".adb", ".ads",
    };
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < LS_COUNT(suffixes); i++)
        if (!strcasecmp(suffix, suffixes[i]))
            return true;
    return false;
}

bool ls_read_source(const char *path, struct ls_text *content)
{
    ls_auto_free char *real = is_source_name(path) ? realpath(path, nullptr) : nullptr;
    return real && is_source_name(real) && read_within(real, MAX_SOURCE_SIZE, content);
}
