/*
 * The second pass: tallies the accesses to candidate lines, and keeps some of their times. Which
 * are kept depends only on the time itself and on its tally's final count.
 */
#include "analysis/explain/sharing/stages.h"
#include "base/pool.h"
#include "base/sort.h"

#include <sys/mman.h>

enum {
    FILTER_BITS = 20,
    MOMENT_BITS = 8, /* a tally keeps up to about 2 to this power of its times */
    MOST_CALLERS = 8,
    AHEAD = 12, /* items by which a prefetch leads */
    /* Past both of these, one quiet load in 2 to the power of the third stands for the others. */
    CROWDED_LINES = 1024,
    CROWDED_SAMPLES = 1000000,
    THINNING_BITS = 5,
};

struct key {
    uint64_t ip;
    uint64_t chain;
    uint32_t line;
    int32_t actor;
    uint32_t code_map;
    uint16_t width;
    uint8_t offset;
    enum ls_sign sign : 3;
    bool reads : 1;
    bool writes : 1;
    bool atomic : 1;
    unsigned unused : 2;
};

_Static_assert(sizeof(struct key) == 32, "a key has no padding");

struct entry {
    struct key key;
    struct ls_cost cost;
    /* These are from the latest sample. */
    uint64_t when;
    uint64_t addr;
    const struct ls_callers *callers;
    uint32_t data_map;
    uint32_t comm;
    int32_t pid;
    int32_t tid;
};

struct access {
    struct entry entry;
    uint64_t hash;
    int32_t cpu;
};

struct known_chain {
    uint64_t digest;
    const struct ls_callers *callers;
};

struct gatherer {
    _Alignas(128) struct ls_hash entries;
    LS_VECTOR(struct ls_moment) moments; /* their uses are indices of entries */
    LS_VECTOR(struct access) pending;    /* of one batch, so that their cache misses overlap */
    struct ls_hash chains;
    ls_frames frames;
    struct ls_arena arena;
};

struct gathering {
    struct ls_sharing *sharing;
    struct ls_hash places; /* in the order of the lines */
    uint64_t *filter;      /* a bit for each one's hash */
    struct gatherer *gatherers;
};

static void free_gathering(struct gathering *gathering)
{
    for (unsigned i = 0; gathering->gatherers && i < gathering->sharing->session->threads; i++) {
        struct gatherer *own = &gathering->gatherers[i];
        ls_hash_free(&own->entries);
        ls_vector_free(&own->moments);
        ls_vector_free(&own->pending);
        ls_hash_free(&own->chains);
        ls_vector_free(&own->frames);
        ls_arena_adopt(&gathering->sharing->arena, &own->arena);
    }
    free(gathering->gatherers);
    free(gathering->filter);
    ls_hash_free(&gathering->places);
}

static bool is_kept(uint64_t when, uint64_t samples)
{
    uint64_t halvings = samples >> MOMENT_BITS;
    return !halvings || !(ls_hash_mix(ls_hash_mix(0, when), 0) >> __builtin_clzll(halvings));
}

/* Without frame pointers, a chain soon runs into words that are not. */
static bool is_code(const struct ls_timeline *timeline, const struct ls_frame *frame)
{
    const struct ls_mapping *mapping = &timeline->mappings.items[frame->mapping];
    return frame->mapping && (mapping->kernel || mapping->protection & PROT_EXEC);
}

static struct ls_error *find_callers(const struct ls_timeline *timeline, struct gatherer *own,
                                     const struct ls_batch *batch, size_t row,
                                     const struct ls_callers **found)
{
    LS_NEED(ls_frames_read(batch, row, MOST_CALLERS + 1, false, &own->frames));
    size_t count = 0;
    while (count + 1 < own->frames.count && is_code(timeline, &own->frames.items[count + 1]))
        count++;
    if (!count)
        return NULL;
    const struct ls_frame *frames = own->frames.items + 1;
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++)
        digest = ls_hash_mix(ls_hash_mix(digest, frames[i].address), frames[i].mapping);

    struct known_chain *known = ls_hash_put(&own->chains, &digest);
    LS_NEED(known);
    if (!known->callers) {
        struct ls_callers *callers =
            ls_arena_array(&own->arena, 1, sizeof(*callers) + count * sizeof(*frames));
        LS_NEED(callers);
        callers->digest = digest;
        callers->count = count;
        memcpy(callers->frames, frames, count * sizeof(*frames));
        known->callers = callers;
    }
    *found = known->callers;
    return NULL;
}

