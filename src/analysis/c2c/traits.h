/*
 * What a data_src word says about an access, as a set of traits. Each count in a c2c report is the
 * number of accesses that have some trait.
 */
#pragma once

#include "decode/data_src.h"

enum ls_trait {
    LS_TRAIT_STORE,
    LS_TRAIT_STORE_L1_HIT,
    LS_TRAIT_STORE_L1_MISS,
    LS_TRAIT_STORE_NO_LEVEL,
    /* From here, only loads. */
    LS_TRAIT_LOAD,
    LS_TRAIT_FILL_BUFFER,
    LS_TRAIT_L1,
    LS_TRAIT_L2,
    LS_TRAIT_LLC,
    LS_TRAIT_LOCAL_HITM, /* found modified in another core's cache */
    LS_TRAIT_REMOTE_HITM,
    LS_TRAIT_LOCAL_PEER, /* served by another core's cache, modified or not */
    LS_TRAIT_REMOTE_PEER,
    LS_TRAIT_REMOTE_HIT,
    LS_TRAIT_LOCAL_DRAM,
    LS_TRAIT_REMOTE_DRAM,
    LS_TRAIT_L0,
    LS_TRAIT_L2_MISS_BUFFER,
    LS_TRAIT_MEMORY_SIDE_CACHE,
    LS_TRAIT_CXL,
    LS_TRAIT_PMEM,
    LS_TRAIT_NUMBERED_LEVEL, /* one of the five above, and no other level */

    /* Those above are counted for each line. The rest are counted only in the totals. */
    LS_LINE_TRAITS,
    LS_TRAIT_ANY = LS_LINE_TRAITS,
    LS_TRAIT_NOT_MEMORY, /* neither a load nor a store */
    LS_TRAIT_LOCKED,
    LS_TRAIT_BLOCKED_BY_DATA,
    LS_TRAIT_BLOCKED_BY_ADDRESS,
    LS_TRAIT_LOAD_NO_ADDRESS,
    LS_TRAIT_LOAD_UNCACHED,
    LS_TRAIT_LOAD_IO,
    LS_TRAIT_LOAD_MISS,
    LS_TRAIT_LOAD_SNOOP_KNOWN, /* the hardware said whether another cache had the line */
    LS_TRAIT_DRAM_EXCLUSIVE,
    LS_TRAIT_DRAM_SHARED,
    LS_TRAIT_STORE_NO_ADDRESS,
    LS_TRAIT_STORE_UNCACHED,
    LS_TRAITS,
};

/* A set of traits is these bits: LS_TRAIT(L1) | LS_TRAIT(L2). */
#define LS_TRAIT(NAME) LS_BIT(LS_TRAIT_##NAME)

#define LS_TRAITS_HITM (LS_TRAIT(LOCAL_HITM) | LS_TRAIT(REMOTE_HITM))
#define LS_TRAITS_PEER (LS_TRAIT(LOCAL_PEER) | LS_TRAIT(REMOTE_PEER))
#define LS_TRAITS_LLC_MISS                                                                         \
    (LS_TRAIT(LOCAL_DRAM) | LS_TRAIT(REMOTE_DRAM) | LS_TRAIT(REMOTE_HITM) | LS_TRAIT(REMOTE_HIT))
/* A line's totals leave out the accesses whose level is not among these, as perf's do. */
#define LS_TRAITS_LOAD_LEVEL                                                                       \
    (LS_TRAITS_LLC_MISS | LS_TRAIT(FILL_BUFFER) | LS_TRAIT(L1) | LS_TRAIT(L2) | LS_TRAIT(LLC) |    \
     LS_TRAIT(LOCAL_HITM) | LS_TRAIT(NUMBERED_LEVEL))
#define LS_TRAITS_STORE_LEVEL                                                                      \
    (LS_TRAIT(STORE_L1_HIT) | LS_TRAIT(STORE_L1_MISS) | LS_TRAIT(STORE_NO_LEVEL))

/* A word with none of these bits has no HITM or peer trait. */
#define LS_SRC_MAY_CONTEND (LS_SRC(SNOOP, LS_SNOOP_HITM) | LS_SRC(SNOOPX, LS_SNOOPX_PEER))

/* An access with no data address has no level. */
uint64_t ls_traits_of(uint64_t data_src, bool has_address);

/* `counts` is indexed by trait. Adds `amount` for each of `traits`. */
static inline void ls_traits_add(uint64_t *counts, uint64_t traits, uint64_t amount)
{
    for (; traits; traits &= traits - 1)
        counts[__builtin_ctzll(traits)] += amount;
}

static inline uint64_t ls_traits_sum(const uint64_t *counts, uint64_t traits)
{
    uint64_t sum = 0;
    for (; traits; traits &= traits - 1)
        sum += counts[__builtin_ctzll(traits)];
    return sum;
}
