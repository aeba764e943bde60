#include "analysis/report/field.h"

#include "decode/data_src.h"

enum {
    LATENCY_SCALE = 1000, /* keeps the precision of a period that is divided among threads */
};

static void add_latency(const struct ls_access *access, uint64_t *sums)
{
    *sums += access->batch->period[access->row] * LATENCY_SCALE / access->parallelism;
}

static void add_kernel(const struct ls_access *access, uint64_t *sums)
{
    *sums += access->batch->mode[access->row] == LS_MODE_KERNEL ? access->cost : 0;
}

static void add_user(const struct ls_access *access, uint64_t *sums)
{
    *sums += access->batch->mode[access->row] == LS_MODE_USER ? access->cost : 0;
}

static void add_weight(const struct ls_access *access, uint64_t *sums)
{
    *sums += access->batch->weight[access->row];
}

static void add_weight2(const struct ls_access *access, uint64_t *sums)
{
    *sums += access->batch->weight2[access->row];
}

static void add_weight3(const struct ls_access *access, uint64_t *sums)
{
    *sums += access->batch->weight3[access->row];
}

static void add_abort_cost(const struct ls_access *access, uint64_t *sums)
{
    *sums += access->batch->abort_cost[access->row];
}

static uint64_t source_of(const struct ls_access *access)
{
    return access->batch->data_src[access->row];
}

/* The place of `value` among a field's first classes, or else the class after them. */
static size_t class_of(unsigned value, const uint8_t *values, size_t count)
{
    size_t index = 0;
    while (index < count && values[index] != value)
        index++;
    return index;
}

static void add_operation(const struct ls_access *access, uint64_t *sums)
{
    static const uint8_t exact[] = {LS_OP_LOAD, LS_OP_STORE, LS_OP_LOAD | LS_OP_STORE};
    unsigned operation = LS_SRC_GET(source_of(access), OP);
    size_t index = class_of(operation, exact, LS_COUNT(exact));
    if (index == LS_COUNT(exact) && !(operation & LS_OP_PREFETCH))
        index += operation & LS_OP_EXEC ? 1 : 2;
    sums[index] += access->cost;
}

static void add_cache(const struct ls_access *access, uint64_t *sums)
{
    static const uint8_t levels[] = {
        LS_LEVEL_NUM_L1, LS_LEVEL_NUM_L2,  LS_LEVEL_NUM_L3,
        LS_LEVEL_NUM_L4, LS_LEVEL_NUM_LFB, LS_LEVEL_NUM_L2_MISS_BUFFER,
    };
    unsigned level = LS_SRC_GET(source_of(access), LEVEL_NUM);
    sums[class_of(level, levels, LS_COUNT(levels))] += access->cost;
}

static void add_memory(const struct ls_access *access, uint64_t *sums)
{
    static const uint8_t levels[] = {
        LS_LEVEL_NUM_RAM,      LS_LEVEL_NUM_MEMORY_SIDE_CACHE,
        LS_LEVEL_NUM_UNCACHED, LS_LEVEL_NUM_CXL,
        LS_LEVEL_NUM_IO,       LS_LEVEL_NUM_PMEM,
    };
    unsigned level = LS_SRC_GET(source_of(access), LEVEL_NUM);
    sums[class_of(level, levels, LS_COUNT(levels))] += access->cost;
}

static void add_snoop(const struct ls_access *access, uint64_t *sums)
{
    static const uint8_t snoops[] = {LS_SNOOP_HIT, LS_SNOOP_HITM, LS_SNOOP_MISS};
    sums[class_of(LS_SRC_GET(source_of(access), SNOOP), snoops, LS_COUNT(snoops))] += access->cost;
}

static void add_tlb(const struct ls_access *access, uint64_t *sums)
{
    static const uint8_t hits[] = {LS_TLB_HIT | LS_TLB_L1, LS_TLB_HIT | LS_TLB_L2,
                                   LS_TLB_HIT | LS_TLB_L1 | LS_TLB_L2};
    unsigned tlb = LS_SRC_GET(source_of(access), TLB);
    size_t index = class_of(tlb, hits, LS_COUNT(hits));
    if (index == LS_COUNT(hits) && !(tlb & LS_TLB_MISS))
        index++;
    sums[index] += access->cost;
}

#define BREAKDOWN LS_FIELD_BREAKDOWN, 7, LS_COLUMN(DATA_SRC)

/* clang-format off */
const struct ls_field ls_fields[] = {
    {"overhead", "Overhead", LS_FIELD_SHARE, 8, .common = LS_SUM_COST},
    {"latency", "Latency", LS_FIELD_FRACTION, 8, LS_COLUMN(PERIOD), add_latency,
     .needs_parallelism = true},
    {"overhead_sys", "sys", LS_FIELD_SHARE, 8, LS_COLUMN(MODE), add_kernel},
    {"overhead_us", "usr", LS_FIELD_SHARE, 8, LS_COLUMN(MODE), add_user},
    {"overhead_children", "Children", LS_FIELD_SHARE, 8, .common = LS_SUM_CHILDREN,
     .needs_children = true},
    {"latency_children", "Latency", LS_FIELD_FRACTION, 8, LS_COLUMN(PERIOD), add_latency,
     .needs_parallelism = true, .needs_children = true},
    {"sample", "Samples", LS_FIELD_COUNT, 12, .common = LS_SUM_SAMPLES},
    {"period", "Period", LS_FIELD_COUNT, 12, .common = LS_SUM_COST},
    {"weight1", "Weight1", LS_FIELD_MEAN, 8, LS_COLUMN(WEIGHT), add_weight},
    {"weight2", "Weight2", LS_FIELD_MEAN, 8, LS_COLUMN(WEIGHT2), add_weight2},
    {"weight3", "Weight3", LS_FIELD_MEAN, 8, LS_COLUMN(WEIGHT3), add_weight3},
    {"op", "Mem Op", BREAKDOWN, add_operation,
     {"Load", "Store", "Ld+St", "Pfetch", "Exec", "Other"}},
    {"cache", "Cache", BREAKDOWN, add_cache, {"L1", "L2", "L3", "L4", "L1-buf", "L2-buf", "Other"}},
    {"memory", "Memory", BREAKDOWN, add_memory,
     {"RAM", "MSC", "Uncach", "CXL", "IO", "PMEM", "Other"}},
    {"snoop", "Snoop", BREAKDOWN, add_snoop, {"Hit", "HitM", "Miss", "Other"}},
    {"dtlb", "D-TLB", BREAKDOWN, add_tlb, {"L1-Hit", "L2-Hit", "L?-Hit", "Miss", "Other"}},
    {"abort_cost", "Abort Cost", LS_FIELD_COUNT, 12, LS_COLUMN(ABORT_COST), add_abort_cost},
    {},
};
/* clang-format on */

unsigned ls_field_classes(const struct ls_field *field)
{
    unsigned count = 0;
    while (count < LS_MAX_CLASSES && field->classes[count])
        count++;
    return count;
}
