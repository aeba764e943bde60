/* What decides an address's name, and so is the key of a cache of names. */
#pragma once

#include "timeline/timeline.h"

struct ls_name_key {
    uint64_t offset; /* from the mapping's start */
    uint64_t owner;  /* a mapping's id */
};

/*
 * Processes that map the same code share their keys. A file and an offset in it would not do, since
 * the size of a mapping can decide which part of a binary it is taken for.
 */
static inline struct ls_name_key ls_name_key_of(const struct ls_timeline *timeline,
                                                uint32_t mapping, uint64_t address)
{
    const struct ls_mapping *mapped = &timeline->mappings.items[mapping];
    return (struct ls_name_key){address - mapped->start, mapped->first_alike};
}
