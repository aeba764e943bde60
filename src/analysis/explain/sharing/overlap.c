/*
 * Whether threads used lines at the same time. A thread is present between two of its samples
 * unless they are much further apart than is usual for it. So the scale is each thread's own, and
 * fits a few samples in a minute as well as thousands in a second.
 */
#include "analysis/explain/sharing/stages.h"
#include "base/sort.h"

enum {
    ABSENT_GAP_BITS = 4, /* a gap of 16 times the geometric mean is an absence */
    LEAST_GAP_BITS = 14, /* shorter gaps, as within a burst, count as 2 to this power */
};

static constexpr double LEAST_EXPECTED_TURNS = 16;
static constexpr double TURN_SHORTFALL = 4;

enum mark {
    STAYS = 1 << 0, /* its thread is present until its next moment */
    AMONG_USERS = 1 << 1,
    AMONG_WRITERS = 1 << 2,
};

/* What is needed of a moment's use, copied because the uses lie far apart. */
struct step {
    uint32_t thread;
    bool writes;
    uint8_t marks;
};

struct sequence {
    struct ls_sharing *sharing;
    struct ls_presence *presences;
    struct ls_use *const *uses; /* by the numbers that the moments have */
    const struct ls_moment *moments;
    size_t count;
    struct step *steps;
};

static inline int compare_moments(const void *left, const void *right)
{
    const struct ls_moment *a = left, *b = right;
    if (a->when != b->when)
        return LS_COMPARE(a->when, b->when);
    return a->use != b->use ? LS_COMPARE(a->use, b->use) : LS_COMPARE(a->cpu, b->cpu);
}

struct ls_error *ls_sort_moments(struct ls_moment *moments, size_t count)
{
    LS_NEED(ls_sort(moments, count, sizeof(*moments), compare_moments));
    return nullptr;
}

static struct ls_use *use_at(const struct sequence *sequence, size_t index)
{
    return sequence->uses[sequence->moments[index].use];
}

static struct ls_presence *presence_at(const struct sequence *sequence, size_t index)
{
    return &sequence->presences[sequence->steps[index].thread];
}

static unsigned bits_of(uint64_t gap)
{
    return 64 - __builtin_clzll(gap | LS_BIT(LEAST_GAP_BITS - 1));
}

static void mark_stays(const struct sequence *sequence, bool writes_only)
{
    for (size_t i = 0; i < sequence->count; i++) {
        sequence->steps[i].marks &= ~STAYS;
        if (writes_only && !sequence->steps[i].writes)
            continue;
        struct ls_presence *presence = presence_at(sequence, i);
        if (presence->count++)
            presence->gap_bits += bits_of(sequence->moments[i].when - presence->last);
        presence->last = sequence->moments[i].when;
    }
    for (size_t i = 0; i < sequence->count; i++) {
        if (writes_only && !sequence->steps[i].writes)
            continue;
        struct ls_presence *presence = presence_at(sequence, i);
        if (presence->previous) {
            size_t before = presence->previous - 1;
            uint64_t gap = sequence->moments[i].when - sequence->moments[before].when;
            if ((uint64_t)(bits_of(gap) - ABSENT_GAP_BITS) * (presence->count - 1) <=
                presence->gap_bits)
                sequence->steps[before].marks |= STAYS;
        }
        presence->previous = (uint32_t)i + 1;
    }
}

/* Marks the moments at which another thread is present: as a writer, or as any user. */
static void mark_company(const struct sequence *sequence, enum mark mark)
{
    bool writes_only = mark == AMONG_WRITERS;
    mark_stays(sequence, writes_only);
    size_t present = 0;
    for (size_t i = 0; i < sequence->count; i++) {
        struct ls_presence *presence = presence_at(sequence, i);
        if (present > presence->open)
            sequence->steps[i].marks |= (uint8_t)mark;
        if (writes_only && !sequence->steps[i].writes)
            continue;
        present -= presence->open;
        presence->open = sequence->steps[i].marks & STAYS;
        present += presence->open;
    }
    for (size_t i = 0; i < sequence->count; i++)
        *presence_at(sequence, i) = (struct ls_presence){};
}

