/* Sums the tallies of one part of a finding, by place in the code and by thread. */
#pragma once

#include "analysis/explain/describe.h"

enum {
    LS_TALLIES_AHEAD = 8, /* by so many a prefetch leads */
};

/* A tally, with the keys that sort it into its part and its accessor. */
struct ls_part_row {
    uint32_t part;
    int32_t tid;
    uint64_t site;
    uint64_t kin; /* threads whose names differ only in digits are alike */
    const struct ls_tally *tally;
};

struct ls_part_rows {
    struct ls_part_row *from;
    struct ls_part_row *to;
};

/* Unless it is inlined first, gcc drops the call. */
[[gnu::always_inline]] static inline void ls_tally_prefetch(const struct ls_tally *tally)
{
    __builtin_prefetch(&tally->touch);
    __builtin_prefetch(&tally->cost);
}

/* nullptr if it has none. */
static inline const char *ls_tally_thread(const struct ls_describer *describer,
                                          const struct ls_tally *tally)
{
    return tally->comm ? describer->session->timeline->comms.items[tally->comm] : nullptr;
}

/*
 * Adds the rows, which it sorts, to one of the finding's parts. Threads with arenas of their own
 * may each fill a part at once.
 */
[[nodiscard]] struct ls_error *ls_fill_part(struct ls_describer *describer,
                                            const struct ls_finding *finding, size_t part,
                                            struct ls_part_rows rows, struct ls_arena *arena);
