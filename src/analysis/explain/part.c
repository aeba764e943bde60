#include "analysis/explain/part.h"

#include "base/sort.h"

enum {
    MOST_LIKE_THREADS = 4, /* more are summed */
};

struct work {
    struct ls_describer *describer;
    const struct ls_finding *finding;
    struct ls_part *part;
    struct ls_part_rows rows;
    struct ls_arena *arena;
    struct ls_hash chains;
};

struct chain_count {
    uint64_t digest;
    uint64_t samples;
};

static uint64_t samples_of(const struct ls_tally *tally)
{
    return LS_MAX(LS_MAX(tally->reads, tally->writes), tally->cost.samples);
}

static inline int compare_rows(const void *left, const void *right)
{
    const struct ls_part_row *a = left, *b = right;
    if (a->site != b->site)
        return LS_COMPARE(a->site, b->site);
    if (a->kin != b->kin)
        return LS_COMPARE(a->kin, b->kin);
    return LS_COMPARE(a->tid, b->tid);
}

static struct ls_error *find_commonest_chain(struct work *work, struct ls_part_rows span,
                                             const struct ls_callers **commonest)
{
    uint64_t most = 0;
    for (const struct ls_part_row *row = span.from; row < span.to; row++) {
        const struct ls_callers *callers = row->tally->callers;
        if (!callers)
            continue;
        uint64_t digest = ls_hash_mix(callers->digest, (uint64_t)(span.from - work->rows.from));
        struct chain_count *count = ls_hash_put(&work->chains, &digest);
        LS_NEED(count);
        count->samples += samples_of(row->tally);
        if (count->samples > most) {
            most = count->samples;
            *commonest = callers;
        }
    }
    return nullptr;
}

static struct ls_error *name_callers(struct work *work, const struct ls_callers *chain,
                                     struct ls_accessor *accessor)
{
    struct ls_code_site *callers = ls_arena_array(work->arena, chain->count, sizeof(*callers));
    LS_NEED(callers);
    for (size_t i = 0; i < chain->count; i++) {
        /* A return address may already belong to the next line. */
        const struct ls_frame *frame = &chain->frames[i];
        const struct ls_known_site *known =
            ls_site_of(work->describer, frame->mapping, frame->address - 1);
        LS_NEED(known);
        callers[i] = known->site;
        callers[i].ip = frame->address;
        callers[i].offset++;
        callers[i].in_file += callers[i].in_file != 0;
    }
    accessor->callers = callers;
    accessor->caller_count = chain->count;
    return nullptr;
}

static void add_to_share(const struct work *work, const struct ls_tally *tally,
                         struct ls_thread_share *share)
{
    share->pid = tally->pid;
    share->tid = tally->tid;
    share->name = ls_tally_thread(work->describer, tally);
    share->writes += tally->writes;
    if (tally->is_victim)
        ls_cost_add(&share->suffered, tally->cost);
}

static void add_to_part(const struct work *work, const struct ls_tally *tally)
{
    const struct ls_label *label = tally->label;
    struct ls_part *part = work->part;
    if (!label->size)
        part->size = LS_MAX(part->size, tally->touch.width);
    /* With no type, what lies at one offset of several lines is summed, and has no one name. */
    if (label->datum.variable && !label->type && work->finding->line_size &&
        label->offset != part->offset)
        part->full_name = label->object_name;
    part->is_slot |= tally->is_slot;
    part->truly_shared |= tally->truly_shared;
    ls_cost_add(&part->cost, tally->cost);
}

static struct ls_error *name_code(struct work *work, struct ls_part_rows span,
                                  struct ls_accessor *accessor)
{
    accessor->site = span.from->tally->code->site;
    accessor->site.ip = span.from->tally->touch.ip;

    const struct ls_callers *chain = nullptr;
    LS_TRY(find_commonest_chain(work, span, &chain));
    if (!chain)
        return nullptr;
    pthread_mutex_lock(&work->describer->lock);
    struct ls_error *error = name_callers(work, chain, accessor);
    pthread_mutex_unlock(&work->describer->lock);
    return error;
}

