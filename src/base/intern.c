#include "base/intern.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

bool ls_intern(struct ls_interner *interner, const void *bytes, size_t length, uint32_t *id)
{
    if (!interner->table.entry_size)
        interner->table = ls_hash_of(2 * sizeof(uint64_t), sizeof(struct ls_interned));

    /* 128 bits make a chance collision too rare to matter, so the bytes need no comparing. */
    XXH128_hash_t hash = XXH3_128bits(bytes, length);
    uint64_t digest[2] = {hash.low64, hash.high64};
    struct ls_interned *entry = ls_hash_put_hashed(&interner->table, digest, hash.low64);
    if (!entry)
        return false;
    if (!entry->bytes) {
        char *copy = ls_arena_array(&interner->arena, length + 1, 1);
        if (!copy)
            return false;
        entry->bytes = length ? memcpy(copy, bytes, length) : copy;
        entry->length = length;
    }
    *id = (uint32_t)ls_hash_index(&interner->table, entry);
    return true;
}

void ls_interner_free(struct ls_interner *interner)
{
    ls_hash_free(&interner->table);
    ls_arena_free(&interner->arena);
}
