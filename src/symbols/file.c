#include "symbols/file.h"

#include <fcntl.h>
#include <sys/stat.h>

enum {
    READ_SIZE = 1 << 18,
    MAX_TEXT_SIZE = 1 << 30,
    MAX_SOURCE_SIZE = 16 << 20,
};

int ls_open_regular(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

bool ls_read_regular(const char *path, struct ls_text *text)
{
    ls_auto_close int fd = ls_open_regular(path);
    while (fd >= 0 && text->length < MAX_TEXT_SIZE) {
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
    ls_auto_free char *real = is_source_name(path) ? realpath(path, NULL) : NULL;
    struct stat status;
    return real && is_source_name(real) && !stat(real, &status) &&
           status.st_size <= MAX_SOURCE_SIZE && ls_read_regular(real, content);
}
