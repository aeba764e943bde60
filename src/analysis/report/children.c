#include "analysis/report/children.h"

#include "analysis/call_store.h"
#include "base/pool.h"

/* The functions that run at one frame: a run of the spreader's code keys, in the graph's order. */
struct site {
    size_t first;
    uint32_t count;
    bool allowed; /* by the filter */
};

/* Spreads one worker's stacks over the rows of their frames. */
struct spreader {
    struct ls_report_state *state;
    const struct ls_plan *plan;
    unsigned owner;
    const struct ls_call_worker *calls;
    uint64_t code_mask[LS_MAX_KEY_WORDS]; /* the bits of a row's key that a frame replaces */
    struct site *sites;                   /* one for each of those in `calls` */
    LS_VECTOR(uint64_t) code_keys;
    LS_VECTOR(uint32_t) stamps; /* for each row, the last stack that was added to it, plus 1 */
    struct ls_activations activations;
};

/* One stack on its way down its chain. */
struct walk {
    const struct ls_stack *stack;
    const struct ls_call_tally *tally;
    struct ls_gathered_id id;
    struct ls_sheet *sheet;
    struct ls_hash *rows;
    uint64_t base[LS_MAX_KEY_WORDS]; /* the sample's key, less its code */
    struct ls_call_tail tail;
    uint16_t place;
    uint16_t length; /* of the chain, inlined functions included */
};

bool ls_stacks_add(struct ls_stacks *stacks, const struct ls_report_state *state, unsigned worker,
                   const struct ls_access *access, struct ls_gathered_id id)
{
    const struct ls_batch *batch = access->batch;
    uint32_t tally;
    if (!ls_call_chains_tally(state->chains, worker, batch, access->row, ls_gathered_pack(id),
                              access->cost, &tally))
        return false;
    bool is_new = tally == stacks->list.count;
    if (is_new && !LS_PUSH(&stacks->list, (struct ls_stack){0}))
        return false;
    struct ls_stack *stack = &stacks->list.items[tally];
    struct ls_witness witness = {
        batch->when[access->row], {batch->order[access->row]}, .member = id.member};
    if (is_new || ls_witness_precedes(&witness, &stack->first)) {
        ls_witness_complete(batch, access->row, &witness);
        stack->first = witness;
    }
    if (state->plan.children_latency)
        state->plan.children_latency->field->add(access, &stack->latency);
    return true;
}

static void spreader_free(struct spreader *spreader)
{
    free(spreader->sites);
    ls_vector_free(&spreader->code_keys);
    ls_vector_free(&spreader->stamps);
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
        size_t index = options->order == LS_CALLS_CALLER ? i : site.count - 1 - i;
        struct ls_code code = {frame->mapping, frame->address, &running->list.items[index]};
        if (!add_code_key(spreader, &context, &code))
            return false;
    }
    spreader->sites[number] = site;
    return true;
}

/* Says that a stack has been added to a row, and yields whether that is news. */
static bool stamp(struct spreader *spreader, size_t row, uint32_t tally, bool *is_new)
{
    while (spreader->stamps.count <= row)
        if (!LS_PUSH(&spreader->stamps, 0))
            return false;
    *is_new = spreader->stamps.items[row] != tally + 1;
    spreader->stamps.items[row] = tally + 1;
    return true;
}

static void note_length(const struct spreader *spreader, const struct walk *walk, uint64_t *row)
{
    struct ls_witness *first = ls_row_witness(spreader->plan, row);
    if (!walk->id.member)
        first->longest_chain = LS_MAX(first->longest_chain, (uint16_t)(walk->length - walk->place));
}

static void note_witness(const struct walk *walk, const struct ls_frame *frame, bool is_first,
                         struct ls_witness *first)
{
    struct ls_witness caller = walk->stack->first;
    caller.place = (uint16_t)(walk->place + 1);
    if (!is_first && !ls_witness_precedes(&caller, first))
        return;
    caller.ip = frame->address;
    caller.code_map = frame->mapping;
    caller.mode = (uint8_t)frame->mode;
    caller.longest_chain = first->longest_chain;
    *first = caller;
}

