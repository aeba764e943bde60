/*
 * The first pass: picks the lines that are worth a closer look. Where the hardware reports snoops,
 * only the accesses with a sign of trouble are located. Otherwise all are.
 */
#include "analysis/explain/sharing/stages.h"
#include "base/align.h"
#include "base/hash_batch.h"
#include "base/join.h"
#include "base/sort.h"

#include <stdatomic.h>

#define NOTED_COLUMNS                                                                              \
    (LS_TASK_COLUMNS | LS_COLUMN(ADDR) | LS_COLUMN(DATA_SRC) | LS_COLUMN(CPU) | LS_COLUMN(TRAITS))

enum {
    MOST_LINES = 1 << 16,
    WORD_BITS = 8,
    MOST_COUNTED = UINT8_MAX,
    PROMISES = 2 * MOST_COUNTED + 1,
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
    uint8_t several : 1;
    uint8_t written : 1;
};

/* A data_src word's sign at each of the latencies where that may change. */
struct known_word {
    uint64_t word;
    enum ls_sign signs[4];
};

/* A line that is chosen, or busy, or both. */
struct notable {
    struct ls_place place;
    bool is_chosen;
    bool is_busy;
};

typedef LS_VECTOR(struct notable) notable_list;

struct picker {
    alignas(LS_APART) struct ls_hash lines;
    struct ls_cost totals[2]; /* of hardware samples, and of timer samples */
    uint64_t snoops;
    size_t promises[PROMISES]; /* how many of its lines have each */
    notable_list notables;
    struct known_word
        words[1 << WORD_BITS]; /* a zeroed one is for the word 0, which is no access */
};

struct picking {
    struct ls_sharing *sharing;
    const struct ls_pass *rider;
    struct picker *pickers;
    /* Once it is set, nothing that was kept of the accesses with no sign is used. */
    atomic_bool reports_snoops;
    unsigned least_promise;
};

static uint8_t add_counts(unsigned a, unsigned b)
{
    return (uint8_t)LS_MIN(a + b, (unsigned)MOST_COUNTED);
}

static inline void add_seen(struct seen_line *line, const struct seen_line *part)
{
    line->several |= part->several | ((line->actor != 0) & (line->actor != part->actor));
    line->written |= part->written;
    line->actor = part->actor;
    line->samples = add_counts(line->samples, part->samples);
    line->snoops = add_counts(line->snoops, part->snoops);
    line->slow = add_counts(line->slow, part->slow);
}

static void absorb_seen(const void *, void *heir, void *entry)
{
    struct seen_line *part = entry;
    add_seen(heir, part);
    *part = (struct seen_line){.place = part->place};
}

