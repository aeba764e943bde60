/*
 * Gives each distinct byte string one stored copy and a dense id, from 0 in order of first
 * appearance. A zeroed interner is empty. Not thread-safe to write.
 */
#pragma once

#include "base/arena.h"
#include "base/hash.h"

struct ls_interner {
    struct ls_hash table;
    struct ls_arena arena;
};

struct ls_interned {
    uint64_t digest[2];
    const char *bytes; /* NUL-terminated, 8-byte aligned, valid until the interner is freed */
    size_t length;
};

/* False when memory runs out. */
[[nodiscard]] bool ls_intern(struct ls_interner *interner, const void *bytes, size_t length,
                             uint32_t *id);
void ls_interner_free(struct ls_interner *interner);

static inline const struct ls_interned *ls_interned(const struct ls_interner *interner, uint32_t id)
{
    return ls_hash_at(&interner->table, id);
}
