/*
 * Preloaded, it makes something go wrong at call number $FAULT_AT of the function $FAULT_IN:
 * $FAULT_SHRINK is emptied, or $FAULT_SIGNAL is sent. An allocation or a thread fails by itself.
 */
#include <dlfcn.h>
#include <errno.h>
#include <libelf.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static bool strikes(const char *function)
{
    static atomic_int calls;
    const char *chosen = getenv("FAULT_IN");
    if (!chosen || strcmp(chosen, function) != 0 || ++calls != number_in("FAULT_AT"))
        return false;
    const char *path = getenv("FAULT_SHRINK");
    if (path && truncate(path, 0) != 0)
        abort();
    kill(getpid(), number_in("FAULT_SIGNAL"));
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size)
{
    return strikes("allocation") ? NULL : NEXT(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
    return strikes("allocation") ? NULL : NEXT(calloc)(count, size);
}

void *realloc(void *block, size_t size)
{
    return strikes("allocation") ? NULL : NEXT(realloc)(block, size);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *options, void *(*run)(void *),
                   void *argument)
{
    return strikes("thread") ? EAGAIN : NEXT(pthread_create)(thread, options, run, argument);
}

ssize_t pread64(int fd, void *bytes, size_t size, off64_t offset)
{
    strikes("pread");
    return NEXT(pread64)(fd, bytes, size, offset);
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    ssize_t written = NEXT(write)(fd, bytes, size);
    strikes("write");
    return written;
}

int mkostemp64(char *path, int flags)
{
    int fd = NEXT(mkostemp64)(path, flags);
    strikes("mkostemp");
    return fd;
}

int elf_cntl(Elf *elf, Elf_Cmd command)
{
    int status = NEXT(elf_cntl)(elf, command);
    strikes("elf_cntl");
    return status;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
