#include "symbols/file.h"

#include <fcntl.h>
#include <sys/stat.h>

enum {
    READ_SIZE = 1 << 18,
    MAX_TEXT_SIZE = 1 << 30,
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
