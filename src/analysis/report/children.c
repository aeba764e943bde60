#include "analysis/report/children.h"

#include "analysis/call_store.h"
#include "base/pool.h"

enum {
    PREFETCH_AHEAD = 4,
};

/* The functions that run at one frame: a run of the spreader's code keys, in the graph's order. */
struct site {
    size_t first;
    uint32_t count;
    bool allowed; /* by the filter */
};

/* A function on the current path. Only its first appearance there counts. */
struct caller {
    uint32_t row;
    bool is_new; /* the row has no witness yet */
    uint16_t frame;
    uint16_t step;
    uint32_t site;
    uint32_t place; /* among all the path's steps */
    /* The paths from here on are still to be added to the row. */
    uint32_t first;
    uint64_t latency_before;
    /* Of the paths through it that have been passed. */
    const struct ls_witness *earliest;
    uint32_t longest;
};

/* What the paths of a group have in common. */
struct group {
    uint64_t table;  /* a gathered id with no row */
    uint64_t base[]; /* the sample's key, less its code */
};

/* Walks along one worker's sorted paths, and spreads them over the rows of their frames. */
struct spreader {
    struct ls_report_state *state;
    const struct ls_plan *plan;
    unsigned owner;
    struct ls_call_worker *calls;
    const struct ls_stack *stacks;
    uint64_t code_mask[LS_MAX_KEY_WORDS]; /* the bits of a row's key that a frame replaces */
    struct site *sites;                   /* one for each of those in `calls` */
    LS_VECTOR(uint64_t) code_keys;
    struct ls_activations activations;
    struct ls_hash groups;

    /* The current group. */
    const struct group *group;
    struct ls_gathered_id id;
    struct ls_sheet *sheet;
    struct ls_hash rows; /* workers' tables stand side by side, so this is a copy */

    /* The current path. */
    uint32_t path;
    uint64_t latency;           /* of all paths before it */
    LS_VECTOR(uint32_t) places; /* the steps up to the end of each frame */
    LS_VECTOR(struct caller) callers;
    LS_VECTOR(uint32_t) caller_of_row; /* plus 1; 0 if the row is not on the path */
};

bool ls_stacks_add(struct ls_stacks *stacks, const struct ls_plan *plan,
                   const struct ls_access *access, uint8_t member, uint32_t tally)
{
    const struct ls_batch *batch = access->batch;
    bool is_new = tally == stacks->list.count;
    if (is_new && !LS_PUSH(&stacks->list, (struct ls_stack){0}))
        return false;
    struct ls_stack *stack = &stacks->list.items[tally];
    struct ls_witness witness = {
        batch->when[access->row], {batch->order[access->row]}, .member = member};
    if (is_new || ls_witness_precedes(&witness, &stack->first)) {
        ls_witness_complete(batch, access->row, &witness);
        stack->first = witness;
    }
    if (plan->children_latency)
        plan->children_latency->field->add(access, &stack->latency);
    return true;
}

static void spreader_free(struct spreader *spreader)
{
    free(spreader->sites);
    ls_vector_free(&spreader->code_keys);
    ls_hash_free(&spreader->groups);
    ls_vector_free(&spreader->places);
    ls_vector_free(&spreader->callers);
    ls_vector_free(&spreader->caller_of_row);
    ls_activations_free(&spreader->activations);
}

static bool add_code_key(struct spreader *spreader, const struct ls_key_context *context,
                         const struct ls_code *code)
{
    const struct ls_plan *plan = spreader->plan;
    if (!LS_RESERVE(&spreader->code_keys, plan->key_words))
        return false;
    uint64_t *key = spreader->code_keys.items + spreader->code_keys.count;
    spreader->code_keys.count += plan->key_words;
    memset(key, 0, plan->key_words * sizeof(*key));
    for (const struct ls_term *term = plan->terms; term < plan->terms + plan->count; term++) {
        if (!term->key || !term->key->of_code)
            continue;
        uint64_t parts[LS_KEY_PARTS];
        if (!term->key->of_code(context, code, parts))
            return false;
        for (unsigned i = 0; i < term->part_count; i++) {
            struct ls_bit_field bits = term->parts[i];
            key[bits.word] |= (parts[i] & bits.mask) << bits.shift;
            spreader->code_mask[bits.word] |= bits.mask << bits.shift;
        }
    }
    return true;
}

