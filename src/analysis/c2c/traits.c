#include "analysis/c2c/traits.h"

static uint64_t when(bool condition, uint64_t traits)
{
    return condition ? traits : 0;
}

/* POWER sets the remote flag for another core of the same node too, and then gives the hops. */
static bool is_flagged_remote(uint64_t word)
{
    return LS_SRC_GET(word, REMOTE) && !LS_SRC_GET(word, HOPS);
}

static uint64_t local_cache_traits(uint64_t word)
{
    unsigned level = LS_SRC_GET(word, LEVEL);
    uint64_t inner =
        when(level & LS_LEVEL_LFB, LS_TRAIT(FILL_BUFFER)) | when(level & LS_LEVEL_L1, LS_TRAIT(L1));
    uint64_t outer =
        when(level & LS_LEVEL_L2, LS_TRAIT(L2)) | when(level & LS_LEVEL_L3, LS_TRAIT(LLC));
    if (!outer)
        return inner;
    if (LS_SRC_GET(word, SNOOP) & LS_SNOOP_HITM)
        outer = LS_TRAIT(LOCAL_HITM);
    return inner | outer | when(LS_SRC_GET(word, SNOOPX) & LS_SNOOPX_PEER, LS_TRAIT(LOCAL_PEER));
}

static uint64_t dram_traits(uint64_t word)
{
    unsigned level = LS_SRC_GET(word, LEVEL);
    bool is_ram = level & LS_LEVEL_LOCAL_RAM || LS_SRC_GET(word, LEVEL_NUM) == LS_LEVEL_NUM_RAM;
    bool remote = level & (LS_LEVEL_REMOTE_RAM1 | LS_LEVEL_REMOTE_RAM2) ||
                  (is_ram && is_flagged_remote(word));
    if (!remote && !(level & LS_LEVEL_LOCAL_RAM))
        return 0;
    bool shared = LS_SRC_GET(word, SNOOP) & LS_SNOOP_HIT;
    return (remote ? LS_TRAIT(REMOTE_DRAM) : LS_TRAIT(LOCAL_DRAM)) |
           (shared ? LS_TRAIT(DRAM_SHARED) : LS_TRAIT(DRAM_EXCLUSIVE));
}

static uint64_t remote_cache_traits(uint64_t word)
{
    if (!(LS_SRC_GET(word, LEVEL) & (LS_LEVEL_REMOTE_CACHE1 | LS_LEVEL_REMOTE_CACHE2)) &&
        !is_flagged_remote(word))
        return 0;
    if (LS_SRC_GET(word, SNOOP) & LS_SNOOP_HIT)
        return LS_TRAIT(REMOTE_HIT);
    if (LS_SRC_GET(word, SNOOP) & LS_SNOOP_HITM)
        return LS_TRAIT(REMOTE_HITM);
    if (LS_SRC_GET(word, SNOOPX) & LS_SNOOPX_PEER)
        return LS_TRAIT(REMOTE_HIT) | LS_TRAIT(REMOTE_PEER);
    /* From Skylake on, this is how a clean line comes from another socket's cache. */
    return when(LS_SRC_GET(word, SNOOPX) & LS_SNOOPX_FORWARD &&
                    LS_SRC_GET(word, LEVEL_NUM) == LS_LEVEL_NUM_ANY_CACHE,
                LS_TRAIT(REMOTE_HIT));
}

/* The levels that have no bit in the level field. AMD gives them without the hit bit. */
static uint64_t numbered_level_traits(uint64_t word)
{
    static const uint64_t by_number[LS_BIT(LS_SRC_WIDTH_LEVEL_NUM)] = {
        [LS_LEVEL_NUM_L0] = LS_TRAIT(L0),
        [LS_LEVEL_NUM_L2_MISS_BUFFER] = LS_TRAIT(L2_MISS_BUFFER),
        [LS_LEVEL_NUM_MEMORY_SIDE_CACHE] = LS_TRAIT(MEMORY_SIDE_CACHE),
        [LS_LEVEL_NUM_CXL] = LS_TRAIT(CXL),
        [LS_LEVEL_NUM_PMEM] = LS_TRAIT(PMEM),
    };
    bool has_level_bit = LS_SRC_GET(word, LEVEL) & ~(LS_LEVEL_NA | LS_LEVEL_HIT);
    return when(!has_level_bit, by_number[LS_SRC_GET(word, LEVEL_NUM)]);
}

static uint64_t load_traits(uint64_t word)
{
    unsigned level = LS_SRC_GET(word, LEVEL);
    bool snoop_known = LS_SRC_GET(word, SNOOP) & ~LS_SNOOP_NA || LS_SRC_GET(word, SNOOPX);
    uint64_t traits = remote_cache_traits(word) | when(level & LS_LEVEL_MISS, LS_TRAIT(LOAD_MISS)) |
                      when(snoop_known, LS_TRAIT(LOAD_SNOOP_KNOWN));
    if (level & LS_LEVEL_HIT)
        traits |= local_cache_traits(word) | dram_traits(word) |
                  when(level & LS_LEVEL_UNCACHED, LS_TRAIT(LOAD_UNCACHED)) |
                  when(level & LS_LEVEL_IO, LS_TRAIT(LOAD_IO));

    uint64_t numbered = numbered_level_traits(word);
    return traits | numbered |
           when(numbered && !(traits & LS_TRAITS_LOAD_LEVEL), LS_TRAIT(NUMBERED_LEVEL));
}

static uint64_t store_traits(uint64_t word)
{
    unsigned level = LS_SRC_GET(word, LEVEL);
    bool hit = level & LS_LEVEL_HIT;
    return when(hit && level & LS_LEVEL_UNCACHED, LS_TRAIT(STORE_UNCACHED)) |
           when(hit && level & LS_LEVEL_L1, LS_TRAIT(STORE_L1_HIT)) |
           when(level & LS_LEVEL_MISS && level & LS_LEVEL_L1, LS_TRAIT(STORE_L1_MISS)) |
           when(level & LS_LEVEL_NA, LS_TRAIT(STORE_NO_LEVEL));
}

uint64_t ls_traits_of(uint64_t data_src, bool has_address)
{
    unsigned block = LS_SRC_GET(data_src, BLOCK);
    uint64_t traits = LS_TRAIT(ANY) |
                      when(LS_SRC_GET(data_src, LOCK) & LS_LOCK_LOCKED, LS_TRAIT(LOCKED)) |
                      when(block & LS_BLOCK_DATA, LS_TRAIT(BLOCKED_BY_DATA)) |
                      when(block & LS_BLOCK_ADDRESS, LS_TRAIT(BLOCKED_BY_ADDRESS));

    if (LS_SRC_GET(data_src, OP) & LS_OP_LOAD)
        return traits | LS_TRAIT(LOAD) |
               (has_address ? load_traits(data_src) : LS_TRAIT(LOAD_NO_ADDRESS));
    if (LS_SRC_GET(data_src, OP) & LS_OP_STORE)
        return traits | LS_TRAIT(STORE) |
               (has_address ? store_traits(data_src) : LS_TRAIT(STORE_NO_ADDRESS));
    return traits | LS_TRAIT(NOT_MEMORY);
}
