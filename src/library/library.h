/* What the handles of include/linesight.h hold. The library is a thin layer over a session. */
#pragma once

#include "analysis/export/facets.h"
#include "analysis/export/twins.h"

#include <linesight.h>
#include <stdatomic.h>

enum {
    LS_FLAG_CACHE_BITS = 10,
};

/* What a linesight_ref holds. */
struct ls_ref {
    uint64_t ip;
    uint64_t addr;
    uint32_t code_map;
    uint32_t data_map;
    uint32_t comm;
    uint32_t capture; /* see ls_capture_tag */
    uint16_t width;
    uint16_t operation; /* enum ls_op */
    uint32_t unused;
};

union ls_ref_bytes {
    struct ls_ref ref;
    struct linesight_ref opaque;
};
static_assert(sizeof(struct ls_ref) == sizeof(struct linesight_ref), "a ref's size is promised");

/* The columns that the engine's batch does not hold as they are promised. */
struct ls_derived {
    uint64_t latency[LS_BATCH_ROWS];
    uint64_t timer_ns[LS_BATCH_ROWS];
    uint64_t period[LS_BATCH_ROWS];
    uint32_t flags[LS_BATCH_ROWS];
    struct linesight_place place[LS_BATCH_ROWS];
    union ls_ref_bytes ref[LS_BATCH_ROWS];
    /* A zeroed entry is right as it is: the word 0 has no flags. */
    struct ls_cached_flags {
        uint64_t data_src;
        uint32_t flags[2]; /* without an address, and with one */
    } flag_cache[1 << LS_FLAG_CACHE_BITS];
};

/* One of the session's workers. It outlives its closing, as the names that it gave do. */
struct linesight_reader {
    struct linesight_capture *capture;
    atomic_bool is_open;

    uint64_t columns;
    uint64_t engine_columns;
    size_t next_chunk;
    size_t end_chunk;
    bool is_in_chunk;
    bool has_failed;
    struct ls_reader *decoder;
    struct ls_derived *derived;
    struct linesight_batch batch;

    struct linesight_names names;
    struct ls_facets facets;
    struct ls_twins twins;
};

struct linesight_capture {
    struct ls_session *session;
    struct linesight_options options; /* its paths are read only while opening */
    struct linesight_info info;
    struct linesight_reader *readers; /* one for each of the session's threads */
    struct ls_arena arena;
};

/* Tells open captures apart, and is not 0. */
static inline uint32_t ls_capture_tag(const struct linesight_capture *capture)
{
    return (uint32_t)((uintptr_t)capture >> 3) | 1;
}

/* Takes an error, or nullptr, and gives it in the promised form. */
struct linesight_error *ls_publish_error(struct ls_error *error);

/* Copies a caller's size-led struct, or none, over a zeroed one of ours. */
[[nodiscard]] struct ls_error *ls_take_options(const void *theirs, void *ours, size_t size);
/* Refuses the bits of `wanted` that are not `known`. */
[[nodiscard]] struct ls_error *ls_check_known(const char *what, uint64_t wanted, uint64_t known);

/* Returns from the calling function if an argument is nullptr. */
#define LS_NEED_ARGUMENT(name)                                                                     \
    do {                                                                                           \
        if (!(name))                                                                               \
            return ls_fail(LS_ERROR_USAGE, "the argument '%s' is NULL", #name);                    \
    } while (0)

/* Gives the engine's columns from which a set of promised ones follows. */
[[nodiscard]] struct ls_error *ls_columns_needed(uint64_t columns, uint64_t *engine_columns);
/* Points the reader's batch at its columns of these rows. */
void ls_columns_fill(struct linesight_reader *reader, const struct ls_batch *rows);
