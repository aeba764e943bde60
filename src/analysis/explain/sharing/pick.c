/*
 * The first pass: picks the lines that are worth a closer look. Where the hardware reports snoops,
 * only the accesses with a sign of trouble are located. Otherwise all are.
 */
#include "analysis/explain/sharing/stages.h"

#include <stdatomic.h>

enum {
    MOST_LINES = 1 << 16,
    WORD_BITS = 8,
    PREFETCHED = 128, /* lines at a time */
    MOST_COUNTED = UINT8_MAX,
    LEAST_SLOW = 4,         /* slow samples that make a line a candidate by themselves */
    TRIVIAL_BITS = 17,      /* and the share of all samples that they must be, as a shift */
    LEAST_FOR_ADJACENT = 4, /* signs that make the other line of the pair one too */
};

struct seen_line {
    struct ls_place place;
    int32_t actor; /* 0 until there is one */
    uint8_t samples;
    uint8_t snoops;
    uint8_t slow;
    bool several : 1;
    bool written : 1;
};

/* A data_src word's sign at each of the latencies where that may change. */
struct known_word {
    uint64_t word;
    enum ls_sign signs[4];
};

struct picker {
    alignas(128) struct ls_hash lines;
    struct ls_cost totals[2]; /* of hardware samples, and of timer samples */
    uint64_t snoops;
    struct known_word
        words[1 << WORD_BITS]; /* a zeroed one is for the word 0, which is no access */
};

struct picking {
    struct ls_sharing *sharing;
    const struct ls_pass *rider;
    struct picker *pickers;
    /* Once it is set, nothing that was kept of the accesses with no sign is used. */
    atomic_bool reports_snoops;
};

static uint8_t add_counts(unsigned a, unsigned b)
{
    return (uint8_t)LS_MIN(a + b, (unsigned)MOST_COUNTED);
}

static struct ls_error *add_seen(struct ls_hash *lines, const struct seen_line *part)
{
    struct seen_line *line = ls_hash_put_hashed(lines, part, ls_hash_place(part->place));
    LS_NEED(line);
    line->several |= part->several || (line->actor && line->actor != part->actor);
    line->written |= part->written;
    line->actor = part->actor;
    line->samples = add_counts(line->samples, part->samples);
    line->snoops = add_counts(line->snoops, part->snoops);
    line->slow = add_counts(line->slow, part->slow);
    return nullptr;
}

/* In stages, so that the cache misses overlap. */
static struct ls_error *add_all_seen(struct ls_hash *lines, const struct seen_line *parts,
                                     size_t count)
{
    for (size_t from = 0; from < count; from += PREFETCHED) {
        size_t to = LS_MIN(from + PREFETCHED, count);
        for (size_t i = from; i < to; i++)
            ls_hash_prefetch(lines, ls_hash_place(parts[i].place));
        for (size_t i = from; i < to; i++)
            ls_hash_prefetch_entry(lines, ls_hash_place(parts[i].place));
        for (size_t i = from; i < to; i++)
            LS_TRY(add_seen(lines, &parts[i]));
    }
    return nullptr;
}

static struct ls_error *note_rows(const struct picking *picking, struct picker *picker,
                                  struct ls_batch *batch, const uint8_t *signs)
{
    struct seen_line seen[LS_BATCH_ROWS];
    ls_batch_locate(batch, LS_PLACE_COLUMNS);
    for (size_t row = 0; row < batch->count; row++) {
        seen[row] = (struct seen_line){
            .place = ls_batch_line(batch, row, picking->sharing->line_bits),
            .actor = ls_actor_of(batch, row),
            .samples = 1,
            .snoops = signs[row] >= LS_SIGN_PEER,
            .slow = signs[row] == LS_SIGN_SLOW || signs[row] == LS_SIGN_REMOTE,
            .written = ls_is_write(batch->data_src[row]) || batch->traits[row] & LS_ACCESS_ATOMIC,
        };
        picker->snoops += seen[row].snoops;
    }
    return add_all_seen(&picker->lines, seen, batch->count);
}

/* As ls_sign_of, without its unpredictable branches. */
static inline enum ls_sign recall_sign(struct picker *picker, uint64_t word, uint64_t latency)
{
    struct known_word *known = &picker->words[ls_hash_mix(0, word) >> (64 - WORD_BITS)];
    if (LS_UNLIKELY(known->word != word))
        *known = (struct known_word){word,
                                     {ls_sign_of(word, 0), ls_sign_of(word, 1),
                                      ls_sign_of(word, LS_SLOW_LOAD),
                                      ls_sign_of(word, LS_SLOW_UNSNOOPED)}};
    return known->signs[(latency > 0) + (latency >= LS_SLOW_LOAD) + (latency >= LS_SLOW_UNSNOOPED)];
}

static struct ls_error *visit(void *context, unsigned worker, struct ls_batch *batch)
{
    struct picking *picking = context;
    struct picker *picker = &picking->pickers[worker];
    LS_TRY(picking->rider->visit(picking->rider->context, worker, batch));

    bool reports_snoops = picking->reports_snoops;
    for (size_t row = 0; !reports_snoops && row < batch->count; row++)
        if (ls_reports_snoop(batch->data_src[row]))
            picking->reports_snoops = reports_snoops = true;

