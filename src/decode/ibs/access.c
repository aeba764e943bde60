#include "decode/ibs/access.h"

#include "capture/format.h"
#include "decode/data_src.h"

#define NUMBERED(number) LS_SRC(LEVEL_NUM, LS_LEVEL_NUM_##number)
#define HIT(bits, number) (LS_SRC(LEVEL, LS_LEVEL_HIT | (bits)) | NUMBERED(number))
#define REMOTE(hops) (LS_SRC(REMOTE, 1) | LS_SRC(HOPS, LS_HOPS_##hops))

enum {
    SOURCE_IO = 7,
    SOURCE_CODES = 32,
};

/* A source code's level, and where it differs, its level on another node. */
struct source {
    uint64_t level;
    uint64_t on_other_node;
};

static const struct source sources_before_zen4[SOURCE_CODES] = {
    [2] = {HIT(LS_LEVEL_L3 | LS_LEVEL_REMOTE_CACHE1, ANY_CACHE) | LS_SRC(HOPS, LS_HOPS_CORE)},
    [3] = {HIT(LS_LEVEL_LOCAL_RAM, RAM), HIT(LS_LEVEL_REMOTE_RAM1, RAM) | REMOTE(NODE)},
    [4] = {HIT(LS_LEVEL_REMOTE_CACHE2, ANY_CACHE) | REMOTE(NODE)},
    [SOURCE_IO] = {HIT(LS_LEVEL_IO, IO)},
};

static const struct source sources_since_zen4[SOURCE_CODES] = {
    [1] = {HIT(LS_LEVEL_L3, L3)},
    [2] = {HIT(LS_LEVEL_REMOTE_CACHE1, ANY_CACHE) | REMOTE(CORE)},
    [3] = {HIT(LS_LEVEL_LOCAL_RAM, RAM), HIT(LS_LEVEL_REMOTE_RAM1, RAM) | REMOTE(NODE)},
    [5] = {HIT(LS_LEVEL_REMOTE_CACHE2, ANY_CACHE) | REMOTE(NODE)},
    [6] = {NUMBERED(PMEM), NUMBERED(PMEM) | REMOTE(NODE)},
    [SOURCE_IO] = {HIT(LS_LEVEL_IO, IO)},
    [8] = {NUMBERED(CXL), NUMBERED(CXL) | REMOTE(NODE)},
};

/* 0 for a code that names no level. */
static uint64_t level_of_source(const struct ls_ibs_op *op)
{
    const struct source *table =
        op->capabilities & LS_IBS_HAS_ZEN4 ? sources_since_zen4 : sources_before_zen4;
    const struct source *source = &table[ls_ibs_source_code(op)];
    bool elsewhere = op->source & LS_BIT(LS_IBS_SOURCE_REMOTE_NODE) && source->on_other_node;
    return elsewhere ? source->on_other_node : source->level;
}

static uint64_t level_of(const struct ls_ibs_op *op)
{
    if (ls_ibs_is(op, LS_IBS_UNCACHED) && ls_ibs_source_code(op) != SOURCE_IO)
        return HIT(LS_LEVEL_UNCACHED, UNCACHED);
    if (!ls_ibs_is(op, LS_IBS_L1_MISS))
        return HIT(LS_LEVEL_L1, L1);
    if (!ls_ibs_is(op, LS_IBS_L2_MISS))
        return HIT(LS_LEVEL_L2, L2);

    uint64_t level = ls_ibs_is(op, LS_IBS_LOAD) ? level_of_source(op) : 0;
    if (level)
        return level;
    if (ls_ibs_is(op, LS_IBS_JOINED_MISS))
        return HIT(LS_LEVEL_LFB, LFB);
    return LS_SRC(LEVEL, LS_LEVEL_NA) | NUMBERED(NA);
}

/* Zen 3 does not say whether another cache's line was modified. */
static bool reports_line_state(const struct ls_ibs_event *event)
{
    return !ls_ibs_is_milan(event) &&
           !(event->family == 0x19 && event->model >= 0x20 && event->model < 0x60);
}

static enum ls_snoop snoop_of(const struct ls_ibs_event *event, const struct ls_ibs_op *op,
                              uint64_t level)
{
    bool own_cache = LS_SRC_GET(level, LEVEL) & (LS_LEVEL_L1 | LS_LEVEL_L2);
    bool modified = ls_ibs_source_has_state(op) && !(op->source & LS_BIT(LS_IBS_SOURCE_OWNED));
    return ls_ibs_is(op, LS_IBS_LOAD) && !own_cache && modified && reports_line_state(event)
               ? LS_SNOOP_HITM
               : LS_SNOOP_NA;
}

