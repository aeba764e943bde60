#include "base/inert.h"

#include <stdarg.h>
#include <stdio.h>

void ls_put_inert(struct ls_text *text, const char *format, ...)
{
    char *made;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&made, format, arguments);
    va_end(arguments);
    if (length < 0) {
        text->failed = true;
        return;
    }
    ls_text_printable(text, made, length);
    free(made);
}
