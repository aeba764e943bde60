/* The formats of `linesight export`. The tabular ones need a session with small chunks. */
#pragma once

#include "analysis/session.h"
#include "output/sink.h"

struct ls_export_options {
    const char *host; /* nullptr when it is not known */
};

typedef struct ls_error *ls_export_fn(struct ls_session *session,
                                      const struct ls_export_options *options,
                                      struct ls_sink *sink);

[[nodiscard]] ls_export_fn ls_export_parquet;
[[nodiscard]] ls_export_fn ls_export_csv;
[[nodiscard]] ls_export_fn ls_export_jsonl;
[[nodiscard]] ls_export_fn ls_export_pprof;
[[nodiscard]] ls_export_fn ls_export_folded;
