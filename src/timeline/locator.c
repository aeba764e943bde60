#include "timeline/locator.h"

/* A zeroed span is true as it stands: address 0 has no mapping in the empty maps. */
void ls_locator_init(struct ls_locator *locator, const struct ls_timeline *timeline)
{
    locator->timeline = timeline;
    /* Only the first slot can be asked about pid 0 and tid 0, the key that zeroed slots hold. */
    locator->tasks[0].task = ls_timeline_task(timeline, 0, 0, 0);
}

uint32_t ls_locator_refill(struct ls_locator *locator, struct ls_cached_span *set, uint32_t maps,
                           uint64_t address)
{
    struct ls_span span = ls_timeline_find(locator->timeline, maps, address);
    set[1] = set[0];
    set[0] = (struct ls_cached_span){span.start, span.last, span.mapping, maps};
    return span.mapping;
}
