/* One recorded event. */
#pragma once

#include "base/util.h"

#include <string.h>

/* The members of perf_event_attr that we use. Those that an old writer lacks are zero. */
struct ls_attr {
    uint32_t type; /* enum ls_event_type, or a PMU's number */
    uint32_t size;
    uint64_t config;
    uint64_t config1;
    uint64_t config2;
    uint64_t period;      /* a frequency under LS_ATTR_FREQ */
    uint64_t sample_type; /* enum ls_sample_bit */
    uint64_t read_format; /* enum ls_read_bit */
    uint64_t flags;       /* enum ls_attr_flag */
    uint64_t branch_sample_type;
    uint64_t regs_user;
    uint64_t regs_intr;
    uint64_t signal_data;
    uint32_t wakeup;
    uint32_t breakpoint_type;
    uint32_t stack_user;
    int32_t clock;
    uint32_t aux_watermark;
    uint32_t aux_sample_size;
    uint32_t aux_action; /* bit-fields, laid out as `flags` are */
    uint16_t max_stack;
};

struct ls_event {
    struct ls_attr attr;
    const char *name;        /* never nullptr */
    const uint8_t *raw_attr; /* attr.size bytes, as the file has them */
    const uint64_t *ids;
    size_t id_count;
    uint32_t leader;        /* the index of its group's leader; its own when it has no group */
    uint32_t group_size;    /* on a leader: its members, itself included; otherwise 0 */
    const char *group_name; /* on a leader */
};

/* Some Intel cores need this event at the head of a group, but it measures nothing. */
static inline bool ls_event_is_auxiliary(const struct ls_event *event)
{
    return strstr(event->name, "mem-loads-aux");
}
