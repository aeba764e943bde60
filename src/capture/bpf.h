/* The two feature sections about loaded BPF programs. Private to capture/. */
#pragma once

#include "capture/description.h"

[[nodiscard]] struct ls_error *ls_btfs_read(struct ls_description *description,
                                            struct ls_cursor *cursor);
/* Functions take their names from the types, so those are read first. */
[[nodiscard]] struct ls_error *ls_bpf_programs_read(struct ls_description *description,
                                                    struct ls_cursor *cursor);
