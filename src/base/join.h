/* Finds the entries with equal keys among the workers' tables, on all threads and with no copy. */
#pragma once

#include "base/error.h"
#include "base/hash.h"

/* Adds an entry to its heir, and marks it as spent. Calls with other heirs run at the same time. */
typedef void ls_absorb_fn(const void *context, void *heir, void *entry);

struct ls_join {
    unsigned threads;
    /* One table for each thread, `stride` bytes apart. All hash their keys in the same way. */
    const struct ls_hash *tables;
    size_t stride;
    ls_absorb_fn *absorb;
    const void *context;
};

/* The heir of a key is its entry in the first table that has one. */
[[nodiscard]] struct ls_error *ls_join_tables(const struct ls_join *join);
