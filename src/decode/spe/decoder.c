/* Opens the Arm SPE trace of a capture as a decoder, with a channel for each wanted group. */
#include "decode/spe/access.h"

#include <inttypes.h>

/* By the bits of enum ls_group. */
static const char *const group_names[] = {
    "l1d-miss",   "l1d-access", "llc-miss",      "llc-access", "tlb-miss",
    "tlb-access", "branch",     "remote-access", "memory",     "instructions",
};

enum {
    /* The fields that a group has if the recorded event has them, and those that it always has. */
    INHERITED_FIELDS = LS_SAMPLE_ID | LS_SAMPLE_STREAM_ID | LS_SAMPLE_IDENTIFIER | LS_SAMPLE_CPU |
                       LS_SAMPLE_PHYS_ADDR,
    OWN_FIELDS = LS_SAMPLE_IP | LS_SAMPLE_TID | LS_SAMPLE_ADDR | LS_SAMPLE_PERIOD |
                 LS_SAMPLE_WEIGHT | LS_SAMPLE_DATA_SRC,
};

struct spe {
    struct ls_spe_trace trace; /* first, because cursors take the state for it */
    struct ls_channel channels[LS_COUNT(group_names)];
};

static void destroy(void *state)
{
    struct spe *spe = state;
    ls_spe_plan_free(&spe->trace.plan);
    ls_spe_metadata_free(&spe->trace.metadata);
    free(spe);
}

static void count_losses(const void *state, struct ls_losses *losses)
{
    const struct spe *spe = state;
    LS_FOR_EACH(chunk, &spe->trace.plan.chunks) {
        losses->malformed += chunk->malformed;
        losses->cut_off += chunk->cut_off;
    }
}

static const struct ls_decoder_ops ops = {
    .create_cursor = ls_spe_cursor_create,
    .destroy_cursor = ls_spe_cursor_destroy,
    .seek = ls_spe_cursor_seek,
    .fill = ls_spe_cursor_fill,
    .count_losses = count_losses,
    .destroy = destroy,
};

static struct ls_error *find_event(const struct ls_capture *capture, struct ls_spe_trace *trace)
{
    LS_FOR_EACH(event, &capture->events) {
        if (event->attr.type == trace->metadata.pmu_type) {
            trace->event = (uint16_t)(event - capture->events.items);
            return nullptr;
        }
    }
    return ls_fail(LS_ERROR_INPUT, "%s: no event has the Arm SPE trace's PMU type, %" PRIu32,
                   capture->path, trace->metadata.pmu_type);
}

/* Leaves a conversion that can be applied with no further test. */
static struct ls_error *set_clock(const struct ls_capture *capture, const struct ls_log *log,
                                  struct ls_spe_trace *trace)
{
    LS_FOR_EACH(event, &capture->events)
        trace->has_time |= (event->attr.sample_type & LS_SAMPLE_TIME) != 0;
    trace->on_timeline = trace->has_time && capture->timed;

    struct ls_time_conversion *conversion = &trace->conversion;
    *conversion = capture->time_conversion;
    if (conversion->shift >= 64)
        return ls_fail(LS_ERROR_INPUT, "%s: the TIME_CONV record is damaged", capture->path);
    if (!conversion->multiplier) {
        if (trace->has_time && !capture->raw)
            ls_warn(log, "%s has no TIME_CONV record, so Arm SPE times are counter ticks",
                    capture->path);
        *conversion = (struct ls_time_conversion){.multiplier = 1};
        trace->on_timeline = false;
    }
    if (!conversion->is_short)
        conversion->mask = UINT64_MAX;
    return nullptr;
}

static size_t list_channels(const struct ls_capture *capture, struct spe *spe)
{
    const struct ls_spe_trace *trace = &spe->trace;
    uint64_t recorded = capture->events.items[trace->event].attr.sample_type;
    size_t count = 0;
    for (size_t bit = 0; bit < LS_COUNT(group_names); bit++) {
        uint16_t group = trace->itrace.groups & (uint16_t)LS_BIT(bit);
        if (!group)
            continue;
        spe->channels[count++] = (struct ls_channel){
            .name = group_names[bit],
            .event = trace->event,
            .group = group,
            .sample_type =
                (recorded & INHERITED_FIELDS) | OWN_FIELDS | (trace->has_time ? LS_SAMPLE_TIME : 0),
            .addr_is_target = group == LS_GROUP_BRANCH || group == LS_GROUP_INSTRUCTIONS,
        };
    }
    return count;
}

static struct ls_error *open_trace(const struct ls_capture *capture,
                                   const struct ls_decode_options *options,
                                   struct ls_spe_trace *trace)
{
    LS_TRY(ls_spe_metadata_read(capture, &trace->metadata));
    if (capture->raw && !ls_spe_knows_sources(trace->metadata.roaming.midr))
        ls_warn(options->log, "data sources are not decoded %s; levels come from event bits alone",
                capture->cpu_model ? "for this core" : "without --cpu-model");
    LS_TRY(find_event(capture, trace));
    LS_TRY(set_clock(capture, options->log, trace));
    ls_spe_meanings_init(&trace->meanings);
    return ls_spe_plan_build(capture, options, &trace->plan);
}

struct ls_error *ls_spe_decoder_open(const struct ls_capture *capture,
                                     const struct ls_timeline *timeline,
                                     const struct ls_decode_options *options,
                                     struct ls_decoder *decoder)
{
    *decoder = (struct ls_decoder){};
    if (capture->auxtrace_type != LS_AUXTRACE_ARM_SPE || options->itrace.skip)
        return nullptr;

    struct spe *spe = calloc(1, sizeof(*spe));
    LS_NEED(spe);
    spe->trace.timeline = timeline;
    spe->trace.itrace = options->itrace;
    struct ls_error *error = open_trace(capture, options, &spe->trace);
    if (error) {
        destroy(spe);
        return error;
    }
    *decoder = (struct ls_decoder){
        .ops = &ops,
        .state = spe,
        .chunk_count = spe->trace.plan.chunks.count,
        .columns = LS_CORE_COLUMNS | LS_COLUMN(GROUPS) | LS_COLUMN(TARGET) | LS_COLUMN(PHYS_ADDR) |
                   LS_SPE_FACT_COLUMNS,
        .channels = spe->channels,
        .channel_count = list_channels(capture, spe),
    };
    return nullptr;
}