    const struct ls_source *source = picking->sharing->session->source;
    enum ls_sign least = reports_snoops ? LS_SIGN_REMOTE : LS_SIGN_QUIET;
    uint16_t rows[LS_BATCH_ROWS];
    uint8_t signs[LS_BATCH_ROWS] = {};
    size_t count = 0;
    for (size_t row = 0; row < batch->count; row++) {
        bool is_timer = ls_event_weighs_time(source, batch->event[row]);
        bool is_access = ls_is_access(batch, row);
        uint64_t weight = ls_access_weight(batch, row);
        if (is_access || is_timer)
            ls_cost_add(&picker->totals[is_timer], (struct ls_cost){1, weight});
        enum ls_sign sign = recall_sign(picker, batch->data_src[row], is_timer ? 0 : weight);
        rows[count] = (uint16_t)row;
        signs[count] = (uint8_t)sign;
        count += is_access & (sign >= least);
    }
    ls_batch_keep(batch, rows, count);
    return note_rows(picking, picker, batch, signs);
}

/* 0 for a line that is no candidate. Snoops rank above all else. */
static unsigned promise_of(const struct ls_sharing *sharing, const struct seen_line *line)
{
    if (line->snoops)
        return MOST_COUNTED + line->snoops;
    if (!sharing->reports_snoops && line->several && line->written)
        return line->samples;
    uint64_t least = LS_MAX(sharing->total.samples >> TRIVIAL_BITS, (uint64_t)LEAST_SLOW);
    return line->slow >= LS_MIN(least, (uint64_t)MOST_COUNTED) ? line->slow : 0;
}

static unsigned least_promise(const struct ls_sharing *sharing, const struct ls_hash *seen)
{
    size_t counts[2 * MOST_COUNTED + 1] = {};
    for (size_t i = 0; i < seen->count; i++)
        counts[promise_of(sharing, ls_hash_at(seen, i))]++;
    unsigned least = LS_COUNT(counts);
    for (size_t kept = 0; least > 1 && (!kept || kept + counts[least - 1] <= MOST_LINES);)
        kept += counts[--least];
    return least;
}

static int compare_places(const void *left, const void *right)
{
    const struct ls_place *a = left, *b = right;
    return a->memory != b->memory ? LS_COMPARE(a->memory, b->memory)
                                  : LS_COMPARE(a->offset, b->offset);
}

static struct ls_error *choose(struct ls_sharing *sharing, const struct ls_hash *seen)
{
    LS_AUTO(ls_vector_free) LS_VECTOR(struct ls_place) places = {};
    unsigned least = least_promise(sharing, seen);
    uint64_t size = LS_BIT(sharing->line_bits);
    for (size_t i = 0; i < seen->count; i++) {
        const struct seen_line *line = ls_hash_at(seen, i);
        if (promise_of(sharing, line) < least)
            continue;
        LS_NEED(LS_PUSH(&places, line->place));
        if (size < LS_PREFETCHED_PAIR && line->snoops + line->slow >= LEAST_FOR_ADJACENT)
            LS_NEED(
                LS_PUSH(&places, (struct ls_place){line->place.memory, line->place.offset ^ size}));
    }
    LS_SORT(&places, compare_places);
    LS_FOR_EACH(place, &places)
        if (place == places.items || compare_places(place - 1, place))
            LS_NEED(LS_PUSH(&sharing->lines, (struct ls_line){.place = *place}));
    LS_FOR_EACH(line, &sharing->lines) {
        const struct seen_line *known =
            ls_hash_find_hashed(seen, &line->place, ls_hash_place(line->place));
        line->is_busy = known && known->samples == MOST_COUNTED;
    }
    return nullptr;
}

/* Cycles and time do not add up, so timer samples count only where there are no others. */
static struct ls_error *conclude(struct picking *picking)
{
    struct ls_sharing *sharing = picking->sharing;
    struct picker *first = picking->pickers;
    for (const struct picker *other = first + 1; other < first + sharing->session->threads;
         other++) {
        LS_TRY(add_all_seen(&first->lines, (const void *)other->lines.entries, other->lines.count));
        ls_cost_add(&first->totals[0], other->totals[0]);
        ls_cost_add(&first->totals[1], other->totals[1]);
        first->snoops += other->snoops;
    }
    bool by_timer = !first->totals[0].samples;
    sharing->total = first->totals[by_timer];
    sharing->unit = by_timer ? LS_COST_NANOSECONDS : LS_COST_CYCLES;
    if (!sharing->total.weight)
        sharing->unit = LS_COST_SAMPLES;
    sharing->snoops = first->snoops;
    sharing->reports_snoops = picking->reports_snoops;
    sharing->by_timer = by_timer;
    return choose(sharing, &first->lines);
}

struct ls_error *ls_sharing_pick(struct ls_sharing *sharing, const struct ls_pass *rider)
{
    unsigned threads = sharing->session->threads;
    ls_auto_free struct picker *pickers =
        aligned_alloc(alignof(struct picker), threads * sizeof(*pickers));
    LS_NEED(pickers);
    for (unsigned i = 0; i < threads; i++)
        pickers[i] =
            (struct picker){.lines = ls_hash_of(sizeof(struct ls_place), sizeof(struct seen_line))};

    struct picking picking = {.sharing = sharing, .rider = rider, .pickers = pickers};
    struct ls_pass pass = {
        .stage = "Finding shared lines",
        .columns = rider->columns | LS_SIGN_COLUMNS | LS_COLUMN(CPU) | LS_COLUMN(TRAITS) |
                   ls_columns_to_decode(LS_PLACE_COLUMNS),
        .visit = visit,
        .context = &picking,
        .skips_auxiliary = true,
    };
    struct ls_error *error = ls_session_scan(sharing->session, &pass);
    if (!error)
        error = conclude(&picking);
    for (unsigned i = 0; i < threads; i++)
        ls_hash_free(&pickers[i].lines);
    return error;
}
