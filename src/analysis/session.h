/*
 * A capture opened for analysis: its timeline, its accesses, its names, and the user's filter.
 * Every analysis is one or more passes over a session.
 */
#pragma once

#include "analysis/data/data_names.h"
#include "analysis/filter.h"
#include "analysis/names.h"
#include "decode/source.h"

/* Told how far the current pass is, from any thread. Optional. */
struct ls_progress {
    void (*update)(void *context, const char *stage, size_t done, size_t total);
    void *context;
};

struct ls_session_options {
    const char *path;
    enum ls_raw_format raw;
    const char *cpu_model;
    unsigned threads;
    struct ls_itrace itrace;
    bool small_chunks;  /* see ls_decode_options */
    bool as_sampled;    /* timer samples are not turned into accesses */
    bool forget_exited; /* see ls_timeline_build */
    struct ls_symbol_options symbols;
    struct ls_filter_options filter;
    struct ls_log log;
    struct ls_progress progress;
};

struct ls_session {
    struct ls_capture *capture;
    struct ls_timeline *timeline;
    struct ls_source *source;
    struct ls_names *names;
    struct ls_data_names *data;
    struct ls_filter *filter; /* nullptr when everything is kept */
    unsigned threads;
    struct ls_log log;
    struct ls_progress progress;
    struct ls_reader **readers; /* one for each worker, made on first use */
    bool *auxiliary;            /* for each event; nullptr if none is */
};

[[nodiscard]] struct ls_error *ls_session_open(const struct ls_session_options *options,
                                               struct ls_session **session);
void ls_session_destroy(struct ls_session *session);
LS_DEFINE_CLEANUP(ls_session)

/* `worker` is below the session's thread count. The batch is not empty, and may be changed. */
typedef struct ls_error *ls_visit_fn(void *context, unsigned worker, struct ls_batch *batch);

struct ls_pass {
    const char *stage; /* for the progress bar, such as "Finding shared lines" */
    uint64_t columns;
    bool unfiltered; /* the visitor gets the rows that the filter would drop, too */
    ls_visit_fn *visit;
    void *context;
    bool skips_auxiliary; /* the samples of events that measure nothing */
};

/* Visits every access once, on all threads, in no particular order. */
[[nodiscard]] struct ls_error *ls_session_scan(struct ls_session *session,
                                               const struct ls_pass *pass);
/* Visits one chunk's accesses in order, on the calling thread, which must be `worker`. */
[[nodiscard]] struct ls_error *ls_session_scan_chunk(struct ls_session *session,
                                                     const struct ls_pass *pass, unsigned worker,
                                                     size_t chunk);
