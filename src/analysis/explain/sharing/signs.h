/* What one sampled access says about whether its line was fought over. */
#pragma once

#include "decode/batch.h"
#include "decode/data_src.h"

/* In rising order of strength. */
enum ls_sign {
    LS_SIGN_QUIET,  /* a load of ordinary latency, or any access that memory served */
    LS_SIGN_BLIND,  /* nothing was measured */
    LS_SIGN_REMOTE, /* from another chip, whether from its cache or from its memory */
    LS_SIGN_SLOW,
    LS_SIGN_PEER, /* from another core's cache, where the line may have been clean */
    LS_SIGN_HITM,
    LS_SIGNS,
};

enum {
    /* Cycles. A load that was found in no other cache must be slower than a last-level hit. */
    LS_SLOW_UNSNOOPED = 100,
    LS_SLOW_LOAD = 40,
};

#define LS_SIGN_COLUMNS                                                                            \
    (LS_COLUMN(DATA_SRC) | LS_COLUMN(ADDR) | LS_COLUMN(WEIGHT) | LS_COLUMN(WEIGHT_IS_ABORT) |      \
     LS_COLUMN(EVENT))

static inline bool ls_is_access(const struct ls_batch *batch, size_t row)
{
    return ((batch->data_src[row] & LS_SRC(OP, LS_OP_LOAD | LS_OP_STORE)) != 0) &
           (batch->addr[row] != 0);
}

/* An atomic can show up as a locked load. */
static inline bool ls_is_write(uint64_t word)
{
    return word & (LS_SRC(OP, LS_OP_STORE) | LS_SRC(LOCK, LS_LOCK_LOCKED));
}

static inline uint64_t ls_access_weight(const struct ls_batch *batch, size_t row)
{
    return batch->weight_is_abort[row] ? 0 : batch->weight[row];
}

static inline bool ls_reports_snoop(uint64_t word)
{
    uint64_t results = (LS_SRC_MASK(SNOOP) & ~LS_SRC(SNOOP, LS_SNOOP_NA)) | LS_SRC_MASK(SNOOPX);
    return word & LS_SRC(OP, LS_OP_LOAD) && word & results;
}

/* `latency` is 0 when it was not measured. */
static inline enum ls_sign ls_sign_of(uint64_t word, uint64_t latency)
{
    unsigned level = LS_SRC_GET(word, LEVEL), number = LS_SRC_GET(word, LEVEL_NUM);
    if (word & LS_SRC(SNOOP, LS_SNOOP_HITM))
        return LS_SIGN_HITM;
    if (word & LS_SRC(SNOOPX, LS_SNOOPX_PEER)) {
        bool has_level = level & ~(LS_LEVEL_NA | LS_LEVEL_HIT) || number % LS_LEVEL_NUM_NA;
        return LS_SRC_GET(word, REMOTE) && !has_level ? LS_SIGN_REMOTE : LS_SIGN_PEER;
    }
    uint64_t memories = LS_BIT(LS_LEVEL_NUM_RAM) | LS_BIT(LS_LEVEL_NUM_PMEM) |
                        LS_BIT(LS_LEVEL_NUM_CXL) | LS_BIT(LS_LEVEL_NUM_IO);
    if (level & (LS_LEVEL_LOCAL_RAM | LS_LEVEL_REMOTE_RAM1 | LS_LEVEL_REMOTE_RAM2) ||
        memories & LS_BIT(number))
        return LS_SIGN_QUIET;
    if (!(word & LS_SRC(OP, LS_OP_LOAD)))
        return level & LS_LEVEL_MISS || latency >= LS_SLOW_UNSNOOPED ? LS_SIGN_SLOW : LS_SIGN_BLIND;
    if (ls_reports_snoop(word))
        return latency >= LS_SLOW_UNSNOOPED ? LS_SIGN_SLOW : LS_SIGN_QUIET;
    if (!latency)
        return LS_SIGN_BLIND;
    return latency >= LS_SLOW_LOAD ? LS_SIGN_SLOW : LS_SIGN_QUIET;
}

/* Idle tasks share a tid, and some traces know none. The CPU then stands for the thread. */
static inline int32_t ls_actor_of(const struct ls_batch *batch, size_t row)
{
    return batch->tid[row] > 0 ? batch->tid[row] : ~LS_MAX(batch->cpu[row], 0);
}
