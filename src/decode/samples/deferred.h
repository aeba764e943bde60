/*
 * Deferred call chains. The kernel ends a sample's chain with a cookie, and writes the user part in
 * a record of its own when the thread returns to user mode.
 */
#pragma once

#include "capture/capture.h"
#include "decode/batch.h"

/* Fills a table with the capture's user parts, by thread and cookie. */
[[nodiscard]] struct ls_error *ls_deferred_index(const struct ls_capture *capture,
                                                 struct ls_hash *parts);
/* Puts the user part, if it was recorded, in place of a chain's cookie. */
[[nodiscard]] struct ls_error *ls_deferred_join(const struct ls_hash *parts, int32_t tid,
                                                struct ls_arena *arena, struct ls_callchain *chain);