static bool add_to_caller(struct spreader *spreader, const struct walk *walk,
                          const struct ls_frame *frame, const uint64_t *code_key)
{
    const struct ls_plan *plan = spreader->plan;
    uint64_t key[LS_MAX_KEY_WORDS];
    for (unsigned word = 0; word < plan->key_words; word++)
        key[word] = walk->base[word] | code_key[word];
    size_t known = walk->rows->count;
    uint64_t *row = ls_hash_put(walk->rows, key);
    if (!row)
        return false;
    struct ls_gathered_id id = {(uint32_t)ls_hash_index(walk->rows, row), walk->id.sheet};
    bool is_new;
    if (!stamp(spreader, id.row, walk->tail.tally, &is_new))
        return false;
    if (!is_new)
        return true;

    note_witness(walk, frame, walk->rows->count > known, ls_row_witness(plan, row));
    note_length(spreader, walk, row);
    row[ls_sum_word(plan, walk->id.member, LS_SUM_CHILDREN)] += walk->tally->weight.period;
    if (plan->children_latency) {
        /* The totals will add up all rows, but must count each sample once. */
        unsigned word = ls_sum_word(plan, walk->id.member, plan->children_latency->sum);
        row[word] += walk->stack->latency;
        __atomic_fetch_sub(&walk->sheet->totals[word], walk->stack->latency, __ATOMIC_RELAXED);
    }
    return walk->id.member || spreader->state->options->calls.style == LS_CALLS_NONE ||
           ls_call_chains_add_tail(spreader->state->chains, spreader->owner, ls_gathered_pack(id),
                                   walk->tail);
}

static bool walk_chain(struct spreader *spreader, struct walk *walk, const uint32_t *sites,
                       size_t count)
{
    for (; walk->tail.frames < count; walk->tail.frames++) {
        uint32_t index = sites[walk->tail.frames];
        const struct site *site = &spreader->sites[index];
        const struct ls_frame *frame = ls_hash_at(&spreader->calls->sites, index);
        for (size_t step = 0; step < site->count; step++, walk->place++) {
            size_t key = site->first + step * spreader->plan->key_words;
            walk->tail.steps = (uint16_t)step;
            if (site->allowed &&
                !add_to_caller(spreader, walk, frame, &spreader->code_keys.items[key]))
                return false;
        }
    }
    return true;
}

static bool spread_stack(struct spreader *spreader, const struct ls_stack *stack, uint32_t index)
{
    struct walk walk; /* its key is too long to clear for each stack */
    walk.stack = stack;
    walk.tally = ls_hash_at(&spreader->calls->tallies, index);
    walk.id = ls_gathered_unpack(walk.tally->row);
    walk.sheet = &spreader->state->sheets.items[walk.id.sheet];
    walk.rows = &walk.sheet->gathered[spreader->owner];
    walk.tail = (struct ls_call_tail){.tally = index};
    walk.place = walk.length = 0;

    size_t count;
    const uint32_t *sites = ls_call_sites(spreader->calls, walk.tally, &count);
    for (size_t i = 0; i < count; i++)
        walk.length = (uint16_t)(walk.length + spreader->sites[sites[i]].count);
    uint64_t *own = ls_hash_at(walk.rows, walk.id.row);
    for (unsigned word = 0; word < spreader->plan->key_words; word++)
        walk.base[word] = own[word] & ~spreader->code_mask[word];
    if (!walk.id.callers_only) {
        bool is_new;
        if (!stamp(spreader, walk.id.row, index, &is_new))
            return false;
        note_length(spreader, &walk, own);
    }
    return walk_chain(spreader, &walk, sites, count);
}

struct job {
    struct ls_report_state *state;
    const struct ls_stacks *stacks;
};

static struct ls_error *spread_worker(void *context, unsigned worker, size_t owner)
{
    const struct job *job = context;
    LS_AUTO(spreader_free)
    struct spreader spreader = {job->state, &job->state->plan, (unsigned)owner,
                                &job->state->chains->workers[owner]};
    spreader.sites = calloc(spreader.calls->sites.count + 1, sizeof(*spreader.sites));
    LS_NEED(spreader.sites);
    for (size_t i = 0; i < spreader.calls->sites.count; i++)
        LS_NEED(add_site(&spreader, worker, i));
    for (uint32_t i = 0; i < job->stacks[owner].list.count; i++)
        LS_NEED(spread_stack(&spreader, &job->stacks[owner].list.items[i], i));
    return NULL;
}

struct ls_error *ls_report_add_callers(struct ls_report_state *state,
                                       const struct ls_stacks *stacks)
{
    unsigned threads = state->session->threads;
    return ls_parallel_for(threads, threads, spread_worker, &(struct job){state, stacks});
}
