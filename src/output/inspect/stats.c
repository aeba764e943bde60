/* The counts of --stats. */
#include "base/inert.h"
#include "output/inspect/inspect.h"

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

void ls_record_stats_put(const struct ls_survey *survey, struct ls_text *text)
{
    const struct ls_capture *capture = survey->session->capture;
    const struct ls_event_counts *counts = survey->events;
    ls_text_put(text, "\nAggregated stats:");
    if (capture->features[LS_FEATURE_AUXTRACE].at)
        ls_text_put(text,
                    " (excludes AUX area (e.g. instruction trace) decoded / synthesized events)");
    ls_text_char(text, '\n');
    put_count(text, "TOTAL", survey->record_total, 0);
    LS_FOR_EACH(records, &survey->records)
        put_count(text, records->name, records->count, survey->record_total);

    for (size_t i = 0; i < capture->events.count; i++) {
        if (counts[i].samples || counts[i].lost || counts[i].filtered)
            LS_PUT_LINE(text, "%s stats:", capture->events.items[i].name);
        put_count(text, "SAMPLE", counts[i].samples, 0);
        put_count(text, "LOST_SAMPLES", counts[i].lost, 0);
        put_count(text, "LOST_SAMPLES (BPF)", counts[i].filtered, 0);
    }
}
