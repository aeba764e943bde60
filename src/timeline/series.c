#include "timeline/series.h"

#include "base/vector.h"

struct change {
    uint64_t from;
    struct ls_state state;
};

struct entry {
    int64_t key;
    LS_VECTOR(struct change) changes;
};

bool ls_series_set(struct ls_series *series, int32_t key, uint64_t from, struct ls_state state)
{
    if (!series->keys.entry_size)
        series->keys = ls_hash_of(sizeof(int64_t), sizeof(struct entry));
    struct entry *entry = ls_hash_put(&series->keys, &(int64_t){key});
    if (!entry)
        return false;
    if (entry->changes.count) {
        struct change *last = &entry->changes.items[entry->changes.count - 1];
        if (last->from == from || !memcmp(&last->state, &state, sizeof(state))) {
            last->state = state;
            return true;
        }
    }
    return LS_PUSH(&entry->changes, (struct change){from, state});
}

const struct ls_state *ls_series_get(const struct ls_series *series, int32_t key, uint64_t when,
                                     struct ls_stretch *stretch)
{
    const struct entry *entry = ls_hash_find(&series->keys, &(int64_t){key});
    if (!entry)
        return nullptr;
    const struct change *changes = entry->changes.items;

    size_t next = 0; /* the first change after `when` */
    for (size_t high = entry->changes.count; next < high;) {
        size_t middle = (next + high) / 2;
        if (changes[middle].from <= when)
            next = middle + 1;
        else
            high = middle;
    }
    if (stretch && next < entry->changes.count)
        stretch->until = LS_MIN(stretch->until, changes[next].from - 1);
    if (!next)
        return nullptr;
    if (stretch)
        stretch->from = LS_MAX(stretch->from, changes[next - 1].from);
    return &changes[next - 1].state;
}

void ls_series_free(struct ls_series *series)
{
    for (size_t i = 0; i < series->keys.count; i++) {
        struct entry *entry = ls_hash_at(&series->keys, i);
        ls_vector_free(&entry->changes);
    }
    ls_hash_free(&series->keys);
}
