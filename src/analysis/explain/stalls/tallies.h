/* What the pass counts: stalls by instruction and data, and under those by thread. */
#pragma once

#include "analysis/explain/stalls.h"
#include "base/align.h"
#include "base/hash.h"

enum {
    LS_STALL_UNITS = LS_COST_ABORT_CYCLES + 1,
    LS_STALL_WORD_BITS = 8,
};

enum ls_stall_flag {
    LS_STALL_STORE = 1 << 0,
    LS_STALL_ATOMIC = 1 << 1,
    LS_STALL_MEASURED = 1 << 2,    /* the hardware named this very trouble */
    LS_STALL_MAY_CONTEND = 1 << 3, /* another chip served it, from its memory or from a cache */
};

struct ls_stall_key {
    uint64_t ip;
    uint64_t global; /* where it starts, or for a small one the very address; else 0 */
    uint32_t code_map;
    uint32_t data_map;
    uint16_t width;
    uint16_t room; /* of a split whose width is unknown: the bytes left in its first line */
    uint8_t kind;  /* enum ls_finding_kind */
    uint8_t unit;  /* enum ls_cost_unit */
    uint8_t flags; /* enum ls_stall_flag */
    uint8_t cause; /* enum ls_abort_cause */
};

struct ls_stall_site {
    struct ls_stall_key key;
    uint64_t lowest_addr;
    struct ls_cost cost;
    /* After the pass: */
    union {
        const struct ls_stall_site *heir;  /* if it has no cost: another worker's, which took it */
        const struct ls_named_site *named; /* otherwise; nullptr unless it is in a group */
    };
};

static inline void ls_stall_site_add(struct ls_stall_site *sum, const struct ls_stall_site *part)
{
    sum->lowest_addr = LS_MIN(sum->cost.samples ? sum->lowest_addr : UINT64_MAX, part->lowest_addr);
    ls_cost_add(&sum->cost, part->cost);
}

struct ls_stall_thread {
    uint32_t site; /* an index into the same worker's sites */
    uint32_t comm;
    int32_t pid;
    int32_t tid;
    struct ls_cost cost;
};

/* A stall that waits to be counted with others, so that their cache misses overlap. */
struct ls_pending_stall {
    struct ls_stall_site site;
    struct ls_stall_thread thread;
    uint64_t hash; /* of the site, and later of the thread */
};

struct ls_stall_worker {
    alignas(LS_APART) struct ls_hash sites;
    struct ls_hash threads;
    LS_VECTOR(struct ls_pending_stall) pending;
    struct ls_cost totals[LS_STALL_UNITS];
    /* What recent data_src words mean. A zeroed entry is right for the word 0. */
    uint64_t words[1 << LS_STALL_WORD_BITS];
    uint16_t meanings[1 << LS_STALL_WORD_BITS];
};

struct ls_stalls {
    struct ls_session *session;
    bool has_aborts;
    bool has_nodes;
    struct ls_stall_worker workers[];
};