static bool is_later(const struct entry *a, const struct entry *b)
{
    return a->when != b->when ? a->when > b->when : a->addr > b->addr;
}

static struct ls_error *add_entry(struct ls_hash *entries, const struct entry *part,
                                  uint32_t *index)
{
    struct entry *entry = ls_hash_put(entries, part);
    LS_NEED(entry);
    struct ls_cost cost = entry->cost;
    if (is_later(part, entry))
        *entry = *part;
    ls_cost_add(&cost, part->cost);
    entry->cost = cost;
    *index = (uint32_t)ls_hash_index(entries, entry);
    return NULL;
}

/* The number of accesses that one stands for, which is 0 if it is passed over. */
static uint64_t multiple_of(const struct ls_sharing *sharing, const struct ls_batch *batch,
                            size_t row)
{
    uint64_t word = batch->data_src[row];
    if (sharing->lines.count <= CROWDED_LINES || sharing->total.samples <= CROWDED_SAMPLES ||
        ls_is_write(word) || batch->traits[row] & LS_ACCESS_ATOMIC ||
        ls_sign_of(word, ls_access_weight(batch, row)) != LS_SIGN_QUIET)
        return 1;
    uint64_t hash = ls_hash_mix(ls_hash_mix(batch->ip[row], batch->when[row]), batch->addr[row]);
    return hash >> (64 - THINNING_BITS) ? 0 : LS_BIT(THINNING_BITS);
}

static struct ls_error *read_access(const struct ls_sharing *sharing, struct gatherer *own,
                                    const struct ls_batch *batch, size_t row, uint32_t line, uint64_t multiple)
{
    const struct ls_callers *callers = NULL;
    if (batch->columns & LS_COLUMN(CALLCHAIN))
        LS_TRY(find_callers(sharing->session->timeline, own, batch, row, &callers));

    const struct ls_task *task = ls_batch_task(batch, row);
    uint64_t word = batch->data_src[row], weight = ls_access_weight(batch, row);
    bool updates = batch->traits[row] & LS_ACCESS_ATOMIC;
    bool exclusive = batch->traits[row] & LS_ACCESS_EXCLUSIVE;
    struct entry entry = {
        .key.ip = batch->ip[row],
        .key.chain = callers ? callers->digest : 0,
        .key.line = line,
        .key.actor = ls_actor_of(batch, row),
        .key.code_map = ls_locate_code(batch->locator, task, batch->mode[row], batch->ip[row]),
        .key.width = batch->width[row],
        .key.offset = (uint8_t)ls_bits(batch->addr[row], 0, sharing->line_bits),
        .key.sign = ls_sign_of(word, sharing->by_timer ? 0 : weight),
        .key.reads = updates || word & LS_SRC(OP, LS_OP_LOAD),
        .key.writes = updates || ls_is_write(word),
        .key.atomic = updates || exclusive || word & LS_SRC(LOCK, LS_LOCK_LOCKED),
        .cost = {multiple, multiple * weight},
        .when = batch->when[row],
        .addr = batch->addr[row],
        .callers = callers,
        .data_map = batch->data_map[row],
        .comm = task->comm,
        .pid = task->pid,
        .tid = batch->tid[row],
    };
    uint64_t hash = ls_hash_key(&own->entries, &entry);
    ls_hash_prefetch(&own->entries, hash);
    LS_NEED(LS_PUSH(&own->pending, (struct access){entry, hash, batch->cpu[row]}));
    return NULL;
}

static struct ls_error *add_pending(struct gatherer *own)
{
    LS_FOR_EACH(access, &own->pending)
        ls_hash_prefetch_entry(&own->entries, access->hash);
    LS_FOR_EACH(access, &own->pending) {
        struct ls_moment moment = {.when = access->entry.when, .cpu = access->cpu};
        LS_TRY(add_entry(&own->entries, &access->entry, &moment.use));
        const struct entry *sum = ls_hash_at(&own->entries, moment.use);
        if (is_kept(moment.when, sum->cost.samples))
            LS_NEED(LS_PUSH(&own->moments, moment));
    }
    own->pending.count = 0;
    return NULL;
}

