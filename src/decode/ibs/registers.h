/* The registers of AMD's Instruction-Based Sampling, as the raw part of a sample holds them. */
#pragma once

#include "capture/capture.h"

enum ls_ibs_unit {
    LS_IBS_NONE,
    LS_IBS_OP,
    LS_IBS_FETCH,
};

/* What the registers of one event mean depends on this. An unknown processor is family 0. */
struct ls_ibs_event {
    enum ls_ibs_unit unit; /* LS_IBS_NONE unless its samples hold IBS registers */
    unsigned family;
    unsigned model;
};

enum ls_ibs_capability {
    LS_IBS_HAS_BRANCH_TARGET = 1 << 5,
    LS_IBS_HAS_FETCH_EXTENSION = 1 << 9,
    LS_IBS_HAS_ZEN4 = 1 << 11,
    LS_IBS_HAS_LATENCY_FILTER = 1 << 12,
    LS_IBS_HAS_SOCKET_AND_STREAMING = 1 << 16,
    LS_IBS_HAS_PAGE_SIZE = 1 << 19,
};

/* Single bits of the op registers, by number. */
enum {
    LS_IBS_CONTROL_ENABLED = 17,
    LS_IBS_CONTROL_VALID = 18,

    LS_IBS_SOURCE_REMOTE_NODE = 4,
    LS_IBS_SOURCE_OWNED = 5, /* the line was in the O state, not M */

    LS_IBS_LOAD = 0,
    LS_IBS_STORE = 1,
    LS_IBS_L1_TLB_MISS = 2,
    LS_IBS_L2_TLB_MISS = 3,
    LS_IBS_L1_TLB_2M = 4,
    LS_IBS_L1_TLB_1G = 5,
    LS_IBS_L2_TLB_2M = 6,
    LS_IBS_L1_MISS = 7,
    LS_IBS_MISALIGNED = 8,
    LS_IBS_WRITE_COMBINING = 13,
    LS_IBS_UNCACHED = 14,
    LS_IBS_LOCKED = 15,
    LS_IBS_JOINED_MISS = 16, /* it waited for a miss that was under way */
    LS_IBS_LINEAR_VALID = 17,
    LS_IBS_PHYSICAL_VALID = 18,
    LS_IBS_L2_TLB_1G = 19,
    LS_IBS_L2_MISS = 20,
    LS_IBS_PREFETCH = 21,
};

struct ls_ibs_op {
    uint32_t capabilities; /* enum ls_ibs_capability */
    uint64_t control;
    uint64_t ip;
    uint64_t execution; /* IBS_OP_DATA */
    uint64_t source;    /* IBS_OP_DATA2 */
    uint64_t memory;    /* IBS_OP_DATA3 */
    uint64_t linear;
    uint64_t physical;
    uint64_t target; /* 0 where the processor has no such register */
};

struct ls_ibs_event ls_ibs_event_of(const struct ls_capture *capture, const struct ls_event *event);

/* `raw` is the raw part, less its size. False if it is too short or not marked valid. */
static inline bool ls_ibs_op_read(struct ls_cursor raw, struct ls_ibs_op *op)
{
    op->capabilities = ls_cursor_u32(&raw);
    op->control = ls_cursor_u64(&raw);
    op->ip = ls_cursor_u64(&raw);
    op->execution = ls_cursor_u64(&raw);
    op->source = ls_cursor_u64(&raw);
    op->memory = ls_cursor_u64(&raw);
    op->linear = ls_cursor_u64(&raw);
    op->physical = ls_cursor_u64(&raw);
    bool whole = !raw.overrun;
    op->target = op->capabilities & LS_IBS_HAS_BRANCH_TARGET ? ls_cursor_u64(&raw) : 0;
    return whole && op->control & LS_BIT(LS_IBS_CONTROL_VALID);
}

/* One bit of the memory register. */
static inline bool ls_ibs_is(const struct ls_ibs_op *op, unsigned bit)
{
    return op->memory >> bit & 1;
}

static inline unsigned ls_ibs_source_code(const struct ls_ibs_op *op)
{
    uint64_t high = op->capabilities & LS_IBS_HAS_ZEN4 ? ls_bits(op->source, 6, 2) : 0;
    return (unsigned)(high << 3 | ls_bits(op->source, 0, 3));
}

/* Whether a source code stands for a cache that reports the state of its line. */
static inline bool ls_ibs_source_has_state(const struct ls_ibs_op *op)
{
    unsigned code = ls_ibs_source_code(op);
    return code == 2 || (op->capabilities & LS_IBS_HAS_ZEN4 && (code == 1 || code == 5));
}

/* In bytes, or 0. */
static inline unsigned ls_ibs_width(const struct ls_ibs_op *op)
{
    return 1U << ls_bits(op->memory, 22, 4) >> 1;
}

static inline uint16_t ls_ibs_miss_latency(const struct ls_ibs_op *op)
{
    return (uint16_t)(op->memory >> 32);
}

static inline uint16_t ls_ibs_tag_to_retire(const struct ls_ibs_op *op)
{
    return (uint16_t)(op->execution >> 16);
}

/* The first Zen 3 server parts, which have errata 1238, 1293 and 1347. */
static inline bool ls_ibs_is_milan(const struct ls_ibs_event *event)
{
    return event->family == 0x19 && event->model < 0x10;
}

/* Erratum 1293: the source register and the L2 miss bit of such an operation mean nothing. */
static inline bool ls_ibs_source_is_void(const struct ls_ibs_event *event,
                                         const struct ls_ibs_op *op)
{
    return ls_ibs_is_milan(event) &&
           (ls_ibs_is(op, LS_IBS_PREFETCH) || ls_ibs_is(op, LS_IBS_JOINED_MISS));
}
