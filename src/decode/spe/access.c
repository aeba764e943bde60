#include "decode/spe/access.h"

#include "decode/spe/clock.h"
#include "decode/spe/columns.h"

enum {
    OWNER_CACHE_SIZE = 4096,
    /* The groups that a record's events decide. Its operation decides the others. */
    EVENT_GROUPS = LS_GROUP_ALL & ~(LS_GROUP_MEMORY | LS_GROUP_BRANCH | LS_GROUP_INSTRUCTIONS),
};

/* Records that cannot be placed in time see the timeline's last state. */
#define LAST_MOMENT (UINT64_MAX - 1)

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
    uint64_t until_kept; /* down-sampling keeps the record that brings this to 0 */
    bool looked_back[LS_SPE_CARRIED_COUNT];
    struct ls_spe_carry inherited;
    struct ls_run run;
    struct owner owners[OWNER_CACHE_SIZE];
    struct ls_spe_filler filler;
};

void *ls_spe_cursor_create(const void *state)
{
    ls_auto_free struct cursor *cursor = calloc(1, sizeof(*cursor));
    if (!cursor)
        return nullptr;
    cursor->trace = state;
    cursor->filler.trace = state;
    cursor->reader = ls_spe_reader_create(cursor->trace->plan.input, ls_spe_best_path());
    if (!cursor->reader)
        return nullptr;
    unsigned wanted = cursor->trace->itrace.groups;
    for (size_t operation = 0; operation < LS_SPE_OPERATIONS; operation++)
        cursor->reader->block.sieve.keeps[operation] =
            wanted & (cursor->trace->meanings.operations[operation].groups | EVENT_GROUPS);
    return LS_STEAL(cursor);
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
        ls_spe_sources_init(&cursor->filler.sources,
                            ls_spe_core_of(&trace->metadata, buffer->aux.cpu));
    cursor->buffer = buffer;

    uint64_t before = cursor->chunk->records_before;
    uint64_t period = trace->itrace.period;
    cursor->filler.order = buffer->first_order + before;
    cursor->until_kept = period - (buffer->records_before + before) % period;
    memset(cursor->looked_back, 0, sizeof(cursor->looked_back));
    bool has_switches = trace->on_timeline && buffer->aux.cpu >= 0;
    cursor->run = has_switches ? (struct ls_run){.from = 1, .until = 0}
                               : (struct ls_run){.until = UINT64_MAX, .pid = -1, .tid = -1};
    ls_spe_reader_seek(cursor->reader, cursor->chunk->extent, buffer->origin, buffer->aux.stream,
                       cursor->chunk->carry);
    return nullptr;
}

/* The sieve sees only operations. This drops the rows whose events put them in no wanted group. */
static void pick_by_events(struct cursor *cursor, struct ls_spe_block *block)
{
    uint8_t rows[LS_SPE_BLOCK_RECORDS];
    size_t kept = 0;
    for (size_t row = 0; row < block->tally.rows; row++) {
        rows[kept] = (uint8_t)row;
        kept += ls_spe_wanted_groups(cursor->trace, (struct ls_spe_row){block, row}) != 0;
    }
    ls_spe_block_keep(block, rows, kept);
}

/* Narrows the rows to every Nth record of the stream, wanted or not. */
static void down_sample(struct cursor *cursor, struct ls_spe_block *block)
{
    uint64_t period = cursor->trace->itrace.period;
    struct ls_spe_tally tally = block->tally;
    uint8_t rows[LS_SPE_BLOCK_RECORDS];
    size_t kept = 0;
    size_t row = 0;
    uint64_t passed = 0;
    for (; cursor->until_kept <= tally.records - passed; cursor->until_kept = period) {
        passed += cursor->until_kept;
        while (row < tally.rows && block->indices[row] < passed - 1)
            row++;
        if (row < tally.rows && block->indices[row] == passed - 1)
            rows[kept++] = (uint8_t)row++;
    }
    cursor->until_kept -= tally.records - passed;
    ls_spe_block_keep(block, rows, kept);
}

/* Replaces a carried value of 0 with what earlier buffers left. */
static struct ls_error *inherit(struct cursor *cursor, enum ls_spe_carried what, uint64_t *value)
{
    if (*value)
        return nullptr;
    if (!cursor->looked_back[what])
        LS_TRY(ls_spe_plan_look_back(&cursor->trace->plan, cursor->chunk->buffer, what,
                                     &cursor->scout, &cursor->inherited.values[what]));
    cursor->looked_back[what] = true;
    *value = cursor->inherited.values[what];
    return nullptr;
}

/*
 * As in perf, a record follows every side-band record of its own tick, and never goes before the
 * record that was written ahead of it. Sets `ascend` if the moments are sure never to go back.
 */
