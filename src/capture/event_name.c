#include "base/text.h"
#include "capture/events.h"

#include <inttypes.h>

static const char *const hardware_names[] = {
    "cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend",
    "stalled-cycles-backend",
    "ref-cycles",
};

static const char *const software_names[] = {
    "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
    "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy",
};

static void put_modifiers(struct ls_text *text, uint64_t flags)
{
    size_t colon = text->length;
    ls_text_char(text, ':');
    if (flags & (LS_ATTR_EXCLUDE_KERNEL | LS_ATTR_EXCLUDE_USER | LS_ATTR_EXCLUDE_HV)) {
        ls_text_repeat(text, 'k', !(flags & LS_ATTR_EXCLUDE_KERNEL));
        ls_text_repeat(text, 'u', !(flags & LS_ATTR_EXCLUDE_USER));
        ls_text_repeat(text, 'h', !(flags & LS_ATTR_EXCLUDE_HV));
    }
    ls_text_repeat(text, 'p', (ptrdiff_t)ls_bits(flags, LS_ATTR_PRECISE_SHIFT, 2));
    if (flags & (LS_ATTR_EXCLUDE_HOST | LS_ATTR_EXCLUDE_GUEST)) {
        ls_text_repeat(text, 'H', !(flags & LS_ATTR_EXCLUDE_HOST));
        ls_text_repeat(text, 'G', !(flags & LS_ATTR_EXCLUDE_GUEST));
    }
    if (text->length == colon + 1)
        text->length = colon;
}

const char *ls_default_event_name(struct ls_arena *arena, const struct ls_attr *attr)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    if (attr->type == LS_EVENT_HARDWARE && attr->config < LS_COUNT(hardware_names))
        ls_text_put(&text, hardware_names[attr->config]);
    else if (attr->type == LS_EVENT_SOFTWARE && attr->config < LS_COUNT(software_names))
        ls_text_put(&text, software_names[attr->config]);
    else if (attr->type == LS_EVENT_RAW)
        ls_text_printf(&text, "raw 0x%" PRIx64, attr->config);
    else if (attr->type == LS_EVENT_TRACEPOINT)
        return ls_arena_printf(arena, "unknown tracepoint id=%#" PRIx64, attr->config);
    else
        return ls_arena_printf(arena, "unknown event PMU=%" PRIu32 " config=%#" PRIx64, attr->type,
                               attr->config);
    put_modifiers(&text, attr->flags);
    return text.failed ? nullptr : ls_arena_copy(arena, text.bytes, text.length);
}
