/* What the stages of the search for sharing hand to each other. They run in the order below. */
#pragma once

#include "analysis/explain/describe.h"
#include "analysis/explain/sharing/signs.h"

enum {
    LS_DENSE_SAMPLES = 16, /* a line with fewer is judged together with the others of its group */
    LS_PREFETCHED_PAIR = 128, /* bytes */
    LS_LINE_SHARDS = 256,     /* lines take turns among them */
};

/* One thread's accesses to one address, from one instruction, that showed one sign. */
struct ls_use {
    struct ls_tally tally;
    struct ls_cost all;  /* the tally's cost is the part of this that suffers */
    uint32_t thread;     /* a dense number */
    uint32_t moments;    /* those of its samples whose times were kept */
    uint32_t concurrent; /* moments at which another thread was using the line */
    uint32_t contended;  /* those of them at which one of the two was writing it */
    uint16_t offset;     /* in the line */
    uint8_t sign;        /* enum ls_sign */
    bool live;           /* it takes part in the sharing */
    bool votes_true;
    bool votes_false;
};

struct ls_moment {
    uint64_t when;
    uint32_t use; /* an index into its line's */
    int32_t cpu;
};

enum ls_line_state {
    LS_LINE_UNSHARED,
    LS_LINE_SPARSE, /* not yet judged */
    LS_LINE_SHARED,
    LS_LINE_ADJACENT,
    LS_LINE_FOLLOWS, /* it has snoops, and counts if other lines of its group are shared */
};

/* A candidate line. Its uses are by thread and then offset, and its moments by time. */
struct ls_line {
    struct ls_place place;
    struct ls_use *uses;
    struct ls_moment *moments;
    size_t use_count;
    size_t moment_count;
    uint64_t samples;
    uint64_t signs[LS_SIGNS];
    bool is_busy; /* the first pass lost count of its samples */
    enum ls_line_state state;
    uint32_t group;
    /* Once it is judged: */
    struct ls_cost cost;
    struct ls_cost measured; /* of that, the snoops */
    uint64_t store_misses;   /* of that, those with no latency */
};

typedef LS_VECTOR(struct ls_line *) ls_line_list;

/* A thread's place in time on the lines that are being compared. */
struct ls_presence {
    uint64_t last;
    uint64_t gap_bits; /* the sum of the logarithms of its gaps */
    uint32_t count;
    uint32_t previous; /* the index of its last moment, plus 1 */
    bool open;
};

struct ls_sharing {
    struct ls_session *session;
    struct ls_describer *describer;
    unsigned line_bits;
    enum ls_cost_unit unit;
    struct ls_cost total;
    bool by_timer;
    uint64_t snoops;     /* samples, in the whole capture */
    bool reports_snoops; /* some load says whether another cache had its line */

    LS_VECTOR(struct ls_line) lines; /* by place */
    struct ls_line_shard {
        struct ls_use *uses;
        struct ls_moment *moments;
    } shards[LS_LINE_SHARDS]; /* the memory of the lines' */
    struct ls_arena arena;    /* for call chains */
    size_t thread_count;
    struct ls_presence *presences; /* for each worker and thread; zero between uses */
};

#define LS_FOR_EACH_USE(use, line)                                                                 \
    for (struct ls_use * (use) = (line)->uses; (use) != (line)->uses + (line)->use_count; (use)++)

static inline uint64_t ls_line_snoops(const struct ls_line *line)
{
    return line->signs[LS_SIGN_PEER] + line->signs[LS_SIGN_HITM];
}

static inline struct ls_presence *ls_presences_of(const struct ls_sharing *sharing, unsigned worker)
{
    return sharing->presences + worker * sharing->thread_count;
}

/* Whether they are the lower and the upper line of an aligned pair. */
static inline bool ls_are_paired(const struct ls_sharing *sharing, const struct ls_line *lower,
                                 const struct ls_line *upper)
{
    uint64_t size = LS_BIT(sharing->line_bits);
    return size < LS_PREFETCHED_PAIR && lower->place.memory == upper->place.memory &&
           (lower->place.offset ^ upper->place.offset) == size;
}

/* The first pass: the totals, and the places of the candidate lines. */
[[nodiscard]] struct ls_error *ls_sharing_pick(struct ls_sharing *sharing,
                                               const struct ls_pass *rider);
/* The second pass: their uses and moments. `rider` may be nullptr. */
[[nodiscard]] struct ls_error *ls_sharing_gather(struct ls_sharing *sharing,
                                                 const struct ls_pass *rider);
/* Labels the uses. */
[[nodiscard]] struct ls_error *ls_sharing_label(struct ls_sharing *sharing);
/* Gives lines that hold the same data the same group. */
[[nodiscard]] struct ls_error *ls_sharing_group(struct ls_sharing *sharing);
/* Sets the lines' states, and which uses are live and what they cost. */
[[nodiscard]] struct ls_error *ls_sharing_judge(struct ls_sharing *sharing);

typedef struct ls_error *ls_line_fn(void *context, unsigned worker, struct ls_line *line);
/* Visits some lines, or all, in parallel. */
[[nodiscard]] struct ls_error *ls_visit_listed_lines(const struct ls_sharing *sharing,
                                                     const ls_line_list *lines, ls_line_fn *visit,
                                                     void *context);
[[nodiscard]] struct ls_error *ls_visit_lines(const struct ls_sharing *sharing, ls_line_fn *visit,
                                              void *context);

void ls_join_groups(struct ls_sharing *sharing, uint32_t one, uint32_t other);
/* The lines that are in any of `states`, a set of bits, in order of group and then of place. */
[[nodiscard]] struct ls_error *ls_lines_by_group(struct ls_sharing *sharing, uint64_t states,
                                                 ls_line_list *lines);
/* The number of lines from `first` on that are in its group. */
size_t ls_group_length(const ls_line_list *lines, size_t first);

[[nodiscard]] struct ls_error *ls_sort_moments(struct ls_moment *moments, size_t count);
/* Takes the lines as one, and counts their uses' concurrent and contended moments anew. */
[[nodiscard]] struct ls_error *ls_find_overlap(struct ls_sharing *sharing, unsigned worker,
                                               struct ls_line *const *lines, size_t count);
/* Whether sparse lines pass from thread to thread far less often than chance would have it. */
bool ls_used_in_turns(const struct ls_sharing *sharing, struct ls_line *const *lines, size_t count);

/* Lets a shared line's uses vote on the kind of sharing. It is an ls_line_fn over the sharing. */
[[nodiscard]] struct ls_error *ls_vote_on_line(void *sharing, unsigned worker,
                                               struct ls_line *line);
/* From the votes, tells true from false sharing on a group's lines, and marks the truly shared
 * tallies. */
[[nodiscard]] struct ls_error *ls_sharing_kind(struct ls_line *const *lines, size_t count,
                                               enum ls_finding_kind *kind);
/* Goes by one shared line, or by the two of an adjacent pair. */
enum ls_neighbours ls_find_neighbours(struct ls_line *const *lines, size_t count);