static bool was_translated(const struct ls_ibs_op *op)
{
    return ls_ibs_is(op, LS_IBS_LINEAR_VALID) &&
           (!(op->capabilities & LS_IBS_HAS_PAGE_SIZE) || ls_ibs_is(op, LS_IBS_PHYSICAL_VALID));
}

static unsigned tlb_of(const struct ls_ibs_op *op)
{
    if (!was_translated(op))
        return LS_TLB_NA;
    if (!ls_ibs_is(op, LS_IBS_L1_TLB_MISS))
        return LS_TLB_L1 | LS_TLB_HIT;
    return LS_TLB_L2 | (ls_ibs_is(op, LS_IBS_L2_TLB_MISS) ? LS_TLB_MISS : LS_TLB_HIT);
}

static uint64_t data_src_of(const struct ls_ibs_event *event, struct ls_ibs_op op)
{
    if (ls_ibs_source_is_void(event, &op)) {
        op.source = 0;
        op.memory |= LS_BIT(LS_IBS_L2_MISS);
    }
    uint64_t level = level_of(&op);
    return LS_SRC(OP, ls_ibs_is(&op, LS_IBS_LOAD) ? LS_OP_LOAD : LS_OP_STORE) | level |
           LS_SRC(SNOOP, snoop_of(event, &op, level)) | LS_SRC(TLB, tlb_of(&op)) |
           LS_SRC(LOCK, ls_ibs_is(&op, LS_IBS_LOCKED) ? LS_LOCK_LOCKED : LS_LOCK_NA);
}

/* Processors without the page-size capability tell the size only when a TLB has the page. */
static uint64_t page_size_of(const struct ls_ibs_op *op)
{
    static const uint64_t sizes[] = {LS_BIT(12), LS_BIT(21), LS_BIT(30), 0};
    if (!was_translated(op))
        return 0;
    if (op->capabilities & LS_IBS_HAS_PAGE_SIZE || !ls_ibs_is(op, LS_IBS_L1_TLB_MISS))
        return sizes[ls_bits(op->memory, LS_IBS_L1_TLB_2M, 2)];
    if (ls_ibs_is(op, LS_IBS_L2_TLB_MISS))
        return 0;
    return sizes[ls_ibs_is(op, LS_IBS_L2_TLB_2M) + 2 * ls_ibs_is(op, LS_IBS_L2_TLB_1G)];
}

uint64_t ls_ibs_sample_type(uint64_t recorded)
{
    return recorded | LS_SAMPLE_ADDR | LS_SAMPLE_PHYS_ADDR | LS_SAMPLE_DATA_SRC |
           LS_SAMPLE_DATA_PAGE_SIZE | LS_SAMPLE_WEIGHT_STRUCT;
}

void ls_ibs_complete(const struct ls_ibs_event *event, struct ls_cursor raw, struct ls_batch *batch,
                     size_t row)
{
    struct ls_ibs_op op;
    if (!ls_ibs_op_read(raw, &op) || !(ls_ibs_is(&op, LS_IBS_LOAD) || ls_ibs_is(&op, LS_IBS_STORE)))
        return;
    if (batch->columns & LS_COLUMN(DATA_SRC) &&
        !(LS_SRC_GET(batch->data_src[row], OP) & (LS_OP_LOAD | LS_OP_STORE)))
        batch->data_src[row] = data_src_of(event, op);

    bool missed_load = ls_ibs_is(&op, LS_IBS_LOAD) && ls_ibs_is(&op, LS_IBS_L1_MISS);
#define COMPLETE(member, NAME, value)                                                              \
    if (batch->columns & LS_COLUMN(NAME) && !batch->member[row])                                   \
    batch->member[row] = (value)
    COMPLETE(addr, ADDR, ls_ibs_is(&op, LS_IBS_LINEAR_VALID) ? op.linear : 0);
    COMPLETE(phys_addr, PHYS_ADDR, ls_ibs_is(&op, LS_IBS_PHYSICAL_VALID) ? op.physical : 0);
    COMPLETE(weight, WEIGHT, missed_load ? ls_ibs_miss_latency(&op) : 0);
    COMPLETE(weight2, WEIGHT2, missed_load ? ls_ibs_tag_to_retire(&op) : 0);
    COMPLETE(data_page_size, DATA_PAGE_SIZE, page_size_of(&op));
    COMPLETE(width, WIDTH, (uint16_t)ls_ibs_width(&op));
    COMPLETE(traits, TRAITS,
             ls_ibs_is(&op, LS_IBS_MISALIGNED) ? LS_ACCESS_ALIGNMENT : LS_ACCESS_ALIGNMENT_KNOWN);
#undef COMPLETE
}
