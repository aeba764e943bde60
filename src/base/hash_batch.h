/* Puts many keys into a hash table at once. */
#pragma once

#include "base/hash.h"

enum {
    LS_PUT_AT_ONCE = 128,
};

/*
 * Puts up to LS_PUT_AT_ONCE keys that lie `stride` bytes apart, and gives their indices. Its stages
 * let cache misses overlap. False when memory runs out.
 */
[[nodiscard, gnu::always_inline]] static inline bool
ls_hash_put_all(struct ls_hash *table, const void *keys, size_t key_size, size_t stride,
                size_t count, uint32_t *indices)
{
    if (!ls_hash_reserve(table, table->count + count))
        return false;
    /* In a copy the size of a key is a constant, and the loops over its words go away. */
    struct ls_hash copy = *table;
    copy.key_words = (uint32_t)(key_size / 8);
    uint64_t hashes[LS_PUT_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = ls_hash_key(&copy, (const char *)keys + i * stride);
        ls_hash_prefetch(&copy, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        ls_hash_prefetch_entry(&copy, hashes[i]);
    for (size_t i = 0; i < count; i++) {
        const char *key = (const char *)keys + i * stride;
        uint64_t *slot = ls_hash_probe(&copy, key, hashes[i]);
        if (!*slot && !ls_hash_put_hashed(table, key, hashes[i]))
            return false;
        indices[i] = (uint32_t)*slot - 1;
    }
    return true;
}
