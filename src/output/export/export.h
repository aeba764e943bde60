/* The formats of `linesight export`. The tabular ones need a session with small chunks. */
#pragma once

#include "analysis/session.h"
#include "output/sink.h"

struct ls_export_options {
    const char *host; /* NULL when it is not known */
};

typedef struct ls_error *ls_export_fn(struct ls_session *session,
                                      const struct ls_export_options *options,
                                      struct ls_sink *sink);

LS_MUST_USE ls_export_fn ls_export_parquet;
LS_MUST_USE ls_export_fn ls_export_csv;
LS_MUST_USE ls_export_fn ls_export_jsonl;
LS_MUST_USE ls_export_fn ls_export_pprof;
LS_MUST_USE ls_export_fn ls_export_folded;