static bool add_site(struct spreader *spreader, unsigned worker, size_t number)
{
    const struct ls_frame *frame = ls_hash_at(&spreader->calls->sites, number);
    const struct ls_session *session = spreader->state->session;
    const struct ls_call_options *options = &spreader->state->options->calls;
    struct ls_key_context context = ls_key_context_of(spreader->state, worker);
    struct ls_activations *running = &spreader->activations;
    if (!ls_activations_find(running, session->names, worker, frame, options->inlines))
        return false;
    bool shown = running->list.items[0].function || !options->hide_unresolved;
    struct site site = {
        spreader->code_keys.count,
        shown ? (uint32_t)running->list.count : 0,
        !session->filter ||
            ls_filter_allows_code(session->filter, worker, frame->mapping, frame->address),
    };
    for (size_t i = 0; i < site.count; i++) {
        struct ls_code code = {frame->mapping, frame->address,
                               ls_activation_at(running, i, options->order == LS_CALLS_CALLER)};
        if (!add_code_key(spreader, &context, &code))
            return false;
    }
    spreader->sites[number] = site;
    return true;
}

static bool add_path(struct spreader *spreader, size_t index)
{
    const struct ls_call_tally *tally = ls_hash_at(&spreader->calls->tallies, index);
    struct ls_gathered_id id = ls_gathered_unpack(tally->row);
    const uint64_t *own =
        ls_hash_at(&spreader->state->sheets.items[id.sheet].gathered[spreader->owner], id.row);
    uint64_t key[1 + LS_MAX_KEY_WORDS];
    key[0] = ls_gathered_pack((struct ls_gathered_id){.sheet = id.sheet, .member = id.member});
    for (unsigned word = 0; word < spreader->plan->key_words; word++)
        key[1 + word] = own[word] & ~spreader->code_mask[word];
    const void *group = ls_hash_put(&spreader->groups, key);
    return group &&
           ls_call_paths_add(spreader->calls, index, ls_hash_index(&spreader->groups, group));
}

/* Adds to a caller's row those of its paths that come before the current one. */
static bool settle(struct spreader *spreader, const struct caller *caller)
{
    if (caller->first == spreader->path)
        return true;
    const struct ls_plan *plan = spreader->plan;
    struct ls_gathered_id id = spreader->id;
    uint64_t *row = ls_hash_at(&spreader->rows, caller->row);
    row[ls_sum_word(plan, id.member, LS_SUM_CHILDREN)] +=
        ls_call_paths_weight(spreader->calls, caller->first, spreader->path).period;
    if (plan->children_latency) {
        /* The totals will add up all rows, but must count each sample once. */
        unsigned word = ls_sum_word(plan, id.member, plan->children_latency->sum);
        uint64_t latency = spreader->latency - caller->latency_before;
        row[word] += latency;
        __atomic_fetch_sub(&spreader->sheet->totals[word], latency, __ATOMIC_RELAXED);
    }
    id.row = caller->row;
    return id.member || spreader->state->options->calls.style == LS_CALLS_NONE ||
           LS_PUSH(&spreader->calls->tails,
                   (struct ls_call_tail){ls_gathered_pack(id), caller->first, spreader->path,
                                         caller->frame, caller->step});
}

static void note_length(const struct spreader *spreader, uint64_t *row, uint32_t length)
{
    struct ls_witness *first = ls_row_witness(spreader->plan, row);
    if (!spreader->id.member)
        first->longest_chain = LS_MAX(first->longest_chain, (uint16_t)length);
}

