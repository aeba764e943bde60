/* What crosses between a caller and the engine: errors going out, and requests coming in. */
#include "library/library.h"

#include <errno.h>
#include <inttypes.h>

enum {
    MAX_OPTIONS_SIZE = 4096,
};

static const struct linesight_error no_memory = {LINESIGHT_ERROR_NO_MEMORY, ENOMEM,
                                                 "out of memory"};

const char *linesight_version(void)
{
    return LINESIGHT_VERSION;
}

struct linesight_error *ls_publish_error(struct ls_error *error)
{
    static const int codes[] = {
        [LS_ERROR_USAGE] = LINESIGHT_ERROR_USAGE,
        [LS_ERROR_INPUT] = LINESIGHT_ERROR_INPUT,
        [LS_ERROR_SYSTEM] = LINESIGHT_ERROR_SYSTEM,
        [LS_ERROR_NO_MEMORY] = LINESIGHT_ERROR_NO_MEMORY,
    };
    if (!error)
        return nullptr;
    LS_AUTO(ls_error_cleanup) struct ls_error *taken = error;
    LS_AUTO(ls_text_free) struct ls_text text = {};
    ls_text_printable(&text, taken->message, strlen(taken->message));
    const char *message = ls_text_string(&text);
    struct linesight_error *made = text.failed ? nullptr : malloc(sizeof(*made) + text.length + 1);
    if (!made)
        return (struct linesight_error *)&no_memory;
    *made = (struct linesight_error){codes[taken->code], taken->errnum,
                                     memcpy(made + 1, message, text.length + 1)};
    return made;
}

void linesight_error_free(struct linesight_error *error)
{
    if (error != &no_memory)
        free(error);
}

struct ls_error *ls_take_options(const void *theirs, void *ours, size_t size)
{
    if (!theirs)
        return nullptr;
    size_t given = *(const size_t *)theirs;
    if (!given || given % sizeof(size_t) || given > MAX_OPTIONS_SIZE)
        return ls_fail(LS_ERROR_USAGE, "the options' size is %zu: set it to their sizeof", given);
    for (size_t at = size; at < given; at++)
        if (((const char *)theirs)[at])
            return ls_fail(LS_ERROR_USAGE, "liblinesight %s does not know the option at byte %zu",
                           LINESIGHT_VERSION, at);
    memcpy(ours, theirs, LS_MIN(given, size));
    return nullptr;
}

struct ls_error *ls_check_known(const char *what, uint64_t wanted, uint64_t known)
{
    if (wanted & ~known)
        return ls_fail(LS_ERROR_USAGE, "liblinesight %s does not know the %s %#" PRIx64,
                       LINESIGHT_VERSION, what, wanted & ~known);
    return nullptr;
}
