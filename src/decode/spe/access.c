#include "decode/spe/access.h"

#include "decode/spe/facts.h"
#include "decode/spe/operation.h"

enum {
    OWNER_CACHE_SIZE = 4096,
};

/* Records that cannot be placed in time see the timeline's last state. */
#define LAST_MOMENT (UINT64_MAX - 1)

/* A record that becomes a row, with what was learned in choosing it. */
struct pick {
    struct ls_spe_view view;
    uint64_t context;
    struct ls_spe_carry carry; /* with this record's share */
    /* Whole words: the compiler would spend longer packing narrower members than storing them. */
    uint64_t operation;
    uint64_t groups;
    uint64_t index; /* in its block */
};

/* A thread's process, from `from` for `length` moments. */
struct owner {
    uint64_t from;
    uint64_t length;
    int32_t tid;
    int32_t pid;
};

struct cursor {
    const struct ls_spe_trace *trace;
    struct ls_spe_reader *reader;
    struct ls_spe_reader *scout;

    struct ls_spe_chunk *chunk;
    const struct ls_spe_buffer *buffer;
    uint64_t order;      /* of the next block's first record */
    uint64_t until_kept; /* down-sampling keeps the record that brings this to 0 */
    struct ls_spe_carry carry;
    bool looked_back[LS_SPE_CARRIED_COUNT];
    struct ls_spe_carry inherited;
    struct ls_run run;
    struct ls_spe_sources sources;

    struct pick picks[LS_SPE_BLOCK_RECORDS];
    struct owner owners[OWNER_CACHE_SIZE];
    uint64_t branch_words[LS_BATCH_ROWS][LS_SPE_MAX_BRANCHES * LS_BRANCH_WORDS];
};

void *ls_spe_cursor_create(const void *state)
{
    ls_auto_free struct cursor *cursor = calloc(1, sizeof(*cursor));
    if (!cursor)
        return NULL;
    cursor->trace = state;
    cursor->reader = ls_spe_reader_create(cursor->trace->plan.input);
    return cursor->reader ? LS_STEAL(cursor) : NULL;
}

void ls_spe_cursor_destroy(void *opaque)
{
    struct cursor *cursor = opaque;
    if (!cursor)
        return;
    ls_spe_reader_destroy(cursor->reader);
    ls_spe_reader_destroy(cursor->scout);
    free(cursor);
}

struct ls_error *ls_spe_cursor_seek(void *opaque, size_t chunk)
{
    struct cursor *cursor = opaque;
    const struct ls_spe_trace *trace = cursor->trace;
    cursor->chunk = &trace->plan.chunks.items[chunk];
    const struct ls_spe_buffer *buffer = &trace->plan.buffers.items[cursor->chunk->buffer];
    if (!cursor->buffer || cursor->buffer->aux.cpu != buffer->aux.cpu)
        ls_spe_sources_init(&cursor->sources, ls_spe_core_of(&trace->metadata, buffer->aux.cpu));
    cursor->buffer = buffer;

    uint64_t before = cursor->chunk->records_before;
    uint64_t period = trace->itrace.period;
    cursor->order = buffer->first_order + before;
    cursor->until_kept = period - (buffer->records_before + before) % period;
    cursor->carry = cursor->chunk->carry;
    memset(cursor->looked_back, 0, sizeof(cursor->looked_back));
    bool has_switches = trace->on_timeline && buffer->aux.cpu >= 0;
    cursor->run = has_switches ? (struct ls_run){.from = 1, .until = 0}
                               : (struct ls_run){.until = UINT64_MAX, .pid = -1, .tid = -1};
    ls_spe_reader_seek(cursor->reader, cursor->chunk->extent, buffer->origin, buffer->aux.stream);
    return NULL;
}

static inline unsigned event_key_of(struct ls_spe_view view)
{
    return ls_spe_event_key(ls_spe_get(view, LS_SPE_EVENTS));
}

/* Chooses the block's records that are in a wanted group, and returns how many. */
static size_t pick_by_group(struct cursor *cursor)
{
    const struct ls_spe_meanings *meanings = &cursor->trace->meanings;
    const struct ls_spe_view *views = cursor->reader->views;
    unsigned wanted = cursor->trace->itrace.groups;
    bool needs_events = wanted & ~(LS_GROUP_MEMORY | LS_GROUP_BRANCH | LS_GROUP_INSTRUCTIONS);
    struct ls_spe_carry carry = cursor->carry;
    struct pick *pick = cursor->picks;
    for (size_t i = 0, count = cursor->reader->count; i < count; i++) {
        struct ls_spe_view view = views[i];
        uint64_t context = ls_spe_get(view, LS_SPE_CONTEXT);
        uint64_t operation = ls_spe_get(view, LS_SPE_OPERATION);
        unsigned groups = meanings->operations[operation].groups;
        if (needs_events)
            groups = ls_spe_groups(meanings, operation, event_key_of(view));
        groups &= wanted;
        ls_spe_carry_over(&carry, context, ls_spe_get(view, LS_SPE_TIMESTAMP));
        *pick = (struct pick){view, context, carry, operation, groups, i};
        pick += groups != 0;
    }
    cursor->carry = carry;
    return (size_t)(pick - cursor->picks);
}

