#include "base/arena.h"

#include <stdio.h>
#include <string.h>

enum {
    ALIGNMENT = 16,
#ifdef LINESIGHT_FUZZ /* ASan sees an overrun only at the end of a block */
    FIRST_BLOCK = 0,
    LARGEST_BLOCK = 0,
#else
    FIRST_BLOCK = 4 << 10,
    LARGEST_BLOCK = 1 << 20,
#endif
};

struct ls_arena_block {
    struct ls_arena_block *older;
    size_t size;
    alignas(ALIGNMENT) uint8_t bytes[];
};

static void *allocate(struct ls_arena *arena, size_t size, size_t alignment)
{
    struct ls_arena_block *block = arena->newest;
    size_t start = (arena->used + alignment - 1) & ~(alignment - 1);
    if (!block || start > block->size || size > block->size - start) {
        if (size > SIZE_MAX / 2)
            return nullptr;
        size_t usual = block ? LS_MIN(block->size * 2, (size_t)LARGEST_BLOCK) : FIRST_BLOCK;
        size_t block_size = LS_MAX(size, usual);
        block = calloc(1, sizeof(*block) + block_size);
        if (!block)
            return nullptr;
        block->older = arena->newest;
        block->size = block_size;
        arena->newest = block;
        start = 0;
    }
    arena->used = start + size;
    return block->bytes + start;
}

void *ls_arena_array(struct ls_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    return ckd_mul(&bytes, count, size) ? nullptr : allocate(arena, bytes, ALIGNMENT);
}

char *ls_arena_copy(struct ls_arena *arena, const void *bytes, size_t length)
{
    char *copy = allocate(arena, length + 1, 1);
    if (copy && length)
        memcpy(copy, bytes, length);
    return copy;
}

char *ls_arena_string(struct ls_arena *arena, const char *string)
{
    return ls_arena_copy(arena, string, strlen(string));
}

char *ls_arena_vprintf(struct ls_arena *arena, const char *format, va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);
    if (length < 0)
        return nullptr;
    char *copy = ls_arena_copy(arena, text, length);
    free(text);
    return copy;
}

char *ls_arena_printf(struct ls_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = ls_arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void ls_arena_adopt(struct ls_arena *arena, struct ls_arena *other)
{
    if (!other->newest)
        return;
    struct ls_arena_block *oldest = other->newest;
    while (oldest->older)
        oldest = oldest->older;
    oldest->older = arena->newest;
    *arena = *other;
    *other = (struct ls_arena){};
}

void ls_arena_free(struct ls_arena *arena)
{
    while (arena->newest) {
        struct ls_arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    arena->used = 0;
}
