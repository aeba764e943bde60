/*
 * A flat hash table on integer keys. An entry is a struct that begins with its key, a whole number
 * of 64-bit words with no padding. Entries stand in one array in order of insertion, so an entry's
 * index is a dense, stable id; its address lasts until the next insertion. Not thread-safe to
 * write.
 */
#pragma once

#include "base/vector.h"

#include <string.h>

struct ls_hash {
    uint64_t *slots; /* the hash's high half above (index + 1); 0 when free */
    uint8_t *entries;
    size_t count;
    size_t capacity; /* entries that fit before the table grows */
    uint32_t shift;  /* hash >> shift is the first slot to try */
    uint32_t key_words;
    size_t entry_size;
};

/* An empty table. It allocates nothing until the first insertion. */
static inline struct ls_hash ls_hash_of(size_t key_size, size_t entry_size)
{
    return (struct ls_hash){.key_words = (uint32_t)(key_size / 8), .entry_size = entry_size};
}

void ls_hash_free(struct ls_hash *table);
/* Empties the table and keeps its memory. */
void ls_hash_clear(struct ls_hash *table);
/* Makes room for `count` entries in all. False when memory runs out. */
bool ls_hash_reserve(struct ls_hash *table, size_t count);

/* An entry, with the high half of its hash. The low half reads as 0. */
struct ls_hashed {
    uint64_t hash;
    void *entry;
};

typedef LS_VECTOR(struct ls_hashed) ls_hashed_list;

/*
 * Appends the entries whose hashes begin with `prefix`, a number of up to 32 `bits`. It reads only
 * their run of slots. False when memory runs out.
 */
[[nodiscard]] bool ls_hash_list_shard(const struct ls_hash *table, unsigned bits, uint64_t prefix,
                                      ls_hashed_list *list);

/* A large table is touched at random, so small pages would cost a TLB miss each time. */
void ls_prefer_huge_pages(void *block, size_t size);

/* Folds one word into a hash. The high bits of the result are the good ones. */
static inline uint64_t ls_hash_mix(uint64_t hash, uint64_t word)
{
    return ((hash >> 32 | hash << 32) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint64_t ls_hash_word(const void *key, size_t index)
{
    uint64_t word;
    memcpy(&word, (const uint8_t *)key + index * 8, 8);
    return word;
}

static inline uint64_t ls_hash_key(const struct ls_hash *table, const void *key)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < table->key_words; i++)
        hash = ls_hash_mix(hash, ls_hash_word(key, i));
    return ls_hash_mix(hash, 0);
}

static inline void *ls_hash_at(const struct ls_hash *table, size_t index)
{
    return table->entries + index * table->entry_size;
}

static inline size_t ls_hash_index(const struct ls_hash *table, const void *entry)
{
    return (size_t)((const uint8_t *)entry - table->entries) / table->entry_size;
}

/* Call on a batch of hashes before looking them up, so that the cache misses overlap. */
static inline void ls_hash_prefetch(const struct ls_hash *table, uint64_t hash)
{
    if (table->slots)
        __builtin_prefetch(&table->slots[hash >> table->shift]);
}

/*
 * The second stage, once the slot has arrived: fetches the entry that is likely to be the key's.
 * Unless it is inlined first, gcc sees a function with no effect and drops the call.
 */
__attribute__((always_inline)) static inline void
ls_hash_prefetch_entry(const struct ls_hash *table, uint64_t hash)
{
    uint32_t number = table->slots ? (uint32_t)table->slots[hash >> table->shift] : 0;
    if (!number)
        return;
    const uint8_t *entry = ls_hash_at(table, number - 1);
    __builtin_prefetch(entry);
    __builtin_prefetch(entry + table->entry_size - 1);
}

/* The key's slot, or the free slot where it belongs. The table must have slots. */
static inline uint64_t *ls_hash_probe(const struct ls_hash *table, const void *key, uint64_t hash)
{
    size_t mask = SIZE_MAX >> table->shift;
    for (size_t i = hash >> table->shift;; i = (i + 1) & mask) {
        uint64_t *slot = &table->slots[i];
        if (!*slot)
            return slot;
        if ((*slot ^ hash) >> 32)
            continue;
        const void *entry = ls_hash_at(table, (uint32_t)*slot - 1);
        uint64_t difference = 0;
        for (uint32_t word = 0; word < table->key_words; word++)
            difference |= ls_hash_word(entry, word) ^ ls_hash_word(key, word);
        if (!difference)
            return slot;
    }
}

/* The key's entry, or nullptr. A table must always be given the same hash for the same key. */
static inline void *ls_hash_find_hashed(const struct ls_hash *table, const void *key, uint64_t hash)
{
    if (!table->count)
        return nullptr;
    uint64_t slot = *ls_hash_probe(table, key, hash);
    return slot ? ls_hash_at(table, (uint32_t)slot - 1) : nullptr;
}

/* The key's entry, added with its other members zero if it is new. nullptr when memory runs out. */
static inline void *ls_hash_put_hashed(struct ls_hash *table, const void *key, uint64_t hash)
{
    if (LS_UNLIKELY(table->count == table->capacity) && !ls_hash_reserve(table, table->count + 1))
        return nullptr;
    uint64_t *slot = ls_hash_probe(table, key, hash);
    if (*slot)
        return ls_hash_at(table, (uint32_t)*slot - 1);

    uint8_t *entry = ls_hash_at(table, table->count++);
    size_t key_size = (size_t)table->key_words * 8;
    memcpy(entry, key, key_size);
    memset(entry + key_size, 0, table->entry_size - key_size);
    *slot = (hash >> 32 << 32) | table->count;
    return entry;
}

static inline void *ls_hash_find(const struct ls_hash *table, const void *key)
{
    return ls_hash_find_hashed(table, key, ls_hash_key(table, key));
}

static inline void *ls_hash_put(struct ls_hash *table, const void *key)
{
    return ls_hash_put_hashed(table, key, ls_hash_key(table, key));
}
