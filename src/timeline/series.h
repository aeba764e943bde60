/* Values that change over time, for each of many keys. Private to timeline/. */
#pragma once

#include "base/hash.h"

/* A zeroed series is empty. */
struct ls_series {
    struct ls_hash keys;
};

/* What each series makes of the three words is its own affair. */
struct ls_state {
    uint32_t words[3];
};

struct ls_stretch {
    uint64_t from; /* both ends included */
    uint64_t until;
};

/* `from` never goes back for a key. False when memory runs out. */
[[nodiscard]] bool ls_series_set(struct ls_series *series, int32_t key, uint64_t from,
                                 struct ls_state state);
/* The key's state at a moment, or nullptr. Narrows `stretch`, if given, to when that holds. */
const struct ls_state *ls_series_get(const struct ls_series *series, int32_t key, uint64_t when,
                                     struct ls_stretch *stretch);
void ls_series_free(struct ls_series *series);
