/*
 * Numbers for the texts that rows are grouped by, so that equal texts make one row: the short names
 * of files, source lines, and the names of data. The numbers vary between runs, so never order by
 * them.
 */
#pragma once

#include "analysis/session.h"
#include "base/intern.h"

#include <pthread.h>

struct ls_labels {
    struct ls_session *session;
    struct ls_interner texts; /* read it only while no thread asks for a source line */
    uint32_t *of_file;        /* 0, which is "[unknown]", for file 0 */
    pthread_mutex_t lock;
    struct ls_hash lines;
    struct ls_hash *seen_lines; /* each worker's part of `lines`, which it reads with no lock */
    struct ls_hash *seen_data;  /* each worker's, for the data keys */
};

[[nodiscard]] struct ls_error *ls_labels_create(struct ls_session *session,
                                                struct ls_labels **labels);
void ls_labels_destroy(struct ls_labels *labels);
LS_DEFINE_CLEANUP(ls_labels)

struct ls_line_labels {
    uint32_t line; /* perf's `srcline` text */
    uint32_t file; /* empty if it is not known */
};

/* Any thread may call. False when memory runs out. */
[[nodiscard]] bool ls_labels_line(struct ls_labels *labels, unsigned worker, uint32_t mapping,
                                  uint64_t address, struct ls_line_labels *found);

/* The label of any bytes. Any thread may call, but it takes a lock. False when memory runs out. */
[[nodiscard]] bool ls_labels_add(struct ls_labels *labels, const struct ls_text *text,
                                 uint64_t *label);

static inline const struct ls_interned *ls_label(const struct ls_labels *labels, uint64_t label)
{
    return ls_interned(&labels->texts, (uint32_t)label);
}