static bool is_on_one_cpu(const struct sequence *sequence)
{
    for (size_t i = 0; i < sequence->count; i++)
        if (sequence->moments[i].cpu < 0 || sequence->moments[i].cpu != sequence->moments[0].cpu)
            return false;
    return true;
}

static struct ls_error *count_overlap(struct sequence sequence)
{
    /* Time slices of one CPU interleave too, and only a timer cannot see that they cost nothing. */
    if (sequence.sharing->by_timer && is_on_one_cpu(&sequence))
        return nullptr;
    ls_auto_free struct step *steps = sequence.steps = calloc(sequence.count + 1, sizeof(*steps));
    LS_NEED(steps);
    bool timed = sequence.sharing->session->capture->timed;
    for (size_t i = 0; i < sequence.count; i++) {
        const struct ls_use *use = use_at(&sequence, i);
        steps[i] = (struct step){use->thread, use->tally.writes != 0,
                                 timed ? 0 : AMONG_USERS | AMONG_WRITERS};
    }
    if (timed) {
        mark_company(&sequence, AMONG_USERS);
        mark_company(&sequence, AMONG_WRITERS);
    }
    for (size_t i = 0; i < sequence.count; i++) {
        struct ls_use *use = use_at(&sequence, i);
        unsigned marks = steps[i].marks;
        use->concurrent += (marks & (AMONG_USERS | AMONG_WRITERS)) != 0;
        use->contended += marks & AMONG_WRITERS || (marks & AMONG_USERS && steps[i].writes);
    }
    return nullptr;
}

struct ls_error *ls_find_overlap(struct ls_sharing *sharing, unsigned worker,
                                 struct ls_line *const *lines, size_t count)
{
    LS_AUTO(ls_vector_free) LS_VECTOR(struct ls_use *) uses = {};
    LS_AUTO(ls_vector_free) LS_VECTOR(struct ls_moment) all = {};
    for (size_t i = 0; i < count; i++) {
        const struct ls_line *line = lines[i];
        LS_NEED(LS_RESERVE(&all, line->moment_count) && LS_RESERVE(&uses, line->use_count));
        for (size_t j = 0; j < line->moment_count; j++) {
            all.items[all.count] = line->moments[j];
            all.items[all.count++].use += (uint32_t)uses.count;
        }
        LS_FOR_EACH_USE(use, line)
        {
            use->concurrent = use->contended = 0;
            uses.items[uses.count++] = use;
        }
    }
    LS_NEED(LS_MAX(uses.count, all.count) <= UINT32_MAX);
    if (count > 1)
        LS_TRY(ls_sort_moments(all.items, all.count));
    return count_overlap((struct sequence){sharing, ls_presences_of(sharing, worker), uses.items,
                                           all.items, all.count});
}

/* A turn is a thread's coming back to a line that another has used since. */
bool ls_used_in_turns(const struct ls_sharing *sharing, struct ls_line *const *lines, size_t count)
{
    double seen = 0, expected = 0;
    for (size_t index = 0; index < count; index++) {
        const struct ls_line *line = lines[index];
        for (size_t i = 1; i < line->moment_count; i++) {
            uint32_t thread = line->uses[line->moments[i].use].thread;
            size_t others = 0;
            for (size_t j = 0; j < i; j++)
                others += line->uses[line->moments[j].use].thread != thread;
            bool is_new = others == i;
            seen += !is_new && line->uses[line->moments[i - 1].use].thread != thread;
            expected += 2.0 * (double)others / (double)line->moment_count - is_new;
        }
    }
    return sharing->session->capture->timed && expected >= LEAST_EXPECTED_TURNS &&
           seen * TURN_SHORTFALL < expected;
}
