#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct ls_error no_memory = {LS_ERROR_NO_MEMORY, ENOMEM, "out of memory"};

struct ls_error *ls_no_memory(void)
{
    return (struct ls_error *)&no_memory;
}

__attribute__((format(printf, 1, 0))) static char *format_message(const char *format,
                                                                  va_list arguments)
{
    char *message;
    return vasprintf(&message, format, arguments) < 0 ? nullptr : message;
}

struct ls_error *ls_fail(enum ls_error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ls_auto_free char *message = format_message(format, arguments);
    va_end(arguments);
    LS_NEED(message);

    struct ls_error *error = malloc(sizeof(*error));
    LS_NEED(error);
    *error = (struct ls_error){.code = code, .message = LS_STEAL(message)};
    return error;
}

struct ls_error *ls_fail_errno(const char *format, ...)
{
    int errnum = errno;
    va_list arguments;
    va_start(arguments, format);
    ls_auto_free char *action = format_message(format, arguments);
    va_end(arguments);
    LS_NEED(action);

    char reason[128];
    struct ls_error *error =
        ls_fail(LS_ERROR_SYSTEM, "%s: %s", action, strerror_r(errnum, reason, sizeof(reason)));
    if (error != &no_memory)
        error->errnum = errnum;
    return error;
}

void ls_error_destroy(struct ls_error *error)
{
    if (!error || error == &no_memory)
        return;
    free((char *)error->message);
    free(error);
}

void ls_warn(const struct ls_log *log, const char *format, ...)
{
    if (!log || !log->write)
        return;
    va_list arguments;
    va_start(arguments, format);
    ls_auto_free char *message = format_message(format, arguments);
    va_end(arguments);
    log->write(log->context, message ? message : no_memory.message);
}
