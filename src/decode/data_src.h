/* The fields of perf's data_src word, which says what an access was and what served it. */
#pragma once

#include "base/util.h"

/* X(NAME, lowest bit, width) */
#define LS_SRC_FIELDS(X)                                                                           \
    X(OP, 0, 5)                                                                                    \
    X(LEVEL, 5, 14)                                                                                \
    X(SNOOP, 19, 5)                                                                                \
    X(LOCK, 24, 2)                                                                                 \
    X(TLB, 26, 7)                                                                                  \
    X(LEVEL_NUM, 33, 4)                                                                            \
    X(REMOTE, 37, 1)                                                                               \
    X(SNOOPX, 38, 2)                                                                               \
    X(BLOCK, 40, 3)                                                                                \
    X(HOPS, 43, 3)                                                                                 \
    X(REGION, 46, 5)

enum {
#define X(NAME, low, width) LS_SRC_LOW_##NAME = (low), LS_SRC_WIDTH_##NAME = (width),
    LS_SRC_FIELDS(X)
#undef X
};

/* LS_SRC_GET(word, SNOOP) reads a field; LS_SRC(SNOOP, LS_SNOOP_HITM) is a value in its place. */
#define LS_SRC_GET(word, NAME) ((unsigned)ls_bits(word, LS_SRC_LOW_##NAME, LS_SRC_WIDTH_##NAME))
#define LS_SRC(NAME, value) ((uint64_t)(value) << LS_SRC_LOW_##NAME)
#define LS_SRC_MASK(NAME) LS_SRC(NAME, LS_BIT(LS_SRC_WIDTH_##NAME) - 1)

enum ls_op {
    LS_OP_NA = 0x01,
    LS_OP_LOAD = 0x02,
    LS_OP_STORE = 0x04,
    LS_OP_PREFETCH = 0x08,
    LS_OP_EXEC = 0x10,
};

enum ls_level {
    LS_LEVEL_NA = 0x01,
    LS_LEVEL_HIT = 0x02,
    LS_LEVEL_MISS = 0x04,
    LS_LEVEL_L1 = 0x08,
    LS_LEVEL_LFB = 0x10,
    LS_LEVEL_L2 = 0x20,
    LS_LEVEL_L3 = 0x40,
    LS_LEVEL_LOCAL_RAM = 0x80,
    LS_LEVEL_REMOTE_RAM1 = 0x100,
    LS_LEVEL_REMOTE_RAM2 = 0x200,
    LS_LEVEL_REMOTE_CACHE1 = 0x400,
    LS_LEVEL_REMOTE_CACHE2 = 0x800,
    LS_LEVEL_IO = 0x1000,
    LS_LEVEL_UNCACHED = 0x2000,
};

enum ls_level_num {
    LS_LEVEL_NUM_L1 = 1,
    LS_LEVEL_NUM_L2,
    LS_LEVEL_NUM_L3,
    LS_LEVEL_NUM_L4,
    LS_LEVEL_NUM_L2_MISS_BUFFER,
    LS_LEVEL_NUM_MEMORY_SIDE_CACHE,
    LS_LEVEL_NUM_L0,
    LS_LEVEL_NUM_UNCACHED,
    LS_LEVEL_NUM_CXL,
    LS_LEVEL_NUM_IO,
    LS_LEVEL_NUM_ANY_CACHE,
    LS_LEVEL_NUM_LFB,
    LS_LEVEL_NUM_RAM,
    LS_LEVEL_NUM_PMEM,
    LS_LEVEL_NUM_NA,
};

enum ls_snoop {
    LS_SNOOP_NA = 0x01,
    LS_SNOOP_NONE = 0x02,
    LS_SNOOP_HIT = 0x04,
    LS_SNOOP_MISS = 0x08,
    LS_SNOOP_HITM = 0x10,
};

enum ls_snoopx {
    LS_SNOOPX_FORWARD = 0x01,
    LS_SNOOPX_PEER = 0x02,
};

enum ls_lock {
    LS_LOCK_NA = 0x01,
    LS_LOCK_LOCKED = 0x02,
};

enum ls_tlb {
    LS_TLB_NA = 0x01,
    LS_TLB_HIT = 0x02,
    LS_TLB_MISS = 0x04,
    LS_TLB_L1 = 0x08,
    LS_TLB_L2 = 0x10,
    LS_TLB_WALKER = 0x20,
    LS_TLB_OS = 0x40,
};

enum ls_block {
    LS_BLOCK_NA = 0x01,
    LS_BLOCK_DATA = 0x02,
    LS_BLOCK_ADDRESS = 0x04,
};

enum ls_hops {
    LS_HOPS_CORE = 1, /* another core of the same node */
    LS_HOPS_NODE,
    LS_HOPS_SOCKET,
    LS_HOPS_BOARD,
};

/* What perf gives a sample that has no data source. */
#define LS_SRC_NONE                                                                                \
    (LS_SRC(OP, LS_OP_NA) | LS_SRC(LEVEL, LS_LEVEL_NA) | LS_SRC(SNOOP, LS_SNOOP_NA) |              \
     LS_SRC(LOCK, LS_LOCK_NA) | LS_SRC(TLB, LS_TLB_NA) | LS_SRC(LEVEL_NUM, LS_LEVEL_NUM_NA))

/* A load, a store, or an address with no stated operation, as a page fault has. */
static inline bool ls_touches_memory(uint64_t data_src, uint64_t addr)
{
    unsigned operation = LS_SRC_GET(data_src, OP);
    return operation & (LS_OP_LOAD | LS_OP_STORE) || (operation <= LS_OP_NA && addr);
}
