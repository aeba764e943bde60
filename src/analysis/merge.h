/*
 * Cuts a session's accesses into consecutive slices of time, which threads can then sort apart.
 * Chunks are read in the order of their earliest access, and only those that overlap the current
 * moment are held in memory, so the session should have small chunks.
 *
 * One thread at a time may call these, except where they say otherwise.
 */
#pragma once

#include "analysis/runs.h"
#include "analysis/session.h"

struct ls_merge;

/* Reads the session once, on all threads. `stage` names what follows, for the progress bar. */
[[nodiscard]] struct ls_error *ls_merge_create(struct ls_session *session, uint64_t columns,
                                               const char *stage, struct ls_merge **merge);
void ls_merge_destroy(struct ls_merge *merge);
LS_DEFINE_CLEANUP(ls_merge)

/* Gives a worker the next chunk. False if there is none, or earlier ones are still being read. */
bool ls_merge_claim(struct ls_merge *merge, unsigned worker);
/* Reads the worker's chunk. Other workers may call anything meanwhile. */
[[nodiscard]] struct ls_error *ls_merge_read(struct ls_merge *merge, unsigned worker,
                                             struct ls_sorter *sorter);
/* Takes in what the worker has read. */
[[nodiscard]] struct ls_error *ls_merge_admit(struct ls_merge *merge, unsigned worker);

/* Whether enough has been read for a slice of about that many accesses, or for the last one. */
bool ls_merge_ready(struct ls_merge *merge, size_t rows);
/* Fills an empty slice, once the merge is ready. */
[[nodiscard]] struct ls_error *ls_merge_cut(struct ls_merge *merge, struct ls_slice *slice);
/* Whether the last slice has been cut. */
bool ls_merge_ended(const struct ls_merge *merge);

/* Empties a slice and frees the runs that end in it, so no earlier slice may still be read. */
void ls_slice_release(struct ls_slice *slice);