static struct ls_error *visit(void *context, unsigned worker, struct ls_batch *batch)
{
    const struct gathering *gathering = context;
    const struct ls_sharing *sharing = gathering->sharing;
    for (size_t row = 0; row < batch->count; row++) {
        struct ls_place place = ls_line_of(batch, row, sharing->line_bits);
        uint64_t hash = ls_hash_line(place), bit = hash >> (64 - FILTER_BITS);
        if (LS_LIKELY(!(gathering->filter[bit / 64] & LS_BIT(bit % 64))))
            continue;
        uint64_t multiple = multiple_of(sharing, batch, row);
        const void *found = multiple ? ls_hash_find_hashed(&gathering->places, &place, hash) : NULL;
        if (found && ls_is_access(batch, row) &&
            ls_event_weighs_time(sharing->session->source, batch->event[row]) == sharing->by_timer)
            LS_TRY(read_access(sharing, &gathering->gatherers[worker], batch, row,
                               (uint32_t)ls_hash_index(&gathering->places, found), multiple));
    }
    return add_pending(&gathering->gatherers[worker]);
}

static struct ls_error *merge(struct gatherer *into, struct gatherer *from)
{
    ls_auto_free uint32_t *indices = calloc(from->entries.count + 1, sizeof(*indices));
    LS_NEED(indices);
    for (size_t i = 0; i < from->entries.count; i++) {
        const void *ahead = ls_hash_at(&from->entries, LS_MIN(i + AHEAD, from->entries.count - 1));
        ls_hash_prefetch(&into->entries, ls_hash_key(&into->entries, ahead));
        LS_TRY(add_entry(&into->entries, ls_hash_at(&from->entries, i), &indices[i]));
    }
    LS_FOR_EACH(moment, &from->moments)
        moment->use = indices[moment->use];
    LS_NEED(LS_APPEND(&into->moments, &from->moments));
    ls_hash_free(&from->entries);
    ls_vector_free(&from->moments);
    return NULL;
}

static int compare_entries(const void *left, const void *right)
{
    const struct key *a = *(const struct key *const *)left, *b = *(const struct key *const *)right;
    if (a->actor != b->actor)
        return LS_COMPARE(a->actor, b->actor);
    return a->offset != b->offset ? LS_COMPARE(a->offset, b->offset) : memcmp(a, b, sizeof(*a));
}

static struct ls_use use_of(const struct entry *entry, size_t thread)
{
    const struct key *key = &entry->key;
    return (struct ls_use){
        .tally.touch = {key->ip, entry->addr, key->code_map, entry->data_map, key->width,
                        !key->reads},
        .tally.callers = entry->callers,
        .tally.pid = entry->pid,
        .tally.tid = entry->tid,
        .tally.comm = entry->comm,
        .tally.atomic = key->atomic,
        .tally.reads = key->reads ? entry->cost.samples : 0,
        .tally.writes = key->writes ? entry->cost.samples : 0,
        .all = entry->cost,
        .thread = (uint32_t)thread,
        .offset = key->offset,
        .sign = (uint8_t)key->sign,
    };
}

/* Lists the entries by line, and gives each line its room among the uses. */
static void order_entries(struct ls_sharing *sharing, const struct ls_hash *entries,
                          const struct entry **ordered)
{
    for (size_t i = 0; i < entries->count; i++)
        sharing->lines.items[((const struct key *)ls_hash_at(entries, i))->line].use_count++;
    struct ls_use *next = sharing->uses;
    LS_FOR_EACH(line, &sharing->lines) {
        line->uses = next;
        next += line->use_count;
        line->use_count = 0;
    }
    for (size_t i = 0; i < entries->count; i++) {
        const struct entry *entry = ls_hash_at(entries, i);
        struct ls_line *line = &sharing->lines.items[entry->key.line];
        ordered[line->uses - sharing->uses + line->use_count++] = entry;
    }
    LS_FOR_EACH(line, &sharing->lines)
        qsort(ordered + (line->uses - sharing->uses), line->use_count, sizeof(void *),
              compare_entries);
}

/* `positions` gets the index of each entry's use. */
static struct ls_error *make_uses(struct ls_sharing *sharing, const struct ls_hash *entries,
                                  uint32_t *positions)
{
    ls_auto_free const struct entry **ordered = calloc(entries->count + 1, sizeof(void *));
    LS_NEED(ordered);
    LS_NEED(sharing->uses = calloc(entries->count + 1, sizeof(*sharing->uses)));
    order_entries(sharing, entries, ordered);

    LS_AUTO(ls_hash_free) struct ls_hash actors = ls_hash_of(sizeof(int64_t), sizeof(int64_t));
    for (size_t i = 0; i < entries->count; i++) {
        const struct entry *entry = ordered[i];
        __builtin_prefetch(ordered[LS_MIN(i + AHEAD, entries->count)]);
        const void *actor = ls_hash_put(&actors, &(int64_t){entry->key.actor});
        LS_NEED(actor);
        sharing->uses[i] = use_of(entry, ls_hash_index(&actors, actor));
        positions[ls_hash_index(entries, entry)] = (uint32_t)i;
        struct ls_line *line = &sharing->lines.items[entry->key.line];
        line->samples += entry->cost.samples;
        line->signs[entry->key.sign] += entry->cost.samples;
    }
    LS_NEED(sharing->presences = calloc(actors.count + 1, sizeof(*sharing->presences)));
    return NULL;
}