static struct ls_error *add_all_seen(struct ls_hash *lines, const struct seen_line *parts,
                                     size_t count)
{
    for (size_t from = 0; from < count; from += LS_PUT_AT_ONCE) {
        size_t length = LS_MIN(count - from, (size_t)LS_PUT_AT_ONCE);
        uint32_t indices[LS_PUT_AT_ONCE];
        LS_NEED(ls_hash_put_all(lines, parts + from, sizeof(parts->place), sizeof(*parts), length,
                                indices));
        for (size_t i = 0; i < length; i++)
            add_seen((struct seen_line *)lines->entries + indices[i], &parts[from + i]);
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
    struct ls_cost cycles = {};
    bool has_timers = source->has_timers;
    for (size_t row = 0, end = batch->count; row < end; row++) {
        bool is_timer = has_timers && ls_event_weighs_time(source, batch->event[row]);
        bool is_access = ls_is_access(batch, row);
        uint64_t weight = ls_access_weight(batch, row);
        if (is_timer)
            ls_cost_add(&picker->totals[1], (struct ls_cost){1, weight});
        else
            ls_cost_add(&cycles, (struct ls_cost){is_access, weight * is_access});
        enum ls_sign sign = recall_sign(picker, batch->data_src[row], is_timer ? 0 : weight);
        rows[count] = (uint16_t)row;
        signs[count] = (uint8_t)sign;
        count += is_access & (sign >= least);
    }
    ls_cost_add(&picker->totals[0], cycles);
    batch->columns &= NOTED_COLUMNS; /* so that no others are moved */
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

static struct ls_error *count_promises(void *context, unsigned, size_t task)
{
    const struct picking *picking = context;
    struct picker *picker = &picking->pickers[task];
    for (size_t i = 0; i < picker->lines.count; i++)
        picker->promises[promise_of(picking->sharing, ls_hash_at(&picker->lines, i))]++;
    return nullptr;
}

static unsigned least_promise(const struct picking *picking)
{
    size_t counts[PROMISES] = {};
    for (unsigned worker = 0; worker < picking->sharing->session->threads; worker++)
        for (size_t i = 0; i < PROMISES; i++)
            counts[i] += picking->pickers[worker].promises[i];
    unsigned least = PROMISES;
    for (size_t kept = 0; least > 1 && (!kept || kept + counts[least - 1] <= MOST_LINES);)
        kept += counts[--least];
    return least;
}

static struct ls_error *list_notables(void *context, unsigned, size_t task)
{
    const struct picking *picking = context;
    struct picker *picker = &picking->pickers[task];
    uint64_t size = LS_BIT(picking->sharing->line_bits);
    for (size_t i = 0; i < picker->lines.count; i++) {
        const struct seen_line *line = ls_hash_at(&picker->lines, i);
        struct notable notable = {line->place,
                                  promise_of(picking->sharing, line) >= picking->least_promise,
                                  line->samples == MOST_COUNTED};
        if (notable.is_chosen || notable.is_busy)
            LS_NEED(LS_PUSH(&picker->notables, notable));
        if (notable.is_chosen && size < LS_PREFETCHED_PAIR &&
            line->snoops + line->slow >= LEAST_FOR_ADJACENT)
            LS_NEED(
                LS_PUSH(&picker->notables,
                        (struct notable){{line->place.memory, line->place.offset ^ size}, true}));
    }
    return nullptr;
}

static inline int compare_notables(const void *left, const void *right)
{
    const struct notable *a = left, *b = right;
    return ls_compare_places(a->place, b->place);
}

static struct ls_error *choose(struct picking *picking)
{
    unsigned threads = picking->sharing->session->threads;
    LS_TRY(ls_join_tables(
        &(struct ls_join){threads, &picking->pickers->lines, sizeof(struct picker), absorb_seen}));
    LS_TRY(ls_parallel_for(threads, threads, count_promises, picking));
    picking->least_promise = least_promise(picking);
    LS_TRY(ls_parallel_for(threads, threads, list_notables, picking));

    notable_list *all = &picking->pickers->notables;
    for (unsigned i = 1; i < threads; i++)
        LS_NEED(LS_APPEND(all, &picking->pickers[i].notables));
    LS_NEED(ls_sort(all->items, all->count, sizeof(*all->items), compare_notables));
    for (size_t at = 0; at < all->count;) {
        struct notable sum = all->items[at];
        for (; at < all->count && !compare_notables(&sum, &all->items[at]); at++) {
            sum.is_chosen |= all->items[at].is_chosen;
            sum.is_busy |= all->items[at].is_busy;
        }
        LS_NEED(!sum.is_chosen ||
                LS_PUSH(&picking->sharing->lines,
                        (struct ls_line){.place = sum.place, .is_busy = sum.is_busy}));
    }
    return nullptr;
}

/* Cycles and time do not add up, so timer samples count only where there are no others. */
static struct ls_error *conclude(struct picking *picking)
{
    struct ls_sharing *sharing = picking->sharing;
    struct ls_cost totals[2] = {};
    for (unsigned i = 0; i < sharing->session->threads; i++) {
        const struct picker *picker = &picking->pickers[i];
        ls_cost_add(&totals[0], picker->totals[0]);
        ls_cost_add(&totals[1], picker->totals[1]);
        sharing->snoops += picker->snoops;
    }
    sharing->by_timer = !totals[0].samples;
    sharing->total = totals[sharing->by_timer];
    sharing->unit = sharing->by_timer ? LS_COST_NANOSECONDS : LS_COST_CYCLES;
    if (!sharing->total.weight)
        sharing->unit = LS_COST_SAMPLES;
    sharing->reports_snoops = picking->reports_snoops;
    return choose(picking);
}

struct ls_error *ls_sharing_pick(struct ls_sharing *sharing, const struct ls_pass *rider)
{
    unsigned threads = sharing->session->threads;
    ls_auto_free struct picker *pickers = ls_calloc_apart(threads, sizeof(*pickers));
    LS_NEED(pickers);
    for (unsigned i = 0; i < threads; i++)
        pickers[i] =
            (struct picker){.lines = ls_hash_of(sizeof(struct ls_place), sizeof(struct seen_line))};

    struct picking picking = {.sharing = sharing, .rider = rider, .pickers = pickers};
    struct ls_pass pass = {
        .stage = "Finding shared lines",
        /* NOLINTNEXTLINE(misc-redundant-expression): the sets of columns overlap. */
        .columns = rider->columns | LS_SIGN_COLUMNS | NOTED_COLUMNS,
        .visit = visit,
        .context = &picking,
        .skips_auxiliary = true,
    };
    struct ls_error *error = ls_session_scan(sharing->session, &pass);
    if (!error)
        error = conclude(&picking);
    for (unsigned i = 0; i < threads; i++) {
        ls_hash_free(&pickers[i].lines);
        ls_vector_free(&pickers[i].notables);
    }
    return error;
}
