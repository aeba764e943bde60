/* Every sample of a session as `perf script` prints it, in time order. */
#pragma once

#include "analysis/session.h"
#include "output/script_fields.h"
#include "output/sink.h"

struct ls_script_options {
    struct ls_script_request fields;
    bool nanoseconds;
    bool hide_call_chains;
    bool inlines;
    unsigned max_stack;
};

[[nodiscard]] struct ls_error *ls_script_write(struct ls_session *session,
                                               const struct ls_script_options *options,
                                               struct ls_sink *sink);
