/* What decides an address's name, and so is the key of a cache of names. */
#pragma once

#include "timeline/timeline.h"

#include <sys/mman.h>

struct ls_name_key {
    uint64_t offset; /* in the file, or else the address */
    uint64_t owner;  /* twice a mapping's id, or twice a file's plus 1 */
};

/* A file's code has the same names in every process, so those share their keys. */
static inline struct ls_name_key ls_name_key_of(const struct ls_timeline *timeline,
                                                uint32_t mapping, uint64_t address)
{
    const struct ls_mapping *mapped = &timeline->mappings.items[mapping];
    /* A mask and not a branch, since kernel and user code come in no order. */
    uint64_t by_file = -(uint64_t)((timeline->files.items[mapped->file].kind == LS_FILE_REGULAR) &
                                   !!(mapped->protection & PROT_EXEC));
    uint64_t id = (mapped->file & by_file) | (mapping & ~by_file);
    return (struct ls_name_key){address + ((mapped->file_offset - mapped->start) & by_file),
                                2 * id + (by_file & 1)};
}
