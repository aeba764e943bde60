#include "capture/raw.h"

#include "base/text.h"
#include "capture/features.h"

enum {
    MADE_UP_PMU = LS_EVENT_BREAKPOINT + 1,
    ACCESS_FIELDS = LS_SAMPLE_IP | LS_SAMPLE_ADDR | LS_SAMPLE_WEIGHT | LS_SAMPLE_DATA_SRC,
};

static const char *const spe_events[] = {"arm_spe", nullptr};
static const char *const pebs_events[] = {
    [LS_RAW_PEBS_LOADS] = "mem-loads",
    [LS_RAW_PEBS_STORES] = "mem-stores",
    [LS_RAW_PEBS_ABORTS] = "tx-abort",
    [LS_RAW_PEBS_OTHERS] = "pebs",
    nullptr,
};

static const struct format {
    const char *name;
    const char *const *events;
    uint32_t event_type;
    const char *arch;
    uint64_t sample_type;
    uint32_t auxtrace_type;
} formats[LS_RAW_FORMATS] = {
    [LS_RAW_SPE] = {"spe", spe_events, MADE_UP_PMU, "aarch64",
                    ACCESS_FIELDS | LS_SAMPLE_TID | LS_SAMPLE_TIME | LS_SAMPLE_PHYS_ADDR,
                    LS_AUXTRACE_ARM_SPE},
    [LS_RAW_PEBS1] = {"pebs1", pebs_events, LS_EVENT_RAW, "x86_64", ACCESS_FIELDS},
    [LS_RAW_PEBS2] = {"pebs2", pebs_events, LS_EVENT_RAW, "x86_64",
                      ACCESS_FIELDS | LS_SAMPLE_TRANSACTION},
    [LS_RAW_PEBS3] = {"pebs3", pebs_events, LS_EVENT_RAW, "x86_64",
                      ACCESS_FIELDS | LS_SAMPLE_TRANSACTION | LS_SAMPLE_TIME},
    [LS_RAW_PEBS_ADAPTIVE] = {"pebs-adaptive", pebs_events, LS_EVENT_RAW, "x86_64",
                              ACCESS_FIELDS | LS_SAMPLE_TRANSACTION | LS_SAMPLE_TIME |
                                  LS_SAMPLE_WEIGHT_STRUCT},
};

struct ls_error *ls_raw_format_parse(const char *name, enum ls_raw_format *format)
{
    LS_AUTO(ls_text_free) struct ls_text known = {};
    for (enum ls_raw_format each = LS_RAW_NONE + 1; each < LS_RAW_FORMATS; each++) {
        if (!strcmp(name, formats[each].name)) {
            *format = each;
            return nullptr;
        }
        ls_text_printf(&known, "%s%s", known.length ? ", " : "", formats[each].name);
    }
    return ls_fail(LS_ERROR_USAGE, "unknown --raw format '%s'; the formats are: %s", name,
                   ls_text_string(&known));
}

struct ls_error *ls_raw_describe(struct ls_capture *capture, struct ls_extent file)
{
    static const char magic[] = {'P', 'E', 'R', 'F', 'I', 'L', 'E', '2'};
    if (!file.size)
        return ls_fail(LS_ERROR_INPUT, "%s is empty", capture->input.name);
    char start[sizeof(magic)] = {};
    struct ls_extent head = {file.position, LS_MIN(file.size, sizeof(start))};
    LS_TRY(ls_input_read(&capture->input, head, start));
    if (!memcmp(start, magic, sizeof(magic)))
        return ls_fail(LS_ERROR_INPUT, "%s is a perf.data file: leave out --raw",
                       capture->input.name);

    const struct format *format = &formats[capture->raw];
    for (uint32_t i = 0; format->events[i]; i++) {
        struct ls_event event = {
            .attr = {.type = format->event_type, .period = 1, .sample_type = format->sample_type},
            .name = format->events[i],
            .leader = i,
        };
        LS_NEED(LS_PUSH(&capture->events, event));
    }
    LS_NEED(LS_PUSH(&capture->aux_buffers, (struct ls_aux_buffer){file, .cpu = -1, .tid = -1}));
    capture->auxtrace_type = format->auxtrace_type;
    LS_TRY(ls_features_read(capture));
    capture->machine.arch = format->arch;
    return nullptr;
}
