/*
 * The files that hold a capture's bytes, joined into one range of positions. They are read with
 * pread into the caller's buffer and never mapped: resident memory stays flat, and a file that
 * shrinks gives an error and not a signal. Any thread may read.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "capture/spool.h"

struct ls_extent {
    uint64_t position; /* for a capture in one plain file, the file offset */
    uint64_t size;
};

struct ls_input_file {
    int fd;
    uint64_t offset; /* of the extent, in that file */
    struct ls_extent extent;
};

struct ls_input {
    const char *name; /* for messages */
    LS_VECTOR(struct ls_input_file) files;
    struct ls_spool spool;
    uint64_t packed_size;   /* of all that was decompressed so far */
    uint64_t unpacked_size; /* what that became */
};

/* Adds a file, or standard input for "-". What cannot seek is first copied to a spool. */
[[nodiscard]] struct ls_error *ls_input_add_path(struct ls_input *input, const char *path,
                                                 unsigned threads, struct ls_extent *extent);
/* Adds an open file, and owns it even on failure. */
[[nodiscard]] struct ls_error *ls_input_add_fd(struct ls_input *input, int fd,
                                               struct ls_extent *extent);
/* Adds, as one file, all that a producer gives. */
[[nodiscard]] struct ls_error *ls_input_add_spooled(struct ls_input *input,
                                                    struct ls_producer producer, unsigned threads,
                                                    struct ls_extent *extent);
/* Reads all of an extent, which must lie in one file. */
[[nodiscard]] struct ls_error *ls_input_read(const struct ls_input *input, struct ls_extent extent,
                                             void *buffer);
/* The same, into memory from an arena. */
[[nodiscard]] struct ls_error *ls_input_load(const struct ls_input *input, struct ls_extent extent,
                                             struct ls_arena *arena, const uint8_t **bytes);
void ls_input_close(struct ls_input *input);
/* The refusal of an input that has more than `limit` of some things. See docs/limits.md. */
LS_RETURNS_ERROR struct ls_error *ls_past_limit(const struct ls_input *input, int limit,
                                                const char *things);

static inline uint64_t ls_extent_end(struct ls_extent extent)
{
    return extent.position + extent.size;
}
