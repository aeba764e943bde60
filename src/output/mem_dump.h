/* `mem report -D`: every sample as one line of numbers and its function, in time order. */
#pragma once

#include "analysis/session.h"
#include "output/sink.h"

struct ls_mem_dump_options {
    const char *separator; /* nullptr for a space */
    bool phys_addr;
    bool data_page_size;
    bool hide_unresolved;
};

/* The session should have small chunks. */
[[nodiscard]] struct ls_error *ls_mem_dump_write(struct ls_session *session,
                                                 const struct ls_mem_dump_options *options,
                                                 struct ls_sink *sink);