static void note_witness(const struct spreader *spreader, const struct caller *caller,
                         uint64_t *row)
{
    struct ls_witness *first = ls_row_witness(spreader->plan, row);
    struct ls_witness rival = *caller->earliest;
    rival.place = (uint16_t)(caller->place + 1);
    if (!caller->is_new && !ls_witness_precedes(&rival, first))
        return;
    const struct ls_frame *frame = ls_hash_at(&spreader->calls->sites, caller->site);
    rival.ip = frame->address;
    rival.code_map = frame->mapping;
    rival.mode = (uint8_t)frame->mode;
    rival.longest_chain = first->longest_chain;
    *first = rival;
}

/* Tells the last caller of paths that pass through it. It tells the one before when it is left. */
static void pass_through(struct spreader *spreader, const struct ls_witness *earliest,
                         uint32_t longest)
{
    if (!spreader->callers.count)
        return;
    struct caller *caller = &spreader->callers.items[spreader->callers.count - 1];
    if (!caller->earliest || ls_witness_precedes(earliest, caller->earliest))
        caller->earliest = earliest;
    caller->longest = LS_MAX(caller->longest, longest);
}

static bool leave_frames(struct spreader *spreader, size_t kept)
{
    spreader->places.count = kept;
    while (spreader->callers.count) {
        const struct caller *caller = &spreader->callers.items[spreader->callers.count - 1];
        if (caller->frame < kept)
            break;
        if (!settle(spreader, caller))
            return false;
        uint64_t *row = ls_hash_at(&spreader->rows, caller->row);
        note_witness(spreader, caller, row);
        note_length(spreader, row, caller->longest - caller->place);
        spreader->caller_of_row.items[caller->row] = 0;
        spreader->callers.count--;
        pass_through(spreader, caller->earliest, caller->longest);
    }
    return true;
}

static bool add_caller(struct spreader *spreader, struct caller caller, const uint64_t *code_key)
{
    uint64_t key[LS_MAX_KEY_WORDS];
    for (unsigned word = 0; word < spreader->plan->key_words; word++)
        key[word] = spreader->group->base[word] | code_key[word];
    size_t known = spreader->rows.count;
    const uint64_t *row = ls_hash_put(&spreader->rows, key);
    if (!row)
        return false;
    caller.row = (uint32_t)ls_hash_index(&spreader->rows, row);
    caller.is_new = spreader->rows.count > known;
    while (spreader->caller_of_row.count <= caller.row)
        if (!LS_PUSH(&spreader->caller_of_row, 0))
            return false;
    if (spreader->caller_of_row.items[caller.row])
        return true;
    spreader->caller_of_row.items[caller.row] = (uint32_t)spreader->callers.count + 1;
    return LS_PUSH(&spreader->callers, caller);
}

static uint32_t steps_so_far(const struct spreader *spreader)
{
    return spreader->places.count ? spreader->places.items[spreader->places.count - 1] : 0;
}

static bool enter_frame(struct spreader *spreader, uint32_t index)
{
    const struct site *site = &spreader->sites[index];
    uint32_t place = steps_so_far(spreader);
    for (uint32_t step = 0; site->allowed && step < site->count; step++) {
        struct caller caller = {
            .frame = (uint16_t)spreader->places.count,
            .step = (uint16_t)step,
            .site = index,
            .place = place + step,
            .first = spreader->path,
            .latency_before = spreader->latency,
        };
        size_t key = site->first + (size_t)step * spreader->plan->key_words;
        if (!add_caller(spreader, caller, &spreader->code_keys.items[key]))
            return false;
    }
    return LS_PUSH(&spreader->places, place + site->count);
}

/* The sample's own row has it already, with its whole chain, and must not get it as a caller. */
static bool spare_own_row(struct spreader *spreader, uint32_t row, uint64_t latency)
{
    note_length(spreader, ls_hash_at(&spreader->rows, row), steps_so_far(spreader));
    if (row >= spreader->caller_of_row.count || !spreader->caller_of_row.items[row])
        return true;
    struct caller *caller = &spreader->callers.items[spreader->caller_of_row.items[row] - 1];
    if (!settle(spreader, caller))
        return false;
    caller->first = spreader->path + 1;
    caller->latency_before = spreader->latency + latency;
    return true;
}

