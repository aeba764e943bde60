/* What the workers of the second pass keep, until it is sorted into the lines. */
#pragma once

#include "analysis/explain/sharing/stages.h"
#include "base/align.h"

enum {
    LS_MOMENT_BITS = 8, /* a tally keeps up to about 2 to this power of its times */
};

struct ls_gathered_key {
    uint64_t ip;
    uint64_t chain;
    uint32_t line;
    int32_t actor;
    uint32_t code_map;
    uint16_t width;
    uint8_t offset;
    enum ls_sign sign : 3;
    bool reads : 1;
    bool writes : 1;
    bool atomic : 1;
    unsigned unused : 2;
};

static_assert(sizeof(struct ls_gathered_key) == 32, "a key has no padding");

struct ls_gathered {
    struct ls_gathered_key key;
    struct ls_cost cost;
    /* These are from the latest sample. */
    uint64_t when;
    uint64_t addr;
    const struct ls_callers *callers;
    uint32_t data_map;
    uint32_t comm;
    int32_t pid;
    int32_t tid;
    uint32_t use; /* its index among its line's uses, once they are made */
};

/* What one worker has of one shard of the lines. */
struct ls_sheaf {
    struct ls_hash entries;
    LS_VECTOR(struct ls_moment) moments; /* their uses are indices of entries */
};

struct ls_harvest {
    alignas(LS_APART) struct ls_sheaf sheaves[LS_LINE_SHARDS];
    struct ls_hash actors;
};

static inline void ls_sheaf_free(struct ls_sheaf *sheaf)
{
    ls_hash_free(&sheaf->entries);
    ls_vector_free(&sheaf->moments);
}

static inline bool ls_is_kept(uint64_t when, uint64_t samples)
{
    uint64_t halvings = samples >> LS_MOMENT_BITS;
    return !halvings || !(ls_hash_mix(ls_hash_mix(0, when), 0) >> __builtin_clzll(halvings));
}

/* Adds to an entry with the same key. */
static inline void ls_gathered_add(struct ls_gathered *sum, const struct ls_gathered *part)
{
    struct ls_cost cost = sum->cost;
    if (part->when != sum->when ? part->when > sum->when : part->addr > sum->addr)
        *sum = *part;
    ls_cost_add(&cost, part->cost);
    sum->cost = cost;
}

/* Makes the lines' uses and moments from one harvest for each worker, and frees the sheaves. */
[[nodiscard]] struct ls_error *ls_sharing_fill_lines(struct ls_sharing *sharing,
                                                     struct ls_harvest *harvests);
