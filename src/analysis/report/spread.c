/*
 * Walks along sorted paths, keeping the functions of the current one on a stack. A function is
 * entered once for all the paths that share the frames up to it, and gets their sum when it is
 * left.
 */
#include "analysis/call_store.h"
#include "analysis/report/children.h"

enum {
    PREFETCH_AHEAD = 4,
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

struct spreader {
    struct ls_report_state *state;
    const struct ls_plan *plan;
    struct ls_call_chains *chains;
    const struct ls_origins *origins;
    const struct ls_caller_keys *keys;
    unsigned worker;

    /* The current group. */
    struct ls_gathered_id id;
    uint64_t base[LS_MAX_KEY_WORDS]; /* the samples' key, less its code */
    struct ls_sheet *sheet;
    struct ls_hash rows; /* workers' tables stand side by side, so this is a copy */

    /* The current path. */
    uint32_t path;
    uint64_t latency;           /* of all paths before it */
    LS_VECTOR(uint32_t) places; /* the steps up to the end of each frame */
    LS_VECTOR(struct caller) callers;
    LS_VECTOR(uint32_t) caller_of_row; /* plus 1; 0 if the row is not on the path */
};

static void spreader_free(struct spreader *spreader)
{
    ls_vector_free(&spreader->places);
    ls_vector_free(&spreader->callers);
    ls_vector_free(&spreader->caller_of_row);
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
        ls_call_paths_weight(spreader->chains, caller->first, spreader->path).period;
    if (plan->children_latency) {
        /* The totals will add up all rows, but must count each sample once. */
        unsigned word = ls_sum_word(plan, id.member, plan->children_latency->sum);
        uint64_t latency = spreader->latency - caller->latency_before;
        row[word] += latency;
        __atomic_fetch_sub(&spreader->sheet->totals[word], latency, __ATOMIC_RELAXED);
    }
    id.row = caller->row;
    return id.member || spreader->state->options->calls.style == LS_CALLS_NONE ||
           LS_PUSH(&spreader->chains->workers[spreader->worker].tails,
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
    const struct ls_frame *frame = ls_hash_at(&spreader->chains->sites, caller->site);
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

static bool find_row(struct spreader *spreader, const uint64_t *key, uint32_t *row, bool *is_new)
{
    size_t known = spreader->rows.count;
    const uint64_t *found = ls_hash_put(&spreader->rows, key);
    if (!found)
        return false;
    *row = (uint32_t)ls_hash_index(&spreader->rows, found);
    *is_new = *row == known;
    while (spreader->caller_of_row.count <= *row)
        if (!LS_PUSH(&spreader->caller_of_row, 0))
            return false;
    return true;
}

static bool add_caller(struct spreader *spreader, struct caller caller, const uint64_t *code_key)
{
    uint64_t key[LS_MAX_KEY_WORDS];
    for (unsigned word = 0; word < spreader->plan->key_words; word++)
        key[word] = spreader->base[word] | code_key[word];
    if (!find_row(spreader, key, &caller.row, &caller.is_new))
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
    const struct ls_caller_site *site = &spreader->keys->sites[index];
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
        if (!add_caller(spreader, caller, site->keys + (size_t)step * spreader->plan->key_words))
            return false;
    }
    return LS_PUSH(&spreader->places, place + site->count);
}

/* The samples' own row has them already, with their whole chain, and gets nothing as a caller. */
static bool spare_own_row(struct spreader *spreader, const struct ls_origin *origin,
                          const uint64_t *key)
{
    uint32_t index;
    bool is_new;
    if (!find_row(spreader, key, &index, &is_new))
        return false;
    uint64_t *row = ls_hash_at(&spreader->rows, index);
    if (is_new)
        *ls_row_witness(spreader->plan, row) = origin->first;
    note_length(spreader, row, steps_so_far(spreader));
    if (!spreader->caller_of_row.items[index])
        return true;
    struct caller *caller = &spreader->callers.items[spreader->caller_of_row.items[index] - 1];
    if (!settle(spreader, caller))
        return false;
    caller->first = spreader->path + 1;
    caller->latency_before = spreader->latency + origin->latency;
    return true;
}

static const struct ls_origin *origin_of(const struct spreader *spreader,
                                         const struct ls_call_path *path)
{
    return &spreader->origins[path->owner].list.items[path->tally];
}

/* The packed id of the samples' own row, then its key. */
static const uint64_t *own_row_of(const struct spreader *spreader, const struct ls_call_path *path)
{
    size_t words = 1 + spreader->plan->key_words;
    return &spreader->origins[path->owner].rows.items[path->tally * words];
}

static bool spread_path(struct spreader *spreader, const struct ls_call_path *path)
{
    size_t shared = 0;
    for (size_t most = LS_MIN(spreader->places.count, path->length);
         shared < most && path->sites[shared] == path[-1].sites[shared];)
        shared++;
    if (!leave_frames(spreader, shared))
        return false;
    for (size_t frame = shared; frame < path->length; frame++)
        if (!enter_frame(spreader, path->sites[frame]))
            return false;

    const struct ls_origin *origin = origin_of(spreader, path);
    const uint64_t *own = own_row_of(spreader, path);
    pass_through(spreader, &origin->first, steps_so_far(spreader));
    if (!ls_gathered_unpack(own[0]).callers_only && !spare_own_row(spreader, origin, own + 1))
        return false;
    spreader->latency += origin->latency;
    spreader->path++;
    return true;
}

/* Paths are sorted by the hash of this only. */
static bool is_in_group(const struct spreader *spreader, const struct ls_call_path *path)
{
    const uint64_t *own = own_row_of(spreader, path);
    struct ls_gathered_id id = ls_gathered_unpack(own[0]);
    for (unsigned word = 0; word < spreader->plan->key_words; word++)
        if ((own[1 + word] & ~spreader->keys->code_mask[word]) != spreader->base[word])
            return false;
    return id.sheet == spreader->id.sheet && id.member == spreader->id.member;
}

/* Spreads the group that begins at the current path. */
static bool spread_group(struct spreader *spreader, size_t end)
{
    const struct ls_call_path *paths = spreader->chains->paths.items;
    const uint64_t *own = own_row_of(spreader, &paths[spreader->path]);
    spreader->id = ls_gathered_unpack(own[0]);
    spreader->id.callers_only = false;
    for (unsigned word = 0; word < spreader->plan->key_words; word++)
        spreader->base[word] = own[1 + word] & ~spreader->keys->code_mask[word];
    spreader->sheet = &spreader->state->sheets.items[spreader->id.sheet];
    spreader->rows = spreader->sheet->gathered[spreader->worker];

    bool fine = true;
    while (fine && spreader->path < end && is_in_group(spreader, &paths[spreader->path])) {
        const struct ls_call_path *ahead = &paths[LS_MIN(spreader->path + PREFETCH_AHEAD, end - 1)];
        __builtin_prefetch(ahead->sites);
        __builtin_prefetch(ahead->sites + ahead->length);
        __builtin_prefetch(origin_of(spreader, ahead));
        __builtin_prefetch(own_row_of(spreader, ahead));
        fine = spread_path(spreader, &paths[spreader->path]);
    }
    spreader->sheet->gathered[spreader->worker] = spreader->rows;
    return fine && leave_frames(spreader, 0);
}

struct ls_error *ls_report_spread(struct ls_report_state *state, const struct ls_origins *origins,
                                  const struct ls_caller_keys *keys, unsigned worker, size_t first,
                                  size_t end)
{
    LS_AUTO(spreader_free)
    struct spreader spreader = {state, &state->plan, state->chains,          origins,
                                keys,  worker,       .path = (uint32_t)first};
    while (spreader.path < end)
        LS_NEED(spread_group(&spreader, end));
    return nullptr;
}
