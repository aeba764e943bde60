/*
 * Errors and warnings. A function that can fail returns nullptr or an error that the caller owns.
 * Nothing below cli/ prints or exits: warnings go to the caller's log.
 */
#pragma once

#include "base/util.h"

enum ls_error_code {
    LS_ERROR_USAGE,  /* the request is wrong: an option, a key, a value */
    LS_ERROR_INPUT,  /* a file is damaged, past a limit, or lacks what was asked for */
    LS_ERROR_SYSTEM, /* a system call failed; see errnum */
    LS_ERROR_NO_MEMORY,
};

struct ls_error {
    enum ls_error_code code;
    int errnum;
    const char *message; /* one line, with no full stop or newline */
};

#define LS_RETURNS_ERROR __attribute__((returns_nonnull, warn_unused_result, cold))

LS_RETURNS_ERROR LS_PRINTF(2) struct ls_error *ls_fail(enum ls_error_code code, const char *format,
                                                       ...);
/* The message, then the text of the current errno. */
LS_RETURNS_ERROR LS_PRINTF(1) struct ls_error *ls_fail_errno(const char *format, ...);
/* Needs no memory itself. */
LS_RETURNS_ERROR struct ls_error *ls_no_memory(void);
void ls_error_destroy(struct ls_error *error);
LS_DEFINE_CLEANUP(ls_error)

/* Returns from the calling function if `call` yields an error. */
#define LS_TRY(call)                                                                               \
    do {                                                                                           \
        struct ls_error *tried_ = (call);                                                          \
        if (LS_UNLIKELY(tried_))                                                                   \
            return tried_;                                                                         \
    } while (0)

/* Returns from the calling function if `allocation` yields nullptr or false. */
#define LS_NEED(allocation)                                                                        \
    do {                                                                                           \
        if (LS_UNLIKELY(!(allocation)))                                                            \
            return ls_no_memory();                                                                 \
    } while (0)

/* Receives warnings, one line each, from any thread. With no `write`, they are dropped. */
struct ls_log {
    void (*write)(void *context, const char *message);
    void *context;
};

LS_PRINTF(2) void ls_warn(const struct ls_log *log, const char *format, ...);