/* Narrows the picks to every Nth record of the stream, wanted or not, and returns how many. */
static size_t down_sample(struct cursor *cursor, size_t count)
{
    uint64_t period = cursor->trace->itrace.period;
    uint64_t block = cursor->reader->count;
    size_t kept = 0;
    const struct pick *pick = cursor->picks;
    const struct pick *end = pick + count;
    uint64_t passed = 0;
    for (; cursor->until_kept <= block - passed; cursor->until_kept = period) {
        passed += cursor->until_kept;
        while (pick < end && pick->index < passed - 1)
            pick++;
        if (pick < end && pick->index == passed - 1)
            cursor->picks[kept++] = *pick++;
    }
    cursor->until_kept -= block - passed;
    return kept;
}

/* Replaces a carried value of 0 with what earlier buffers left. */
static struct ls_error *inherit(struct cursor *cursor, enum ls_spe_carried what, uint64_t *value)
{
    if (*value)
        return NULL;
    if (!cursor->looked_back[what])
        LS_TRY(ls_spe_plan_look_back(&cursor->trace->plan, cursor->chunk->buffer, what,
                                     &cursor->scout, &cursor->inherited.values[what]));
    cursor->looked_back[what] = true;
    *value = cursor->inherited.values[what];
    return NULL;
}

/* `fraction` is a part of one tick, in units of 1 / multiplier. */
static inline uint64_t to_nanoseconds(const struct ls_time_conversion *conversion, uint64_t ticks,
                                      uint64_t fraction)
{
    ticks = conversion->cycles + ((ticks - conversion->cycles) & conversion->mask);
    unsigned __int128 scaled = (unsigned __int128)ticks * conversion->multiplier + fraction;
    return conversion->zero + (uint64_t)(scaled >> conversion->shift % 64);
}

/*
 * As in perf, a record follows every side-band record of its own tick, and never goes before the
 * record that was written ahead of it.
 */
static struct ls_error *fill_moments(struct cursor *cursor, size_t count, uint64_t *when)
{
    if (!cursor->trace->on_timeline) {
        for (size_t i = 0; i < count; i++)
            when[i] = LAST_MOMENT;
        return NULL;
    }
    struct ls_time_conversion conversion = cursor->trace->conversion;
    for (size_t i = 0; i < count; i++) {
        uint64_t clock = cursor->picks[i].carry.values[LS_SPE_CARRIED_CLOCK];
        LS_TRY(inherit(cursor, LS_SPE_CARRIED_CLOCK, &clock));
        when[i] = clock ? to_nanoseconds(&conversion, clock, conversion.multiplier - 1) : 0;
    }
    return NULL;
}

static inline int32_t process_of(struct cursor *cursor, int32_t tid, uint64_t when)
{
    struct owner *owner = &cursor->owners[(uint32_t)tid % OWNER_CACHE_SIZE];
    if (LS_UNLIKELY(owner->tid != tid || when - owner->from >= owner->length)) {
        struct ls_task task = ls_timeline_task(cursor->trace->timeline, -1, tid, when);
        uint64_t length = LS_MIN(task.until, LAST_MOMENT) - task.from + 1;
        *owner = (struct owner){task.from, length, tid, task.pid};
    }
    return owner->pid;
}

/* The thread of a record that has no context packet. */
static struct ls_error *infer_thread(struct cursor *cursor, const struct pick *pick, uint64_t when,
                                     int32_t *tid)
{
    if (LS_UNLIKELY(when < cursor->run.from || when > cursor->run.until))
        cursor->run = ls_timeline_run(cursor->trace->timeline, cursor->buffer->aux.cpu, when);
    *tid = cursor->run.tid;
    if (*tid != -1)
        return NULL;
    uint64_t context = pick->carry.values[LS_SPE_CARRIED_CONTEXT];
    LS_TRY(inherit(cursor, LS_SPE_CARRIED_CONTEXT, &context));
    *tid = context ? (int32_t)context : cursor->buffer->aux.tid;
    return NULL;
}

static struct ls_error *fill_threads(struct cursor *cursor, size_t count, struct ls_batch *batch)
{
    for (size_t i = 0, row = batch->count; i < count; i++, row++) {
        const struct pick *pick = &cursor->picks[i];
        int32_t tid = (int32_t)pick->context;
        if (!pick->context)
            LS_TRY(infer_thread(cursor, pick, batch->when[row], &tid));
        batch->tid[row] = tid;
        batch->pid[row] = process_of(cursor, tid, batch->when[row]);
    }
    return NULL;
}

/* Appends `value`, an expression of `pick`, for each pick, if the column is wanted. */
#define FILL(member, NAME, value)                                                                  \
    if (batch->columns & LS_COLUMN(NAME)) {                                                        \
        __typeof__(*batch->member) *restrict cell = batch->member + batch->count;                  \
        for (const struct pick *pick = cursor->picks; pick < cursor->picks + count; pick++)        \
            *cell++ = (value);                                                                     \
    }
