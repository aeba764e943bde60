#include "decode/samples/layout.h"

#include "capture/format.h"
#include "decode/data_src.h"

enum {
    WORD = sizeof(uint64_t),
    BRANCH_ENTRY_SIZE = 3 * WORD,
    NO_FIELD = LS_FIELDS,
    VARYING_PARTS = LS_SAMPLE_READ | LS_SAMPLE_CALLCHAIN | LS_SAMPLE_RAW | LS_SAMPLE_BRANCH_STACK |
                    LS_SAMPLE_REGS_USER | LS_SAMPLE_STACK_USER | LS_SAMPLE_REGS_INTR,
};

/* The fixed words of a sample, in order. */
static const struct {
    uint64_t bits;
    uint16_t run; /* enum ls_sample_run */
    unsigned field;
} words[] = {
    {LS_SAMPLE_IDENTIFIER, LS_RUN_HEAD, LS_FIELD_ID},
    {LS_SAMPLE_IP, LS_RUN_HEAD, LS_FIELD_IP},
    {LS_SAMPLE_TID, LS_RUN_HEAD, LS_FIELD_PID},
    {LS_SAMPLE_TIME, LS_RUN_HEAD, LS_FIELD_TIME},
    {LS_SAMPLE_ADDR, LS_RUN_HEAD, LS_FIELD_ADDR},
    {LS_SAMPLE_ID, LS_RUN_HEAD, LS_FIELD_ID},
    {LS_SAMPLE_STREAM_ID, LS_RUN_HEAD, NO_FIELD},
    {LS_SAMPLE_CPU, LS_RUN_HEAD, LS_FIELD_CPU},
    {LS_SAMPLE_PERIOD, LS_RUN_HEAD, LS_FIELD_PERIOD},
    {LS_SAMPLE_WEIGHT | LS_SAMPLE_WEIGHT_STRUCT, LS_RUN_WEIGHTS, LS_FIELD_WEIGHT},
    {LS_SAMPLE_DATA_SRC, LS_RUN_WEIGHTS, LS_FIELD_DATA_SRC},
    {LS_SAMPLE_TRANSACTION, LS_RUN_WEIGHTS, LS_FIELD_TRANSACTION},
    {LS_SAMPLE_PHYS_ADDR, LS_RUN_PAGES, LS_FIELD_PHYS_ADDR},
    {LS_SAMPLE_CGROUP, LS_RUN_PAGES, NO_FIELD},
    {LS_SAMPLE_DATA_PAGE_SIZE, LS_RUN_PAGES, LS_FIELD_DATA_PAGE_SIZE},
    {LS_SAMPLE_CODE_PAGE_SIZE, LS_RUN_PAGES, LS_FIELD_CODE_PAGE_SIZE},
};

static struct ls_field_place part_of(struct ls_field_place word, uint32_t shift, uint64_t mask)
{
    word.shift = shift;
    word.mask &= mask;
    return word;
}

/* Some words hold several fields. A pair of 32-bit ones changes places with the byte order. */
static void split_words(struct ls_field_place *fields, uint64_t sample_type, bool swap)
{
    uint32_t first = swap ? 32 : 0;
    fields[LS_FIELD_TID] = part_of(fields[LS_FIELD_PID], 32 - first, UINT32_MAX);
    fields[LS_FIELD_PID] = part_of(fields[LS_FIELD_PID], first, UINT32_MAX);
    fields[LS_FIELD_CPU] = part_of(fields[LS_FIELD_CPU], first, UINT32_MAX);
    if (sample_type & LS_SAMPLE_WEIGHT_STRUCT) {
        fields[LS_FIELD_WEIGHT2] = part_of(fields[LS_FIELD_WEIGHT], 32, UINT16_MAX);
        fields[LS_FIELD_WEIGHT3] = part_of(fields[LS_FIELD_WEIGHT], 48, UINT16_MAX);
        fields[LS_FIELD_WEIGHT] = part_of(fields[LS_FIELD_WEIGHT], 0, UINT32_MAX);
    }
}

struct ls_sample_layout ls_sample_layout_of(const struct ls_attr *attr, bool swap)
{
    struct ls_sample_layout layout = {.attr = attr};
    layout.fields[LS_FIELD_PID].absent = UINT32_MAX;
    layout.fields[LS_FIELD_CPU].absent = UINT32_MAX;
    layout.fields[LS_FIELD_PERIOD].absent = attr->period;
    layout.fields[LS_FIELD_DATA_SRC].absent = LS_SRC_NONE;

