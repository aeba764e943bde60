#include "decode/timer/registers.h"

/* perf's number for each DWARF number. On aarch64 the two are the same. */
static const uint8_t x86_numbers[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23};

enum {
    X86_FLAGS = 9,
};

static void place(struct ls_timer_event *timer, uint64_t mask, unsigned ours, unsigned perfs)
{
    timer->recorded |= (mask >> perfs & 1) << ours;
    timer->words[ours] = (uint8_t)__builtin_popcountll(mask & (LS_BIT(perfs) - 1));
}

struct ls_timer_event ls_timer_event_of(const struct ls_capture *capture,
                                        const struct ls_event *event)
{
    const struct ls_attr *attr = &event->attr;
    struct ls_timer_event timer = {};
    if (attr->type != LS_EVENT_SOFTWARE || !(attr->sample_type & LS_SAMPLE_REGS_USER) ||
        (attr->config != LS_SOFTWARE_CPU_CLOCK && attr->config != LS_SOFTWARE_TASK_CLOCK))
        return timer;

    const char *arch = capture->machine.arch;
    if (strcmp(arch, "x86_64") == 0) {
        timer = (struct ls_timer_event){true, LS_ISA_X86_64};
        for (unsigned i = 0; i < LS_COUNT(x86_numbers); i++)
            place(&timer, attr->regs_user, i, x86_numbers[i]);
        place(&timer, attr->regs_user, LS_FLAGS_REGISTER, X86_FLAGS);
    } else if (strcmp(arch, "aarch64") == 0 || strcmp(arch, "arm64") == 0) {
        timer = (struct ls_timer_event){true, LS_ISA_AARCH64};
        for (unsigned i = 0; i < LS_REGISTERS; i++)
            place(&timer, attr->regs_user, i, i);
    }
    return timer;
}
