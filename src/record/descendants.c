#include "record/descendants.h"

#include "base/util.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static pid_t parent_of(pid_t process)
{
    char text[256];
    snprintf(text, sizeof(text), "/proc/%d/stat", process);
    ls_auto_close int fd = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, sizeof(text) - 1);
    text[LS_MAX(length, 0)] = '\0';
    const char *name_end = strrchr(text, ')'); /* "PID (NAME) STATE PARENT" */
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), nullptr, 10) : 0;
}

static bool descends(pid_t process, pid_t ancestor)
{
    do
        process = parent_of(process);
    while (process > 1 && process != ancestor);
    return process == ancestor;
}

void ls_signal_descendants(pid_t ancestor, int number)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, nullptr, 10);
        if (process > 0 && descends(process, ancestor))
            kill(process, number);
    }
    closedir(processes);
}