#define FIELD(NAME) ls_spe_get(pick->view, LS_SPE_##NAME)

static void fill_recorded_columns(const struct cursor *cursor, size_t count, struct ls_batch *batch)
{
    const struct ls_spe_trace *trace = cursor->trace;
    struct ls_time_conversion conversion = trace->conversion;
    uint64_t kernel_start = trace->timeline->kernel_start;
    FILL(time, TIME, trace->has_time ? to_nanoseconds(&conversion, FIELD(TIMESTAMP), 0) : 0)
    FILL(order, ORDER, cursor->order + pick->index)
    FILL(groups, GROUPS, (uint16_t)pick->groups)
    uint64_t *ips = batch->ip + batch->count;
    if (batch->columns & (LS_COLUMN(IP) | LS_COLUMN(MODE)))
        for (size_t i = 0; i < count; i++)
            ips[i] = ls_spe_code_address(ls_spe_get(cursor->picks[i].view, LS_SPE_PC));
    FILL(mode, MODE, *ips++ >= kernel_start ? LS_MODE_KERNEL : LS_MODE_USER)
    FILL(addr, ADDR, ls_spe_data_address(FIELD(VIRTUAL)))
    FILL(target, TARGET, ls_spe_code_address(FIELD(TARGET)))
    FILL(phys_addr, PHYS_ADDR, ls_spe_address(FIELD(PHYSICAL), false))
    FILL(weight, WEIGHT, FIELD(TOTAL_LATENCY))
    FILL(data_src, DATA_SRC,
         ls_spe_data_src(&trace->meanings, &cursor->sources, pick->operation,
                         event_key_of(pick->view), FIELD(SOURCE)))
}

static void fill_facts(struct cursor *cursor, size_t count, struct ls_batch *batch)
{
    FILL(issue_latency, ISSUE_LATENCY, (uint32_t)FIELD(ISSUE_LATENCY))
    FILL(translation_latency, TRANSLATION_LATENCY, (uint32_t)FIELD(TRANSLATION_LATENCY))
    FILL(privilege, PRIVILEGE, ls_spe_privilege(pick->view))
    FILL(traits, TRAITS, ls_spe_traits(pick->view))
    FILL(simd, SIMD, ls_spe_simd(pick->view))
    FILL(vector_bits, VECTOR_BITS, ls_spe_vector_bits(pick->operation))
    FILL(jump, JUMP, ls_spe_jump(pick->view))
    size_t row = batch->count;
    FILL(branches, BRANCHES,
         ls_spe_branches(pick->view, cursor->trace->itrace.branch_depth,
                         cursor->branch_words[row++]))
}

/* Fills a whole column with one value, if it is wanted. */
#define FILL_ALL(member, NAME, ...)                                                                \
    if (batch->columns & LS_COLUMN(NAME))                                                          \
        repeat(batch->member, &(__typeof__(*batch->member)){__VA_ARGS__}, sizeof(*batch->member),  \
               batch->count);

static void repeat(void *column, const void *value, size_t size, size_t count)
{
    uint8_t *bytes = memcpy(column, value, size);
    for (size_t done = size, all = size * count; done < all; done *= 2)
        memcpy(bytes + done, bytes, LS_MIN(done, all - done));
}

static void fill_constant_columns(const struct cursor *cursor, struct ls_batch *batch)
{
    FILL_ALL(event, EVENT, cursor->trace->event)
    FILL_ALL(cpu, CPU, cursor->buffer->aux.cpu)
    FILL_ALL(period, PERIOD, cursor->trace->itrace.period)
}

static struct ls_error *append_block(struct cursor *cursor, struct ls_batch *batch)
{
    size_t count = pick_by_group(cursor);
    if (cursor->trace->itrace.period > 1)
        count = down_sample(cursor, count);
    if (batch->columns & LS_TASK_COLUMNS)
        LS_TRY(fill_moments(cursor, count, batch->when + batch->count));
    if (batch->columns & (LS_COLUMN(PID) | LS_COLUMN(TID)))
        LS_TRY(fill_threads(cursor, count, batch));
    fill_recorded_columns(cursor, count, batch);
    if (batch->columns & LS_SPE_FACT_COLUMNS)
        fill_facts(cursor, count, batch);
    batch->count += count;
    cursor->order += cursor->reader->count;
    return NULL;
}

struct ls_error *ls_spe_cursor_fill(void *opaque, struct ls_batch *batch)
{
    struct cursor *cursor = opaque;
    batch->count = 0;
    while (LS_BATCH_ROWS - batch->count >= LS_SPE_BLOCK_RECORDS) {
        LS_TRY(ls_spe_reader_next(cursor->reader, LS_SPE_BLOCK_RECORDS));
        if (!cursor->reader->count) {
            ls_spe_plan_finish(&cursor->trace->plan, cursor->chunk, cursor->carry,
                               cursor->reader->losses);
            break;
        }
        LS_TRY(append_block(cursor, batch));
    }
    fill_constant_columns(cursor, batch);
    return NULL;
}
