/*
 * Stands before the C library's allocator, to see the failures inside other libraries too: see
 * last_resort.h. Builds with a sanitizer leave it out, as those bring their own.
 */
#include "base/util.h"
#include "cli/last_resort.h"

#include <dlfcn.h>

#define EXPORTED __attribute__((visibility("default")))

/* Filled by the first allocation, which comes before any second thread. */
static struct {
    bool sought;
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
} next; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/* False for a call from dlsym itself, which copes without the memory. */
static bool find_next(void)
{
    if (LS_UNLIKELY(!next.sought)) {
        next.sought = true;
        next.malloc = dlsym(RTLD_NEXT, "malloc");
        next.calloc = dlsym(RTLD_NEXT, "calloc");
        next.realloc = dlsym(RTLD_NEXT, "realloc");
    }
    return next.realloc;
}

static void *checked(void *block, size_t size)
{
    if (LS_UNLIKELY(!block && size))
        ls_last_resort_no_memory();
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED void *malloc(size_t size)
{
    return find_next() ? checked(next.malloc(size), size) : nullptr;
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return find_next() ? checked(next.calloc(count, size), LS_MIN(count, size)) : nullptr;
}

EXPORTED void *realloc(void *block, size_t size)
{
    return find_next() ? checked(next.realloc(block, size), size) : nullptr;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
