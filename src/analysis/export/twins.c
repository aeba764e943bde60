#include "analysis/export/twins.h"

/* All that names depend on. */
struct likeness {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    uint32_t file;
    uint32_t image;
    uint32_t protection;
    uint16_t shared;
    uint16_t kernel;
};

struct first {
    struct likeness key;
    uint32_t mapping;
};

static struct likeness likeness_of(const struct ls_twins *twins, const struct ls_timeline *timeline,
                                   uint32_t id)
{
    const struct ls_mapping *mapping = &timeline->mappings.items[id];
    struct likeness likeness = {
        .file = mapping->file,
        .image = twins->by_mapping[mapping->image],
        .protection = mapping->protection,
        .shared = mapping->shared,
        .kernel = mapping->kernel,
    };
    if (!ls_mapping_is_nameless(timeline, id)) {
        likeness.start = mapping->start;
        likeness.end = mapping->end;
        likeness.file_offset = mapping->file_offset;
    }
    return likeness;
}

static bool meet(struct ls_twins *twins, const struct ls_timeline *timeline, uint32_t id)
{
    if (!id || twins->by_mapping[id])
        return true;
    struct likeness key = likeness_of(twins, timeline, id);
    struct first *first = ls_hash_put(&twins->firsts, &key);
    if (!first)
        return false;
    if (!first->mapping)
        first->mapping = id;
    twins->by_mapping[id] = first->mapping;
    return true;
}

bool ls_twins_find(struct ls_twins *twins, const struct ls_timeline *timeline,
                   const uint32_t *mappings, uint32_t *found, size_t count)
{
    if (!twins->by_mapping) {
        twins->firsts = ls_hash_of(sizeof(struct likeness), sizeof(struct first));
        twins->by_mapping = calloc(timeline->mappings.count, sizeof(*twins->by_mapping));
    }
    const uint32_t *by_mapping = twins->by_mapping;
    if (!by_mapping)
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = mappings[i];
        /* Is it new? Rows with no mapping come at random, so they get no branch of their own.
         */
        if (LS_UNLIKELY(by_mapping[id] < (id != 0)) &&
            !(meet(twins, timeline, timeline->mappings.items[id].image) &&
              meet(twins, timeline, id)))
            return false;
        found[i] = by_mapping[id];
    }
    return true;
}

void ls_twins_free(struct ls_twins *twins)
{
    ls_hash_free(&twins->firsts);
    free(twins->by_mapping);
    twins->by_mapping = nullptr;
}