static struct ls_error *place_moments(struct ls_sharing *sharing, const struct gatherer *all,
                                      const uint32_t *positions)
{
    LS_NEED(sharing->moments = calloc(all->moments.count + 1, sizeof(*sharing->moments)));
    LS_FOR_EACH(moment, &all->moments) {
        const struct entry *entry = ls_hash_at(&all->entries, moment->use);
        sharing->lines.items[entry->key.line].moment_count++;
    }
    struct ls_moment *next = sharing->moments;
    LS_FOR_EACH(line, &sharing->lines) {
        line->moments = next;
        next += line->moment_count;
        line->moment_count = 0;
    }
    LS_FOR_EACH(moment, &all->moments) {
        const struct entry *entry = ls_hash_at(&all->entries, moment->use);
        if (!is_kept(moment->when, entry->cost.samples))
            continue;
        struct ls_line *line = &sharing->lines.items[entry->key.line];
        uint32_t use = positions[moment->use];
        line->moments[line->moment_count++] = (struct ls_moment){moment->when, use, moment->cpu};
        sharing->uses[use].moments++;
    }
    LS_FOR_EACH(line, &sharing->lines)
        qsort(line->moments, line->moment_count, sizeof(*line->moments), ls_compare_moments);
    return NULL;
}

static struct ls_error *prepare(struct gathering *gathering)
{
    unsigned threads = gathering->sharing->session->threads;
    LS_NEED(gathering->gatherers =
                aligned_alloc(_Alignof(struct gatherer), threads * sizeof(struct gatherer)));
    for (unsigned i = 0; i < threads; i++)
        gathering->gatherers[i] = (struct gatherer){
            .entries = ls_hash_of(sizeof(struct key), sizeof(struct entry)),
            .chains = ls_hash_of(sizeof(uint64_t), sizeof(struct known_chain)),
        };
    LS_NEED(gathering->filter = calloc(LS_BIT(FILTER_BITS) / 64, sizeof(uint64_t)));
    LS_FOR_EACH(line, &gathering->sharing->lines) {
        uint64_t hash = ls_hash_line(line->place), bit = hash >> (64 - FILTER_BITS);
        LS_NEED(ls_hash_put_hashed(&gathering->places, &line->place, hash));
        gathering->filter[bit / 64] |= LS_BIT(bit % 64);
    }
    return NULL;
}

struct ls_error *ls_sharing_gather(struct ls_sharing *sharing)
{
    struct ls_session *session = sharing->session;
    LS_AUTO(free_gathering)
    struct gathering gathering = {
        .sharing = sharing,
        .places = ls_hash_of(sizeof(struct ls_place), sizeof(struct ls_place)),
    };
    LS_TRY(prepare(&gathering));
    struct ls_pass pass = {
        .stage = "Comparing threads",
        .columns = LS_SIGN_COLUMNS | LS_COLUMN(SPACE) | LS_COLUMN(DATA_MAP) | LS_TASK_COLUMNS |
                   LS_COLUMN(IP) | LS_COLUMN(MODE) | LS_COLUMN(CPU) | LS_COLUMN(WIDTH) |
                   LS_COLUMN(TRAITS) |
                   (ls_capture_has_call_chains(session->capture) ? LS_FRAME_COLUMNS : 0),
        .visit = visit,
        .context = &gathering,
        .skips_auxiliary = true,
    };
    LS_TRY(ls_session_scan(session, &pass));

    struct gatherer *all = gathering.gatherers;
    for (unsigned i = 1; i < session->threads; i++)
        LS_TRY(merge(all, &gathering.gatherers[i]));
    ls_auto_free uint32_t *positions = calloc(all->entries.count + 1, sizeof(*positions));
    LS_NEED(positions);
    LS_TRY(make_uses(sharing, &all->entries, positions));
    return place_moments(sharing, all, positions);
}
