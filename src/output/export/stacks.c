#include "output/export/stacks.h"

#include "output/export/export.h"

struct ls_error *ls_export_pprof(struct ls_session *session, const struct ls_export_options *,
                                 struct ls_sink *sink)
{
    LS_AUTO(ls_stacks_free) struct ls_stacks stacks = {};
    LS_TRY(ls_stacks_gather(session, true, &stacks));
    return ls_pprof_write(&stacks, sink);
}

struct ls_error *ls_export_folded(struct ls_session *session, const struct ls_export_options *,
                                  struct ls_sink *sink)
{
    LS_AUTO(ls_stacks_free) struct ls_stacks stacks = {};
    LS_TRY(ls_stacks_gather(session, false, &stacks));
    if (stacks.measured[LS_STACK_TIME] && stacks.weight != LS_STACK_TIME)
        ls_warn(&session->log, "timer samples are left out, as the stacks are weighed in cycles");
    return ls_folded_write(&stacks, sink);
}
