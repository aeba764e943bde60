/* Memory that is freed all at once. A zeroed arena is empty. Not thread-safe. */
#pragma once

#include "base/util.h"

#include <stdarg.h>

struct ls_arena {
    struct ls_arena_block *newest;
    size_t used; /* bytes of the newest block */
};

/* Zeroed and 16-byte aligned. nullptr when memory runs out or the size overflows. */
void *ls_arena_array(struct ls_arena *arena, size_t count, size_t size);
/* A copy with a NUL after it. nullptr when memory runs out. */
char *ls_arena_copy(struct ls_arena *arena, const void *bytes, size_t length);
char *ls_arena_string(struct ls_arena *arena, const char *string);
LS_PRINTF(2) char *ls_arena_printf(struct ls_arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *ls_arena_vprintf(struct ls_arena *arena,
                                                             const char *format, va_list arguments);
/* Takes over all of `other`'s memory, and leaves it empty. */
void ls_arena_adopt(struct ls_arena *arena, struct ls_arena *other);
void ls_arena_free(struct ls_arena *arena);
