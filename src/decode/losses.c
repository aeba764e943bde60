#include "decode/losses.h"

#include "base/saturate.h"

#include <inttypes.h>

enum {
    AUX_TRUNCATED = 1 << 0,
    AUX_PARTIAL = 1 << 2,
    AUX_COLLISION = 1 << 3,
};

static void count_trace_write(struct ls_losses *losses, struct ls_cursor body)
{
    ls_cursor_take_array(&body, 2, sizeof(uint64_t)); /* offset and size */
    uint64_t flags = ls_cursor_u64(&body);
    losses->trace_writes++;
    losses->truncated += !!(flags & AUX_TRUNCATED);
    losses->partial += !!(flags & AUX_PARTIAL);
    losses->collided += !!(flags & AUX_COLLISION);
}

struct ls_losses ls_losses_recorded(const struct ls_capture *capture)
{
    struct ls_losses losses = {};
    LS_FOR_EACH(record, &capture->records) {
        struct ls_cursor body = ls_record_cursor(capture, record);
        if (record->type == LS_RECORD_AUX) {
            count_trace_write(&losses, body);
        } else if (record->type == LS_RECORD_LOST) {
            ls_cursor_u64(&body); /* the event's id */
            losses.lost_records = ls_add_saturating(losses.lost_records, ls_cursor_u64(&body));
        } else if (record->type == LS_RECORD_LOST_SAMPLES &&
                   !(record->misc & LS_MISC_LOST_BY_BPF)) {
            losses.lost_samples = ls_add_saturating(losses.lost_samples, ls_cursor_u64(&body));
        }
    }
    return losses;
}

void ls_losses_warn(const struct ls_losses *losses, const struct ls_log *log)
{
    /* perf record repeats a ring buffer's losses as LOST_SAMPLES, so the two are never added. */
    if (losses->lost_records || losses->lost_samples)
        ls_warn(log,
                "lost while recording: %" PRIu64 " records, %" PRIu64
                " samples (these may overlap); try a longer period or a larger buffer (-m)",
                losses->lost_records, losses->lost_samples);
    if (losses->truncated || losses->partial || losses->collided)
        ls_warn(log,
                "samples are missing from the trace: of %" PRIu64 " writes, %" PRIu64
                " truncated, %" PRIu64 " partial, %" PRIu64 " with collisions; try a longer period",
                losses->trace_writes, losses->truncated, losses->partial, losses->collided);
    if (losses->malformed || losses->cut_off)
        ls_warn(log, "dropped records: %" PRIu64 " malformed, %" PRIu64 " cut off",
                losses->malformed, losses->cut_off);
}
