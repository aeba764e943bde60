/* Building a capture's list of events. Private to capture/. */
#pragma once

#include "capture/capture.h"

/* Adds the event of one perf_event_attr. Both cursors' bytes must outlive the capture. */
[[nodiscard]] struct ls_error *ls_events_add(struct ls_capture *capture, struct ls_cursor attr,
                                             struct ls_cursor ids);
/* Makes `id` stand for an event. */
[[nodiscard]] struct ls_error *ls_events_add_id(struct ls_capture *capture, uint64_t id,
                                                size_t event);
/* Takes names and groups from the feature sections, and makes up the names still missing. */
[[nodiscard]] struct ls_error *ls_events_describe(struct ls_capture *capture);
/* The size of the attribute at the cursor, by its own account. */
uint32_t ls_attr_size(struct ls_cursor attr);
/* The name that perf gives an event that the capture leaves unnamed. nullptr when memory runs out.
 */
const char *ls_default_event_name(struct ls_arena *arena, const struct ls_attr *attr);
