/* The options that select accesses: --time, --pid, --tid, --comms, --cpu, --dsos and --symbols. */
#pragma once

#include "decode/batch.h"

struct ls_session;

/* Each is the option's text in perf's syntax, or nullptr. */
struct ls_filter_options {
    const char *time;
    const char *pids;
    const char *tids;
    const char *comms;
    const char *cpus;
    const char *dsos;
    const char *symbols;
};

struct ls_filter;

/* Yields nullptr when the options select everything. The rest of the session must be ready. */
[[nodiscard]] struct ls_error *ls_filter_create(struct ls_session *session,
                                                const struct ls_filter_options *options,
                                                struct ls_filter **filter);
void ls_filter_destroy(struct ls_filter *filter);

/*
 * perf drops what is outside --time and --cpu before it counts anything. What the other options
 * reject is hidden, but still counts towards the 100% of a report.
 */
enum ls_filter_stage {
    LS_FILTER_DROP = 1 << 0,
    LS_FILTER_HIDE_TASK = 1 << 1,
    LS_FILTER_HIDE_CODE = 1 << 2,
    LS_FILTER_HIDE = LS_FILTER_HIDE_TASK | LS_FILTER_HIDE_CODE,
};

/* The columns that ls_filter_select reads. */
uint64_t ls_filter_columns(const struct ls_filter *filter);
/* Lists the rows that pass the given stages, in order, and returns how many. Any thread may call.
 */
size_t ls_filter_select(const struct ls_filter *filter, unsigned stages, unsigned worker,
                        const struct ls_batch *batch, uint16_t rows[LS_BATCH_ROWS]);
/* Whether --dsos and --symbols let code pass, such as a caller's. Any thread may call. */
bool ls_filter_allows_code(const struct ls_filter *filter, unsigned worker, uint32_t mapping,
                           uint64_t ip);
