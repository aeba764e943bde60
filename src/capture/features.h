/*
 * Reading a capture's feature sections. One that is absent, empty or damaged tells nothing, and is
 * never an error.
 */
#pragma once

#include "capture/capture.h"

/* An absent feature gives an empty cursor. */
struct ls_cursor ls_feature(const struct ls_capture *capture, enum ls_feature feature);
/* Reads a counted string, which is "" on overrun. nullptr when memory runs out. */
const char *ls_feature_string(struct ls_cursor *cursor, struct ls_arena *arena);
/* Reads a count of entries of at least `entry_size` bytes. More than can fit is an overrun, and 0.
 */
uint32_t ls_feature_count(struct ls_cursor *cursor, size_t entry_size);
/* Reads a count of entries of `each` strings. The list is empty on overrun. */
[[nodiscard]] struct ls_error *ls_feature_strings(struct ls_cursor *cursor, size_t each,
                                                  struct ls_arena *arena,
                                                  struct ls_strings *strings);

/* Fills in the capture's machine. */
[[nodiscard]] struct ls_error *ls_features_read(struct ls_capture *capture);
/* The CPUs, nodes and memory of the machine. */
[[nodiscard]] struct ls_error *ls_topology_read(struct ls_capture *capture);
/* Adds one BUILD_ID record, or one entry of the feature, to the machine. */
[[nodiscard]] struct ls_error *ls_build_id_read(struct ls_capture *capture, uint16_t misc,
                                                struct ls_cursor body);
