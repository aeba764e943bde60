/*
 * The one access type, whatever hardware reported it: a batch of accesses, held by column. Only the
 * columns that were asked for are filled, and the others are never touched. What a capture does not
 * record is 0, or -1 for pid, tid and cpu.
 */
#pragma once

#include "decode/branch.h"
#include "decode/facts.h"
#include "decode/unresolved.h"
#include "timeline/locator.h"

#include <wchar.h>

enum {
    LS_BATCH_ROWS = 1024,
};

/* Return addresses as recorded, innermost first, with LS_CONTEXT_* markers among them. */
struct ls_callchain {
    const uint64_t *ips; /* valid as long as the batch's rows are */
    size_t count;
};

/* X(type, member, NAME) */
#define LS_BATCH_COLUMNS(X)                                                                        \
    X(uint64_t, when, WHEN)     /* the moment on the timeline; see ls_capture.timed */             \
    X(uint64_t, time, TIME)     /* nanoseconds */                                                  \
    X(uint64_t, order, ORDER)   /* unique; (when, order) is the order of events */                 \
    X(uint16_t, event, EVENT)   /* an index into the capture's events */                           \
    X(uint16_t, groups, GROUPS) /* enum ls_group */                                                \
    X(uint8_t, mode, MODE)      /* enum ls_cpu_mode */                                             \
    X(int32_t, cpu, CPU)                                                                           \
    X(int32_t, pid, PID)                                                                           \
    X(int32_t, tid, TID)                                                                           \
    X(uint64_t, ip, IP)                                                                            \
    X(uint64_t, addr, ADDR)                                                                        \
    X(uint64_t, target, TARGET) /* of a branch */                                                  \
    X(uint64_t, phys_addr, PHYS_ADDR)                                                              \
    X(uint64_t, data_src, DATA_SRC) /* see decode/data_src.h */                                    \
    X(uint64_t, period, PERIOD)                                                                    \
    X(uint64_t, weight, WEIGHT)                                                                    \
    X(uint16_t, weight2, WEIGHT2) /* instruction latency */                                        \
    X(uint16_t, weight3, WEIGHT3) /* retire latency, or POWER's pipeline-stage cycles */           \
    X(bool, weight_is_abort, WEIGHT_IS_ABORT) /* an abort cost, and not a latency */               \
    X(uint64_t, abort_cost, ABORT_COST)       /* cycles lost in an aborted transaction */          \
    X(uint64_t, transaction, TRANSACTION)                                                          \
    X(uint64_t, data_page_size, DATA_PAGE_SIZE)                                                    \
    X(uint64_t, code_page_size, CODE_PAGE_SIZE)                                                    \
    X(struct ls_callchain, callchain, CALLCHAIN)                                                   \
    /* See decode/facts.h and decode/branch.h. */                                                  \
    X(uint32_t, issue_latency, ISSUE_LATENCY)             /* cycles, with LS_MEASURED */           \
    X(uint32_t, translation_latency, TRANSLATION_LATENCY) /* the same */                           \
    X(uint32_t, privilege, PRIVILEGE)  /* the exception level, with LS_MEASURED */                 \
    X(uint8_t, traits, TRAITS)         /* enum ls_access_trait */                                  \
    X(uint16_t, width, WIDTH)          /* the bytes accessed */                                    \
    X(uint8_t, unresolved, UNRESOLVED) /* enum ls_unresolved */                                    \
    X(uint8_t, simd, SIMD)             /* enum ls_simd */                                          \
    X(uint32_t, vector_bits, VECTOR_BITS)                                                          \
    X(uint8_t, jump, JUMP) /* enum ls_jump */                                                      \
    X(struct ls_branch_stack, branches, BRANCHES)                                                  \
    /* The rest are timeline ids, which ls_batch_locate fills. */                                  \
    X(uint32_t, comm, COMM)                                                                        \
    X(uint32_t, thread, THREAD)                                                                    \
    X(uint32_t, space, SPACE)                                                                      \
    X(uint32_t, code_map, CODE_MAP)                                                                \
    X(uint32_t, data_map, DATA_MAP)

enum ls_column_index {
#define X(type, member, NAME) LS_COLUMN_INDEX_##NAME,
    LS_BATCH_COLUMNS(X)
#undef X
};

