#include "decode/spe/columns.h"

#include "decode/spe/clock.h"
#include "decode/spe/operation.h"

enum {
    /* Compilers turn a loop into vector code more readily if its count is a multiple of this. */
    ROWS_AT_ONCE = 32,
};

static_assert(LS_SPE_BLOCK_RECORDS % ROWS_AT_ONCE == 0, "rounding up stays within a block");

enum ls_spe_detail ls_spe_detail_for(uint64_t columns)
{
    if (columns & (LS_COLUMN(TARGET) | LS_SPE_FACT_COLUMNS))
        return LS_SPE_DETAIL_ALL;
    if (columns & (LS_COLUMN(IP) | LS_COLUMN(MODE) | LS_COLUMN(WEIGHT) | LS_COLUMN(PHYS_ADDR)))
        return LS_SPE_DETAIL_CODE;
    return LS_SPE_DETAIL_DATA;
}

/* Appends `value`, an expression of `i`, for `count` rows, if the column is wanted. */
#define FILL(member, NAME, value)                                                                  \
    if (batch->columns & LS_COLUMN(NAME))                                                          \
        for (size_t i = 0; i < count; i++)                                                         \
            batch->member[first + i] = (value);
#define FIELD(NAME) block->fields[LS_SPE_##NAME][i]
#define ROW ((struct ls_spe_row){block, i})

LS_SPE_INLINE void fill_recorded(const struct ls_spe_filler *restrict filler,
                                 const struct ls_spe_block *restrict block,
                                 struct ls_batch *restrict batch)
{
    size_t first = batch->count;
    size_t count = (block->tally.rows + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE * ROWS_AT_ONCE;
    const struct ls_spe_trace *trace = filler->trace;
    struct ls_time_conversion conversion = trace->conversion;
    uint64_t kernel_start = trace->timeline->kernel_start;
    uint64_t order = filler->order;
    FILL(time, TIME, trace->has_time ? ls_spe_nanoseconds(&conversion, FIELD(TIMESTAMP), 0) : 0)
    FILL(order, ORDER, order + block->indices[i])
    FILL(groups, GROUPS, ls_spe_wanted_groups(trace, ROW))
    FILL(ip, IP, ls_spe_code_address(FIELD(PC)))
    FILL(mode, MODE, ls_spe_code_address(FIELD(PC)) >= kernel_start ? LS_MODE_KERNEL : LS_MODE_USER)
    FILL(addr, ADDR, ls_spe_data_address(FIELD(VIRTUAL)))
    FILL(target, TARGET, ls_spe_code_address(FIELD(TARGET)))
    FILL(phys_addr, PHYS_ADDR, ls_spe_address(FIELD(PHYSICAL), false))
    FILL(weight, WEIGHT, FIELD(TOTAL_LATENCY))
    if (!(batch->columns & LS_COLUMN(DATA_SRC)))
        return;

    /* The arithmetic stands apart from the look-ups, which cannot be vector code. */
    uint32_t keys[LS_SPE_BLOCK_RECORDS];
    uint32_t codes[LS_SPE_BLOCK_RECORDS];
    for (size_t i = 0; i < count; i++) {
        keys[i] = ls_spe_event_key(FIELD(EVENTS));
        codes[i] = ls_spe_source_code(FIELD(SOURCE));
    }
    FILL(data_src, DATA_SRC,
         ls_spe_data_src(&trace->meanings, &filler->sources, FIELD(OPERATION), keys[i], codes[i]))
}

static void fill_plain(const struct ls_spe_filler *restrict filler,
                       const struct ls_spe_block *restrict block, struct ls_batch *restrict batch)
{
    fill_recorded(filler, block, batch);
}

LS_SPE_VECTOR_CODE static void fill_vector(const struct ls_spe_filler *restrict filler,
                                           const struct ls_spe_block *restrict block,
                                           struct ls_batch *restrict batch)
{
    fill_recorded(filler, block, batch);
}

static void fill_facts(struct ls_spe_filler *filler, const struct ls_spe_block *block,
                       struct ls_batch *batch)
{
    size_t first = batch->count;
    size_t count = block->tally.rows;
    FILL(issue_latency, ISSUE_LATENCY, (uint32_t)FIELD(ISSUE_LATENCY))
    FILL(translation_latency, TRANSLATION_LATENCY, (uint32_t)FIELD(TRANSLATION_LATENCY))
    FILL(privilege, PRIVILEGE, ls_spe_privilege(ROW))
    FILL(traits, TRAITS, ls_spe_traits(ROW))
    FILL(simd, SIMD, ls_spe_simd(ROW))
    FILL(vector_bits, VECTOR_BITS, ls_spe_vector_bits(FIELD(OPERATION)))
    FILL(jump, JUMP, ls_spe_jump(ROW))
    FILL(branches, BRANCHES,
         ls_spe_branches(ROW, filler->trace->itrace.branch_depth, filler->branch_words[first + i]))
}

void ls_spe_fill_columns(enum ls_spe_path path, struct ls_spe_filler *filler,
                         const struct ls_spe_block *block, struct ls_batch *batch)
{
    (path == LS_SPE_PATH_VECTOR ? fill_vector : fill_plain)(filler, block, batch);
    if (batch->columns & LS_SPE_FACT_COLUMNS)
        fill_facts(filler, block, batch);
}

/* Fills a whole column with one value, if it is wanted. */
#define FILL_ALL(member, NAME, ...)                                                                \
    if (batch->columns & LS_COLUMN(NAME))                                                          \
        repeat(batch->member, &(typeof(*batch->member)){__VA_ARGS__}, sizeof(*batch->member),      \
               batch->count);

static void repeat(void *column, const void *value, size_t size, size_t count)
{
    uint8_t *bytes = memcpy(column, value, size);
    for (size_t done = size, all = size * count; done < all; done *= 2)
        memcpy(bytes + done, bytes, LS_MIN(done, all - done));
}

void ls_spe_fill_constant_columns(const struct ls_spe_trace *trace, int32_t cpu,
                                  struct ls_batch *batch)
{
    FILL_ALL(event, EVENT, trace->event)
    FILL_ALL(cpu, CPU, cpu)
    FILL_ALL(period, PERIOD, trace->itrace.period)
}
