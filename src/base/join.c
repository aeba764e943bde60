#include "base/join.h"

#include "base/pool.h"

enum {
    SHARD_ENTRIES = 2048, /* so that a shard's work stays in the cache */
};

struct job {
    const struct ls_join *join;
    unsigned shard_bits;
};

static const struct ls_hash *table_of(const struct ls_join *join, unsigned worker)
{
    return (const void *)((const char *)join->tables + worker * join->stride);
}

/* Keys that only share half a hash move on into the low half, which no other hash uses. */
static struct ls_error *join_entry(const struct ls_join *join, struct ls_hash *seen,
                                   struct ls_hashed repeat)
{
    for (;; repeat.hash++) {
        struct ls_hashed *known = ls_hash_put(seen, &repeat.hash);
        LS_NEED(known);
        if (!known->entry) {
            known->entry = repeat.entry;
            return nullptr;
        }
        if (memcmp(known->entry, repeat.entry, join->tables->key_words * sizeof(uint64_t)) == 0) {
            join->absorb(join->context, known->entry, repeat.entry);
            return nullptr;
        }
    }
}

static struct ls_error *join_shard(void *context, unsigned, size_t shard)
{
    const struct job *job = context;
    const struct ls_join *join = job->join;
    LS_AUTO(ls_vector_free) ls_hashed_list list = {};
    for (unsigned owner = 0; owner < join->threads; owner++)
        LS_NEED(ls_hash_list_shard(table_of(join, owner), job->shard_bits, shard, &list));

    LS_AUTO(ls_hash_free)
    struct ls_hash seen = ls_hash_of(sizeof(uint64_t), sizeof(struct ls_hashed));
    LS_NEED(ls_hash_reserve(&seen, 2 * list.count));
    size_t repeats = 0, last_byte = join->tables->entry_size - 1;
    LS_FOR_EACH(each, &list) {
        struct ls_hashed *known = ls_hash_put(&seen, &each->hash);
        if (!known->entry) {
            known->entry = each->entry;
            continue;
        }
        __builtin_prefetch(known->entry);
        __builtin_prefetch((const char *)known->entry + last_byte);
        __builtin_prefetch(each->entry);
        __builtin_prefetch((const char *)each->entry + last_byte);
        list.items[repeats++] = *each;
    }
    for (size_t i = 0; i < repeats; i++)
        LS_TRY(join_entry(join, &seen, list.items[i]));
    return nullptr;
}

struct ls_error *ls_join_tables(const struct ls_join *join)
{
    size_t entries = 0, filled_tables = 0;
    for (unsigned worker = 0; worker < join->threads; worker++) {
        entries += table_of(join, worker)->count;
        filled_tables += table_of(join, worker)->count != 0;
    }
    if (filled_tables < 2)
        return nullptr;
    struct job job = {join};
    while (LS_BIT(job.shard_bits) * SHARD_ENTRIES < entries)
        job.shard_bits++;
    return ls_parallel_for(join->threads, LS_BIT(job.shard_bits), join_shard, &job);
}
