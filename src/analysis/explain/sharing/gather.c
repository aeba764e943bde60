/*
 * The second pass: tallies the accesses to candidate lines, and keeps some of their times. Which
 * are kept depends only on the time itself and on its tally's final count.
 */
#include "analysis/explain/sharing/gathered.h"

#include "analysis/line_filter.h"
#include "base/align.h"

#include <sys/mman.h>

enum {
    MOST_CALLERS = 8,
    /* Past both of these, one quiet load in 2 to the power of the third stands for the others. */
    CROWDED_LINES = 1024,
    CROWDED_SAMPLES = 1000000,
    THINNING_BITS = 5,
};

struct access {
    struct ls_gathered entry;
    struct ls_sheaf *sheaf;
    uint64_t hash;
    int32_t cpu;
};

struct known_chain {
    uint64_t digest;
    const struct ls_callers *callers;
};

struct gatherer {
    alignas(LS_APART) struct ls_harvest *harvest;
    LS_VECTOR(struct access) pending; /* of one batch, so that their cache misses overlap */
    struct ls_hash chains;
    ls_frames frames;
    struct ls_arena arena;
    int32_t last_actor; /* which is among the harvest's; 0 is none */
};

struct gathering {
    struct ls_sharing *sharing;
    const struct ls_pass *rider; /* or nullptr */
    struct ls_hash places;       /* in the order of the lines */
    struct ls_line_filter filter;
    struct gatherer *gatherers;
    struct ls_harvest *harvests;
};

