/* For looking up many keys in stages, with no branch that depends on how they were probed. */
#pragma once

#include "base/hash.h"

#define LS_NO_GUESS UINT32_MAX

/*
 * The index of the entry that is likely to be a key's, or LS_NO_GUESS. Either may be wrong, though
 * nearly every key is in its first slot or the next. The table must have slots.
 */
static inline uint32_t ls_hash_guess(const struct ls_hash *table, uint64_t hash)
{
    size_t place = hash >> table->shift;
    place += (table->slots[place] ^ hash) >> 32 != 0;
    uint64_t slot = table->slots[place & SIZE_MAX >> table->shift];
    return ((uint32_t)slot & -(uint32_t)((slot ^ hash) >> 32 == 0)) - 1;
}

static inline bool ls_hash_keys_equal(const struct ls_hash *table, const void *a, const void *b)
{
    uint64_t difference = 0;
    for (uint32_t word = 0; word < table->key_words; word++)
        difference |= ls_hash_word(a, word) ^ ls_hash_word(b, word);
    return !difference;
}