static struct ls_error *add_accessor(struct work *work, struct ls_part_rows span, uint32_t threads)
{
    const struct ls_tally *first = span.from->tally;
    struct ls_thread_share *share = ls_arena_array(work->arena, threads, sizeof(*share));
    LS_NEED(share);
    struct ls_accessor accessor = {
        .pid = first->pid,
        .tid = first->tid,
        .thread = ls_tally_thread(work->describer, first),
        .thread_count = threads,
        .shares = share,
    };
    for (const struct ls_part_row *row = span.from; row < span.to; row++) {
        accessor.reads += row->tally->reads;
        accessor.writes += row->tally->writes;
        accessor.atomic |= row->tally->atomic;
        accessor.is_victim |= row->tally->is_victim;
        ls_cost_add(&accessor.cost, row->tally->cost);
        share += row > span.from && row->tid != row[-1].tid;
        add_to_share(work, row->tally, share);
        add_to_part(work, row->tally);
    }
    LS_TRY(name_code(work, span, &accessor));
    LS_NEED(LS_PUSH(&work->part->accessors, accessor));
    return nullptr;
}

/* The rows are those of like threads, at one site, on one part. */
static struct ls_error *add_like_accessors(struct work *work, struct ls_part_rows span)
{
    uint32_t threads = 1;
    for (const struct ls_part_row *row = span.from + 1; row < span.to; row++)
        threads += row->tid != row[-1].tid;
    if (threads > MOST_LIKE_THREADS)
        return add_accessor(work, span, threads);
    for (struct ls_part_row *from = span.from, *to = from; from < span.to; from = to) {
        while (to < span.to && to->tid == from->tid)
            to++;
        LS_TRY(add_accessor(work, (struct ls_part_rows){from, to}, 1));
    }
    return nullptr;
}

static struct ls_error *add_accessors(struct work *work)
{
    struct ls_part_row *rows = work->rows.from;
    size_t count = (size_t)(work->rows.to - rows);
    LS_NEED(ls_sort(rows, count, sizeof(*rows), compare_rows));
    for (size_t from = 0, to = 0; from < count; from = to) {
        while (to < count && rows[to].site == rows[from].site && rows[to].kin == rows[from].kin) {
            ls_tally_prefetch(rows[LS_MIN(to + LS_TALLIES_AHEAD, count - 1)].tally);
            to++;
        }
        LS_TRY(add_like_accessors(work, (struct ls_part_rows){rows + from, rows + to}));
    }
    return nullptr;
}

static int compare_accessors(const void *left, const void *right)
{
    const struct ls_accessor *a = left, *b = right;
    if (a->cost.weight != b->cost.weight)
        return LS_COMPARE(b->cost.weight, a->cost.weight);
    if (a->cost.samples != b->cost.samples)
        return LS_COMPARE(b->cost.samples, a->cost.samples);
    if (a->reads + a->writes != b->reads + b->writes)
        return LS_COMPARE(b->reads + b->writes, a->reads + a->writes);
    return a->tid != b->tid ? LS_COMPARE(a->tid, b->tid) : LS_COMPARE(a->site.ip, b->site.ip);
}

struct ls_error *ls_fill_part(struct ls_describer *describer, const struct ls_finding *finding,
                              size_t part, struct ls_part_rows rows, struct ls_arena *arena)
{
    /* A copy, since other threads write the parts beside it. */
    struct ls_part filled = finding->parts.items[part];
    struct work work = {describer, finding,
                        &filled,   rows,
                        arena,     ls_hash_of(sizeof(uint64_t), sizeof(struct chain_count))};
    struct ls_error *error = add_accessors(&work);
    ls_hash_free(&work.chains);
    LS_SORT(&filled.accessors, compare_accessors);
    finding->parts.items[part] = filled;
    return error;
}
