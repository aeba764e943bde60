#include "analysis/frames.h"

static enum ls_cpu_mode mode_after(uint64_t marker)
{
    switch (marker) {
    case LS_CONTEXT_HYPERVISOR:
        return LS_MODE_HYPERVISOR;
    case LS_CONTEXT_KERNEL:
        return LS_MODE_KERNEL;
    case LS_CONTEXT_USER:
        return LS_MODE_USER;
    default:
        return LS_MODE_UNKNOWN;
    }
}

static void reverse(ls_frames *frames)
{
    for (size_t i = 0; i < frames->count / 2; i++) {
        struct ls_frame inner = frames->items[i];
        frames->items[i] = frames->items[frames->count - 1 - i];
        frames->items[frames->count - 1 - i] = inner;
    }
}

bool ls_frames_read(const struct ls_batch *batch, size_t row, size_t max_stack, bool callers_first,
                    ls_frames *frames)
{
    struct ls_callchain chain = batch->callchain[row];
    frames->count = 0;
    if (!LS_RESERVE(frames, chain.count))
        return false;

    enum ls_cpu_mode mode = LS_MODE_USER;
    for (size_t i = 0; i < chain.count && (callers_first || frames->count < max_stack); i++) {
        uint64_t ip = chain.ips[i];
        if (ip < LS_CONTEXT_FIRST) {
            frames->items[frames->count++] = (struct ls_frame){.address = ip, .mode = mode};
            continue;
        }
        if (ip == LS_CONTEXT_USER_DEFERRED)
            break;
        mode = mode_after(ip);
        if (mode == LS_MODE_UNKNOWN) {
            frames->count = 0;
            return true;
        }
    }
    if (callers_first)
        reverse(frames);
    frames->count = LS_MIN(frames->count, max_stack);

    const struct ls_task *task = ls_batch_task(batch, row);
    LS_FOR_EACH(frame, frames)
        frame->mapping = ls_locate_code(batch->locator, task, frame->mode, frame->address);
    return true;
}

bool ls_capture_has_call_chains(const struct ls_capture *capture)
{
    LS_FOR_EACH(event, &capture->events)
        if (event->attr.sample_type & LS_SAMPLE_CALLCHAIN)
            return true;
    return false;
}

static const char *kind_of_stack(const struct ls_attr *attr)
{
    if (!(attr->sample_type & LS_SAMPLE_CALLCHAIN))
        return nullptr;
    if (attr->sample_type & LS_SAMPLE_STACK_USER)
        return "DWARF";
    bool branches = attr->sample_type & LS_SAMPLE_BRANCH_STACK;
    return branches && attr->branch_sample_type & LS_BRANCH_CALL_STACK ? "LBR" : nullptr;
}

void ls_warn_of_partial_chains(const struct ls_capture *capture, const struct ls_log *log)
{
    const char *kind = nullptr;
    LS_FOR_EACH(event, &capture->events)
        kind = kind ? kind : kind_of_stack(&event->attr);
    if (kind)
        ls_warn(log, "%s stacks are not unwound: record with --call-graph fp for whole chains",
                kind);
}
