/* Splits a sample into its parts. It is inlined, so a caller pays only for those that it uses. */
#pragma once

#include "capture/format.h"
#include "decode/branch.h"
#include "decode/samples/layout.h"

/* The parts of one sample. A cursor is empty when the sample lacks its part. */
struct ls_sample_parts {
    const uint8_t *runs[LS_RUNS];
    struct ls_cursor callchain;      /* the addresses */
    struct ls_cursor branches;       /* the entries */
    struct ls_cursor raw;            /* less its size */
    struct ls_cursor user_registers; /* the ABI word, and unless it is 0, the registers */
};

static inline void ls_skip_counter_values(struct ls_cursor *body, uint64_t format)
{
    uint64_t count = format & LS_READ_GROUP ? ls_cursor_u64(body) : 1;
    uint64_t times = !!(format & LS_READ_TIME_ENABLED) + !!(format & LS_READ_TIME_RUNNING);
    uint64_t words_each = 1 + !!(format & LS_READ_ID) + !!(format & LS_READ_LOST);
    ls_cursor_take(body, times * sizeof(uint64_t));
    ls_cursor_take_array(body, count, words_each * sizeof(uint64_t));
}

static inline struct ls_cursor ls_take_branch_stack(struct ls_cursor *body, uint64_t type)
{
    uint64_t count = ls_cursor_u64(body);
    if (type & LS_BRANCH_HW_INDEX)
        ls_cursor_u64(body);
    struct ls_cursor entries =
        ls_cursor_slice(body, LS_MIN(count, UINT16_MAX) * LS_BRANCH_WORDS * sizeof(uint64_t));
    if (type & LS_BRANCH_COUNTERS)
        ls_cursor_take_array(body, count, sizeof(uint64_t));
    return entries;
}

static inline void ls_skip_registers(struct ls_cursor *body, unsigned count)
{
    if (ls_cursor_u64(body)) /* the ABI, which is 0 when there are no registers */
        ls_cursor_take_array(body, count, sizeof(uint64_t));
}

static inline void ls_skip_user_stack(struct ls_cursor *body)
{
    uint64_t size = ls_cursor_u64(body);
    if (size && ls_cursor_take(body, size))
        ls_cursor_u64(body); /* how much of it is in use */
}

/* False if the body is too short for what it claims to hold. */
[[gnu::always_inline]] static inline bool ls_sample_split(const struct ls_sample_layout *layout,
                                                          struct ls_cursor body,
                                                          struct ls_sample_parts *parts)
{
    const struct ls_attr *attr = layout->attr;
    uint64_t type = attr->sample_type;

    parts->runs[LS_RUN_HEAD] = ls_cursor_take(&body, layout->run_sizes[LS_RUN_HEAD]);
    if (type & LS_SAMPLE_READ)
        ls_skip_counter_values(&body, attr->read_format);
    uint64_t depth = type & LS_SAMPLE_CALLCHAIN ? ls_cursor_u64(&body) : 0;
    parts->callchain = ls_cursor_slice(&body, LS_MIN(depth, UINT16_MAX) * sizeof(uint64_t));
    parts->raw = ls_cursor_slice(&body, type & LS_SAMPLE_RAW ? ls_cursor_u32(&body) : 0);
    parts->branches = type & LS_SAMPLE_BRANCH_STACK
                          ? ls_take_branch_stack(&body, attr->branch_sample_type)
                          : ls_cursor_slice(&body, 0);
    parts->user_registers = body;
    if (type & LS_SAMPLE_REGS_USER)
        ls_skip_registers(&body, layout->user_register_count);
    parts->user_registers.end = body.at;
    if (type & LS_SAMPLE_STACK_USER)
        ls_skip_user_stack(&body);

    parts->runs[LS_RUN_WEIGHTS] = ls_cursor_take(&body, layout->run_sizes[LS_RUN_WEIGHTS]);
    if (type & LS_SAMPLE_REGS_INTR)
        ls_skip_registers(&body, layout->interrupt_register_count);
    parts->runs[LS_RUN_PAGES] = ls_cursor_take(&body, layout->run_sizes[LS_RUN_PAGES]);
    return !body.overrun;
}