/* A set of columns is these bits: LS_COLUMN(IP) | LS_COLUMN(ADDR). */
#define LS_COLUMN(NAME) LS_BIT(LS_COLUMN_INDEX_##NAME)
/* What ls_batch_locate fills, and what it needs for that. */
#define LS_LOCATED_COLUMNS                                                                         \
    (LS_COLUMN(COMM) | LS_COLUMN(THREAD) | LS_COLUMN(SPACE) | LS_COLUMN(CODE_MAP) |                \
     LS_COLUMN(DATA_MAP))
#define LS_TASK_COLUMNS (LS_COLUMN(WHEN) | LS_COLUMN(PID) | LS_COLUMN(TID))
/* What every decoder fills. */
#define LS_CORE_COLUMNS                                                                            \
    (LS_TASK_COLUMNS | LS_COLUMN(TIME) | LS_COLUMN(ORDER) | LS_COLUMN(EVENT) | LS_COLUMN(MODE) |   \
     LS_COLUMN(CPU) | LS_COLUMN(IP) | LS_COLUMN(ADDR) | LS_COLUMN(DATA_SRC) | LS_COLUMN(PERIOD) |  \
     LS_COLUMN(WEIGHT))

struct ls_batch {
    size_t count;
    uint64_t columns;           /* those that are filled */
    struct ls_locator *locator; /* the reading thread's own */
#define X(type, member, NAME) type member[LS_BATCH_ROWS];
    LS_BATCH_COLUMNS(X)
#undef X
};

/* Sets cells of a 32-bit column to one value. */
static inline void ls_fill32(void *cells, uint32_t value, size_t count)
{
    static_assert(sizeof(wchar_t) == sizeof(value), "wmemset is the memset of 32-bit values");
    wmemset(cells, (wchar_t)value, count);
}

/* The columns that a decoder must fill so that all of `columns` can be. */
uint64_t ls_columns_to_decode(uint64_t columns);

/*
 * Fills the located columns among `columns`. A pass that wants them for a few rows only can ask for
 * ls_columns_to_decode(columns), narrow the batch with ls_batch_keep, and then call this.
 */
void ls_batch_locate(struct ls_batch *batch, uint64_t columns);

/* Fills columns with zeros. */
void ls_batch_clear(struct ls_batch *batch, uint64_t columns);

/* Narrows a batch to the given rows, which must ascend. */
void ls_batch_keep(struct ls_batch *batch, const uint16_t *rows, size_t count);

/* Puts each branch target in place of the data address, and locates it again if it was located. */
void ls_batch_use_targets(struct ls_batch *batch);

/* Needs LS_TASK_COLUMNS. The result lasts until the next look-up. */
static inline const struct ls_task *ls_batch_task(const struct ls_batch *batch, size_t row)
{
    return ls_locate_task(batch->locator, batch->pid[row], batch->tid[row], batch->when[row]);
}

/*
 * The data's mapping as perf finds it, which is none when kernel code touches user memory. Needs
 * DATA_MAP and MODE.
 */
static inline uint32_t ls_batch_data_map_in_mode(const struct ls_batch *batch, size_t row)
{
    uint32_t id = batch->data_map[row];
    bool kernel = batch->locator->timeline->mappings.items[id].kernel;
    return (uint32_t)ls_select(batch->mode[row] == ls_select(kernel, LS_MODE_KERNEL, LS_MODE_USER),
                               id, 0);
}

/* What ls_batch_place and ls_batch_line need. */
#define LS_PLACE_COLUMNS (LS_COLUMN(ADDR) | LS_COLUMN(SPACE) | LS_COLUMN(DATA_MAP))

static inline struct ls_place ls_batch_place(const struct ls_batch *batch, size_t row)
{
    return ls_place_of(batch->locator->timeline, batch->space[row], batch->data_map[row],
                       batch->addr[row]);
}

/* The place where an access's cache line starts. */
static inline struct ls_place ls_batch_line(const struct ls_batch *batch, size_t row, unsigned bits)
{
    struct ls_place place = ls_batch_place(batch, row);
    return (struct ls_place){place.memory, place.offset >> bits << bits};
}
