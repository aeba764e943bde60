/* A block of Arm SPE records, held by field, and the rule by which a record enters it. */
#pragma once

#include "base/align.h"
#include "decode/spe/layout.h"
#include "decode/spe/path.h"

enum {
    LS_SPE_BLOCK_RECORDS = 128, /* its columns stay in the L1 cache */
};

/* What a record inherits from earlier ones. Each is 0 until a record has given it. */
enum ls_spe_carried {
    LS_SPE_CARRIED_CONTEXT, /* the last LS_SPE_CONTEXT */
    LS_SPE_CARRIED_CLOCK,   /* the greatest timestamp in a buffer */
    LS_SPE_CARRIED_COUNT,
};

struct ls_spe_carry {
    uint64_t values[LS_SPE_CARRIED_COUNT];
};

/* How much of each record is loaded. Each level adds to those before it. */
enum ls_spe_detail {
    LS_SPE_DETAIL_DATA, /* the operation, context, timestamp, events, source and data address */
    LS_SPE_DETAIL_CODE, /* the PC, total latency and physical address */
    LS_SPE_DETAIL_ALL,
};

/* Which records get a row, and what the row holds. */
struct ls_spe_sieve {
    enum ls_spe_detail detail;
    bool keeps[LS_SPE_OPERATIONS]; /* by LS_SPE_OPERATION */
};

/* Consecutive records that have the same context packet, or none. A thread runs for many. */
struct ls_spe_stint {
    size_t first_row;
    uint64_t context;      /* their LS_SPE_CONTEXT */
    uint64_t last_context; /* their LS_SPE_CARRIED_CONTEXT */
};

/* What changes with every record. A loop works on a copy, which stays in registers. */
struct ls_spe_tally {
    size_t records; /* with a row or not */
    size_t rows;
    uint64_t context; /* of the last stint */
    uint64_t clock;   /* LS_SPE_CARRIED_CLOCK */
};

/* Its rows past the last hold stale values, which are harmless to compute on. */
struct ls_spe_block {
    alignas(LS_HOST_LINE) uint64_t fields[LS_SPE_FIELDS][LS_SPE_BLOCK_RECORDS];
    uint64_t clocks[LS_SPE_BLOCK_RECORDS];  /* with the row's own share */
    uint64_t indices[LS_SPE_BLOCK_RECORDS]; /* among the block's records */
    struct ls_spe_tally tally;
    struct ls_spe_sieve sieve;
    /* The rows' contexts are here, and their column is unused. A stint may have no rows. */
    size_t last_stint;
    struct ls_spe_stint stints[LS_SPE_BLOCK_RECORDS + 1];
};

/* Empties a block, to take the records that follow those which left `carry`. */
void ls_spe_block_start(struct ls_spe_block *block, struct ls_spe_carry carry);
struct ls_spe_carry ls_spe_block_carry(const struct ls_spe_block *block);

/* To spare a branch, a record that is not kept is written too, and the next overwrites it. */
LS_SPE_INLINE void ls_spe_block_take(struct ls_spe_block *restrict block,
                                     struct ls_spe_tally *tally, enum ls_spe_detail detail,
                                     struct ls_spe_view view)
{
    size_t row = tally->rows;
    uint64_t context = ls_spe_get(view, LS_SPE_CONTEXT);
    if (LS_UNLIKELY(context != tally->context)) {
        struct ls_spe_stint *stint = &block->stints[++block->last_stint];
        *stint = (struct ls_spe_stint){row, context, context ? context : stint[-1].last_context};
        tally->context = context;
    }
#define LOAD(NAME) (block->fields[LS_SPE_##NAME][row] = ls_spe_get(view, LS_SPE_##NAME))
    tally->rows += block->sieve.keeps[LOAD(OPERATION)];
    block->indices[row] = tally->records++;
    uint64_t timestamp = LOAD(TIMESTAMP);
    block->clocks[row] = tally->clock = LS_MAX(timestamp, tally->clock);
    LOAD(EVENTS);
    LOAD(SOURCE);
    LOAD(VIRTUAL);
    if (detail == LS_SPE_DETAIL_DATA)
        return;
    LOAD(PC);
    LOAD(TOTAL_LATENCY);
    LOAD(PHYSICAL);
    if (detail == LS_SPE_DETAIL_CODE)
        return;
    LOAD(TARGET);
    LOAD(PREVIOUS_TARGET);
    LOAD(ISSUE_LATENCY);
    LOAD(TRANSLATION_LATENCY);
#undef LOAD
}

/* The row after a stint's last. */
static inline size_t ls_spe_stint_end(const struct ls_spe_block *block, size_t stint)
{
    return stint < block->last_stint ? block->stints[stint + 1].first_row : block->tally.rows;
}

struct ls_spe_row {
    const struct ls_spe_block *block;
    size_t index;
};

static inline uint64_t ls_spe_field_of(struct ls_spe_row row, enum ls_spe_field field)
{
    return row.block->fields[field][row.index];
}

/* Narrows a block to the given rows, which must ascend. */
void ls_spe_block_keep(struct ls_spe_block *block, const uint8_t *rows, size_t count);
