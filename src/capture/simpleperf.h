/* What Android's simpleperf records in its own way. Private to capture/. */
#pragma once

#include "capture/capture.h"

/* Applies a record that gives ids to events, as for threads and CPUs that appeared late. */
[[nodiscard]] struct ls_error *ls_simpleperf_add_ids(struct ls_capture *capture,
                                                     struct ls_cursor body);
/* Names the events that have no name yet. */
[[nodiscard]] struct ls_error *ls_simpleperf_name_events(struct ls_capture *capture);