    bool varies = attr->sample_type & VARYING_PARTS;
    for (size_t i = 0; i < LS_COUNT(words); i++) {
        if (!(attr->sample_type & words[i].bits))
            continue;
        uint16_t run = varies ? words[i].run : LS_RUN_HEAD;
        uint16_t *run_size = &layout.run_sizes[run];
        /* IDENTIFIER comes before ID, and is the one that all events keep in the same place. */
        if (words[i].field != NO_FIELD && !layout.fields[words[i].field].mask)
            layout.fields[words[i].field] =
                (struct ls_field_place){UINT64_MAX, .run = run, .offset = *run_size};
        *run_size += WORD;
    }
    split_words(layout.fields, attr->sample_type, swap);
    layout.fixed_size = varies ? 0 : layout.run_sizes[LS_RUN_HEAD];
    return layout;
}

static void skip_counter_values(struct ls_cursor *body, uint64_t format)
{
    uint64_t count = format & LS_READ_GROUP ? ls_cursor_u64(body) : 1;
    uint64_t times = !!(format & LS_READ_TIME_ENABLED) + !!(format & LS_READ_TIME_RUNNING);
    uint64_t words_each = 1 + !!(format & LS_READ_ID) + !!(format & LS_READ_LOST);
    ls_cursor_take(body, times * WORD);
    ls_cursor_take_array(body, count, words_each * WORD);
}

static struct ls_cursor take_branch_stack(struct ls_cursor *body, uint64_t type)
{
    uint64_t count = ls_cursor_u64(body);
    if (type & LS_BRANCH_HW_INDEX)
        ls_cursor_u64(body);
    struct ls_cursor entries = ls_cursor_slice(body, LS_MIN(count, UINT16_MAX) * BRANCH_ENTRY_SIZE);
    if (type & LS_BRANCH_COUNTERS)
        ls_cursor_take_array(body, count, WORD);
    return entries;
}

static void skip_registers(struct ls_cursor *body, uint64_t mask)
{
    if (ls_cursor_u64(body)) /* the ABI, which is 0 when there are no registers */
        ls_cursor_take_array(body, __builtin_popcountll(mask), WORD);
}

static void skip_user_stack(struct ls_cursor *body)
{
    uint64_t size = ls_cursor_u64(body);
    if (size && ls_cursor_take(body, size))
        ls_cursor_u64(body); /* how much of it is in use */
}

bool ls_sample_split(const struct ls_sample_layout *layout, struct ls_cursor body,
                     struct ls_sample_parts *parts)
{
    const struct ls_attr *attr = layout->attr;
    uint64_t type = attr->sample_type;

    parts->runs[LS_RUN_HEAD] = ls_cursor_take(&body, layout->run_sizes[LS_RUN_HEAD]);
    if (type & LS_SAMPLE_READ)
        skip_counter_values(&body, attr->read_format);
    uint64_t depth = type & LS_SAMPLE_CALLCHAIN ? ls_cursor_u64(&body) : 0;
    parts->callchain = ls_cursor_slice(&body, LS_MIN(depth, UINT16_MAX) * WORD);
    parts->raw = ls_cursor_slice(&body, type & LS_SAMPLE_RAW ? ls_cursor_u32(&body) : 0);
    parts->branches = type & LS_SAMPLE_BRANCH_STACK
                          ? take_branch_stack(&body, attr->branch_sample_type)
                          : ls_cursor_slice(&body, 0);
    parts->user_registers = body;
    if (type & LS_SAMPLE_REGS_USER)
        skip_registers(&body, attr->regs_user);
    parts->user_registers.end = body.at;
    if (type & LS_SAMPLE_STACK_USER)
        skip_user_stack(&body);

    parts->runs[LS_RUN_WEIGHTS] = ls_cursor_take(&body, layout->run_sizes[LS_RUN_WEIGHTS]);
    if (type & LS_SAMPLE_REGS_INTR)
        skip_registers(&body, attr->regs_intr);
    parts->runs[LS_RUN_PAGES] = ls_cursor_take(&body, layout->run_sizes[LS_RUN_PAGES]);
    return !body.overrun;
}
