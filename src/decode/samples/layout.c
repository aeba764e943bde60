#include "decode/samples/layout.h"

#include "capture/format.h"
#include "decode/data_src.h"

enum {
    WORD = sizeof(uint64_t),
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
    struct ls_sample_layout layout = {
        .attr = attr,
        .user_register_count = (uint8_t)__builtin_popcountll(attr->regs_user),
        .interrupt_register_count = (uint8_t)__builtin_popcountll(attr->regs_intr),
    };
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
