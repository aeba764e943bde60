/* printf for text from a capture: the result is made printable, so it cannot hold a newline. */
#pragma once

#include "base/text.h"

LS_PRINTF(2) void ls_put_inert(struct ls_text *text, const char *format, ...);
/* The same, and then a newline. */
#define LS_PUT_LINE(text, ...) (ls_put_inert(text, __VA_ARGS__), ls_text_char(text, '\n'))