static bool spread_path(struct spreader *spreader, const struct ls_call_path *path)
{
    size_t shared = 0;
    while (shared < LS_MIN(spreader->places.count, path->length) &&
           path->sites[shared] == path[-1].sites[shared])
        shared++;
    if (!leave_frames(spreader, shared))
        return false;
    for (size_t frame = shared; frame < path->length; frame++)
        if (!enter_frame(spreader, path->sites[frame]))
            return false;

    const struct ls_stack *stack = &spreader->stacks[path->tally];
    pass_through(spreader, &stack->first, steps_so_far(spreader));
    const struct ls_call_tally *tally = ls_hash_at(&spreader->calls->tallies, path->tally);
    struct ls_gathered_id id = ls_gathered_unpack(tally->row);
    if (!id.callers_only && !spare_own_row(spreader, id.row, stack->latency))
        return false;
    spreader->latency += stack->latency;
    spreader->path++;
    return true;
}

/* Spreads the group that begins at the current path. */
static bool spread_group(struct spreader *spreader)
{
    const struct ls_call_path *paths = spreader->calls->paths.items;
    size_t end = spreader->calls->paths.count;
    uint64_t group = paths[spreader->path].group;
    spreader->group = ls_hash_at(&spreader->groups, group);
    spreader->id = ls_gathered_unpack(spreader->group->table);
    spreader->sheet = &spreader->state->sheets.items[spreader->id.sheet];
    spreader->rows = spreader->sheet->gathered[spreader->owner];
    bool fine = true;
    while (fine && spreader->path < end && paths[spreader->path].group == group) {
        const struct ls_call_path *ahead = &paths[LS_MIN(spreader->path + PREFETCH_AHEAD, end - 1)];
        __builtin_prefetch(ahead->sites);
        __builtin_prefetch(&spreader->stacks[ahead->tally]);
        __builtin_prefetch(ls_hash_at(&spreader->calls->tallies, ahead->tally));
        fine = spread_path(spreader, &paths[spreader->path]);
    }
    spreader->sheet->gathered[spreader->owner] = spreader->rows;
    return fine && leave_frames(spreader, 0);
}

struct job {
    struct ls_report_state *state;
    const struct ls_stacks *stacks;
};

static struct ls_error *spread_worker(void *context, unsigned worker, size_t owner)
{
    const struct job *job = context;
    size_t group_size = sizeof(struct group) + job->state->plan.key_words * sizeof(uint64_t);
    LS_AUTO(spreader_free)
    struct spreader spreader = {
        .state = job->state,
        .plan = &job->state->plan,
        .owner = (unsigned)owner,
        .calls = &job->state->chains->workers[owner],
        .stacks = job->stacks[owner].list.items,
        .groups = ls_hash_of(group_size, group_size),
    };
    spreader.sites = calloc(spreader.calls->sites.count + 1, sizeof(*spreader.sites));
    LS_NEED(spreader.sites);
    for (size_t i = 0; i < spreader.calls->sites.count; i++)
        LS_NEED(add_site(&spreader, worker, i));
    for (size_t i = 0; i < spreader.calls->tallies.count; i++)
        LS_NEED(add_path(&spreader, i));
    LS_NEED(ls_call_paths_sort(spreader.calls, 0));
    while (spreader.path < spreader.calls->paths.count)
        LS_NEED(spread_group(&spreader));
    return NULL;
}

struct ls_error *ls_report_add_callers(struct ls_report_state *state,
                                       const struct ls_stacks *stacks)
{
    unsigned threads = state->session->threads;
    return ls_parallel_for(threads, threads, spread_worker, &(struct job){state, stacks});
}
