/* One unlinked temporary file, for all that was piped in or unpacked. Private to capture/. */
#pragma once

#include "base/error.h"

enum {
    LS_SPOOL_BLOCK = 1 << 20,
};

/* A zeroed spool is empty. */
struct ls_spool {
    bool is_open;
    int fd;
    uint64_t size;
};

struct ls_spool_block {
    uint8_t *bytes; /* room for LS_SPOOL_BLOCK */
    size_t size;
    bool is_last;
};

struct ls_producer {
    /* Fills an empty block with the next bytes. Calls come one at a time, from any thread. */
    struct ls_error *(*produce)(void *context, struct ls_spool_block *block);
    void *context;
};

/* Appends all that a producer gives. One block is written while the next is produced. */
[[nodiscard]] struct ls_error *ls_spool_append(struct ls_spool *spool, struct ls_producer producer,
                                               unsigned threads);
void ls_spool_close(struct ls_spool *spool);