static void free_gathering(struct gathering *gathering)
{
    for (unsigned i = 0; gathering->gatherers && i < gathering->sharing->session->threads; i++) {
        struct gatherer *own = &gathering->gatherers[i];
        for (size_t shard = 0; shard < LS_LINE_SHARDS; shard++)
            ls_sheaf_free(&own->harvest->sheaves[shard]);
        ls_hash_free(&own->harvest->actors);
        ls_vector_free(&own->pending);
        ls_hash_free(&own->chains);
        ls_vector_free(&own->frames);
        ls_arena_adopt(&gathering->sharing->arena, &own->arena);
    }
    free(gathering->gatherers);
    free(gathering->harvests);
    ls_line_filter_free(&gathering->filter);
    ls_hash_free(&gathering->places);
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
        return nullptr;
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
    return nullptr;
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
                                    const struct ls_batch *batch, size_t row, uint32_t line)
{
    /* With no snoops, a line is judged by its share of quiet loads, so a few must be exact. */
    bool may_thin = sharing->reports_snoops || sharing->lines.items[line].is_busy;
    uint64_t multiple = may_thin ? multiple_of(sharing, batch, row) : 1;
    if (!multiple)
        return nullptr;
    const struct ls_callers *callers = nullptr;
    if (batch->columns & LS_COLUMN(CALLCHAIN))
        LS_TRY(find_callers(sharing->session->timeline, own, batch, row, &callers));

    const struct ls_task *task = ls_batch_task(batch, row);
    uint64_t word = batch->data_src[row], weight = ls_access_weight(batch, row);
    bool updates = batch->traits[row] & LS_ACCESS_ATOMIC;
    bool exclusive = batch->traits[row] & LS_ACCESS_EXCLUSIVE;
    struct ls_gathered entry = {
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
    if (entry.key.actor != own->last_actor)
        LS_NEED(ls_hash_put(&own->harvest->actors, &(int64_t){entry.key.actor}));
    own->last_actor = entry.key.actor;

    struct ls_sheaf *sheaf = &own->harvest->sheaves[line % LS_LINE_SHARDS];
    uint64_t hash = ls_hash_key(&(struct ls_hash){.key_words = sizeof(entry.key) / 8}, &entry);
    ls_hash_prefetch(&sheaf->entries, hash);
    LS_NEED(LS_PUSH(&own->pending, (struct access){entry, sheaf, hash, batch->cpu[row]}));
    return nullptr;
}

static struct ls_error *add_access(const struct access *access)
{
    struct ls_sheaf *sheaf = access->sheaf;
    struct ls_gathered *sum = ls_hash_put_hashed(&sheaf->entries, &access->entry, access->hash);
    LS_NEED(sum);
    ls_gathered_add(sum, &access->entry);
    if (!ls_is_kept(access->entry.when, sum->cost.samples))
        return nullptr;
    uint32_t index = (uint32_t)(sum - (struct ls_gathered *)sheaf->entries.entries);
    LS_NEED(LS_PUSH(&sheaf->moments, (struct ls_moment){access->entry.when, index, access->cpu}));
    return nullptr;
}

static struct ls_error *add_pending(struct gatherer *own)
{
    LS_FOR_EACH(access, &own->pending)
        ls_hash_prefetch_entry(&access->sheaf->entries, access->hash);
    LS_FOR_EACH(access, &own->pending)
        LS_TRY(add_access(access));
    own->pending.count = 0;
    return nullptr;
}

static struct ls_error *visit(void *context, unsigned worker, struct ls_batch *batch)
{
    const struct gathering *gathering = context;
    const struct ls_sharing *sharing = gathering->sharing;
    if (gathering->rider)
        LS_TRY(gathering->rider->visit(gathering->rider->context, worker, batch));
    struct ls_line_match matches[LS_BATCH_ROWS];
    size_t count = ls_line_filter_match(&gathering->filter, batch, matches);
    for (size_t i = 0; i < count; i++) {
        size_t row = matches[i].row;
        if (ls_is_access(batch, row) &&
            ls_event_weighs_time(sharing->session->source, batch->event[row]) == sharing->by_timer)
            LS_TRY(
                read_access(sharing, &gathering->gatherers[worker], batch, row, matches[i].line));
    }
    return add_pending(&gathering->gatherers[worker]);
}

static struct ls_error *prepare(struct gathering *gathering)
{
    unsigned threads = gathering->sharing->session->threads;
    LS_NEED(gathering->harvests = ls_calloc_apart(threads, sizeof(struct ls_harvest)));
    LS_NEED(gathering->gatherers = ls_calloc_apart(threads, sizeof(struct gatherer)));
    for (unsigned i = 0; i < threads; i++) {
        gathering->harvests[i].actors = ls_hash_of(sizeof(int64_t), sizeof(int64_t));
        for (size_t shard = 0; shard < LS_LINE_SHARDS; shard++)
            gathering->harvests[i].sheaves[shard] = (struct ls_sheaf){
                ls_hash_of(sizeof(struct ls_gathered_key), sizeof(struct ls_gathered))};
        gathering->gatherers[i] = (struct gatherer){
            .harvest = &gathering->harvests[i],
            .chains = ls_hash_of(sizeof(uint64_t), sizeof(struct known_chain)),
        };
    }
    LS_FOR_EACH(line, &gathering->sharing->lines)
        LS_NEED(ls_hash_put_hashed(&gathering->places, &line->place, ls_hash_place(line->place)));
    return ls_line_filter_init(&gathering->filter, &gathering->places,
                               gathering->sharing->line_bits);
}

struct ls_error *ls_sharing_gather(struct ls_sharing *sharing, const struct ls_pass *rider)
{
    struct ls_session *session = sharing->session;
    LS_AUTO(free_gathering)
    struct gathering gathering = {
        .sharing = sharing,
        .rider = rider,
        .places = ls_hash_of(sizeof(struct ls_place), sizeof(struct ls_place)),
    };
    LS_TRY(prepare(&gathering));
    struct ls_pass pass = {
        .stage = "Comparing threads",
        .columns = LS_SIGN_COLUMNS | LS_COLUMN(SPACE) | LS_COLUMN(DATA_MAP) | LS_TASK_COLUMNS |
                   LS_COLUMN(IP) | LS_COLUMN(MODE) | LS_COLUMN(CPU) | LS_COLUMN(WIDTH) |
                   LS_COLUMN(TRAITS) | (rider ? rider->columns : 0) |
                   (ls_capture_has_call_chains(session->capture) ? LS_FRAME_COLUMNS : 0),
        .visit = visit,
        .context = &gathering,
        .skips_auxiliary = true,
    };
    LS_TRY(ls_session_scan(session, &pass));
    return ls_sharing_fill_lines(sharing, gathering.harvests);
}
