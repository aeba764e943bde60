/* The counts of --stats. */
#include "output/inspect/inspect.h"
#include "output/inspect/parts.h"

#include <inttypes.h>

static void put_count(struct ls_text *text, const char *name, uint64_t count, uint64_t total)
{
    if (!count)
        return;
    ls_text_printf(text, "%20s events: %10" PRIu64, name, count);
    if (total)
        ls_text_printf(text, "  (%4.1f%%)", 100.0 * (double)count / (double)total);
    ls_text_char(text, '\n');
}

void ls_record_stats_put(const struct ls_capture *capture, const struct ls_event_counts *counts,
                         struct ls_text *text)
{
    uint64_t total = 0;
    for (int type = 0; type < LS_RECORD_TYPES; type++)
        total += capture->record_counts[type];
    ls_text_put(text, "\nAggregated stats:");
    if (capture->features[LS_FEATURE_AUXTRACE].at)
        ls_text_put(text,
                    " (excludes AUX area (e.g. instruction trace) decoded / synthesized events)");
    ls_text_char(text, '\n');
    put_count(text, "TOTAL", total, 0);
    for (uint32_t type = 0; type < LS_RECORD_TYPES; type++)
        if (ls_record_name(type))
            put_count(text, ls_record_name(type), capture->record_counts[type], total);

    for (size_t i = 0; i < capture->events.count; i++) {
        uint64_t samples = counts[i].samples + counts[i].traced;
        if (samples || counts[i].lost || counts[i].filtered)
            LS_PUT_LINE(text, "%s stats:", capture->events.items[i].name);
        put_count(text, "SAMPLE", samples, 0);
        put_count(text, "LOST_SAMPLES", counts[i].lost, 0);
        put_count(text, "LOST_SAMPLES (BPF)", counts[i].filtered, 0);
    }
}