static struct ls_error *fill_moments(struct cursor *cursor, const struct ls_spe_block *block,
                                     uint64_t *when, bool *ascend)
{
    const struct ls_time_conversion *conversion = &cursor->trace->conversion;
    uint64_t end_of_tick = conversion->multiplier - 1;
    const uint64_t *clocks = block->clocks;
    size_t count = block->tally.rows;
    struct ls_spe_slope slope = {.start = LAST_MOMENT};
    *ascend = !cursor->trace->on_timeline ||
              (clocks[0] &&
               ls_spe_slope_between(conversion, clocks[0], clocks[count - 1], end_of_tick, &slope));
    if (*ascend) {
#pragma GCC unroll 4
        for (size_t row = 0; row < count; row++)
            when[row] = ls_spe_on_slope(slope, clocks[row]);
        return nullptr;
    }
    for (size_t row = 0; row < count; row++) {
        uint64_t clock = clocks[row];
        LS_TRY(inherit(cursor, LS_SPE_CARRIED_CLOCK, &clock));
        when[row] = clock ? ls_spe_nanoseconds(conversion, clock, end_of_tick) : 0;
    }
    return nullptr;
}

static bool holds_at(const struct owner *owner, uint64_t when)
{
    return when - owner->from < owner->length;
}

static struct owner owner_of(struct cursor *cursor, int32_t tid, uint64_t when)
{
    struct owner *owner = &cursor->owners[(uint32_t)tid % OWNER_CACHE_SIZE];
    if (owner->tid != tid || !holds_at(owner, when)) {
        struct ls_task task = ls_timeline_task(cursor->trace->timeline, -1, tid, when);
        uint64_t length = LS_MIN(task.until, LAST_MOMENT) - task.from + 1;
        *owner = (struct owner){task.from, length, tid, task.pid};
    }
    return *owner;
}

/* For a record that has no context packet. `context` is the last in its buffer, or 0. */
static struct ls_error *infer_owner(struct cursor *cursor, uint64_t context, uint64_t when,
                                    struct owner *owner)
{
    struct ls_run *run = &cursor->run;
    if (when < run->from || when > run->until)
        *run = ls_timeline_run(cursor->trace->timeline, cursor->buffer->aux.cpu, when);
    int32_t tid = run->tid;
    if (tid == -1) {
        LS_TRY(inherit(cursor, LS_SPE_CARRIED_CONTEXT, &context));
        tid = context ? (int32_t)context : cursor->buffer->aux.tid;
    }
    *owner = owner_of(cursor, tid, when);
    uint64_t until = LS_MIN(owner->from + owner->length - 1, run->until);
    owner->from = LS_MAX(owner->from, run->from);
    owner->length = until - owner->from + 1;
    return nullptr;
}

/* The timeline is asked once for as many rows of a stint as its answer holds for. */
static struct ls_error *fill_threads(struct cursor *cursor, const struct ls_spe_block *block,
                                     bool moments_ascend, struct ls_batch *batch)
{
    const uint64_t *when = batch->when;
    size_t row = batch->count;
    for (size_t i = 0; i <= block->last_stint; i++) {
        const struct ls_spe_stint *stint = &block->stints[i];
        for (size_t end = batch->count + ls_spe_stint_end(block, i), next; row < end; row = next) {
            struct owner owner;
            if (stint->context)
                owner = owner_of(cursor, (int32_t)stint->context, when[row]);
            else
                LS_TRY(infer_owner(cursor, stint->last_context, when[row], &owner));
            next = moments_ascend && holds_at(&owner, when[end - 1]) ? end : row + 1;
            while (next < end && holds_at(&owner, when[next]))
                next++;
            ls_fill32(batch->tid + row, owner.tid, next - row);
            ls_fill32(batch->pid + row, owner.pid, next - row);
        }
    }
    return nullptr;
}

static struct ls_error *append_block(struct cursor *cursor, struct ls_batch *batch)
{
    struct ls_spe_block *block = &cursor->reader->block;
    const struct ls_itrace *itrace = &cursor->trace->itrace;
    if (itrace->period > 1)
        down_sample(cursor, block);
    if (itrace->groups & EVENT_GROUPS && !(itrace->groups & LS_GROUP_INSTRUCTIONS))
        pick_by_events(cursor, block);
    if (!block->tally.rows)
        return nullptr;
    bool ascend = false;
    if (batch->columns & LS_TASK_COLUMNS)
        LS_TRY(fill_moments(cursor, block, batch->when + batch->count, &ascend));
    if (batch->columns & (LS_COLUMN(PID) | LS_COLUMN(TID)))
        LS_TRY(fill_threads(cursor, block, ascend, batch));
    ls_spe_fill_columns(cursor->reader->path, &cursor->filler, block, batch);
    batch->count += block->tally.rows;
    return nullptr;
}

struct ls_error *ls_spe_cursor_fill(void *opaque, struct ls_batch *batch)
{
    struct cursor *cursor = opaque;
    struct ls_spe_block *block = &cursor->reader->block;
    block->sieve.detail = ls_spe_detail_for(batch->columns);
    batch->count = 0;
    while (LS_BATCH_ROWS - batch->count >= LS_SPE_BLOCK_RECORDS) {
        LS_TRY(ls_spe_reader_next(cursor->reader, LS_SPE_BLOCK_RECORDS));
        if (!block->tally.records) {
            ls_spe_plan_finish(&cursor->trace->plan, cursor->chunk, ls_spe_block_carry(block),
                               cursor->reader->losses);
            break;
        }
        LS_TRY(append_block(cursor, batch));
        cursor->filler.order += block->tally.records;
    }
    ls_spe_fill_constant_columns(cursor->trace, cursor->buffer->aux.cpu, batch);
    return nullptr;
}
