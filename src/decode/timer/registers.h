/* Which events are timers with user registers, and where their samples keep each register. */
#pragma once

#include "capture/capture.h"
#include "isa/condition.h"

struct ls_timer_event {
    bool is_timer;
    enum ls_isa isa;
    uint64_t recorded; /* a bit for each register, by DWARF number, and for the flags */
    uint8_t words[LS_FLAGS_REGISTER + 1]; /* where each of those stands, after the ABI word */
};

struct ls_timer_event ls_timer_event_of(const struct ls_capture *capture,
                                        const struct ls_event *event);
