#include "analysis/explain/describe.h"

#include "base/sort.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    AHEAD = 8,             /* rows by which a prefetch leads */
    MOST_LIKE_THREADS = 4, /* more are summed */
};

/* A tally, with the keys that sort it into its part and its accessor. */
struct row {
    uint32_t part;
    int32_t tid;
    uint64_t site;
    uint64_t kin; /* threads whose names differ only in digits are alike */
    const struct ls_tally *tally;
};

struct span {
    const struct row *from;
    const struct row *to;
};

struct work {
    struct ls_describer *describer;
    struct ls_finding *finding;
    LS_VECTOR(struct row) rows;
    LS_VECTOR(uint64_t) object_keys;
    struct ls_hash found_parts;
    struct ls_hash instances;
    struct ls_hash chains;
    struct ls_arena arena; /* passes to the findings */
};

struct found_part {
    uint64_t object_key;
    uint64_t key;
};

struct chain_count {
    uint64_t digest;
    uint64_t samples;
};

static void free_work(struct work *work)
{
    ls_vector_free(&work->rows);
    ls_vector_free(&work->object_keys);
    ls_hash_free(&work->found_parts);
    ls_hash_free(&work->instances);
    ls_hash_free(&work->chains);
    pthread_mutex_lock(&work->describer->lock);
    ls_arena_adopt(&work->describer->findings->arena, &work->arena);
    pthread_mutex_unlock(&work->describer->lock);
}

static uint64_t samples_of(const struct ls_tally *tally)
{
    return LS_MAX(LS_MAX(tally->reads, tally->writes), tally->cost.samples);
}

/* Unless it is inlined first, gcc drops the call. */
__attribute__((always_inline)) static inline void prefetch_tally(const struct ls_tally *tally)
{
    __builtin_prefetch(&tally->touch);
    __builtin_prefetch(&tally->cost);
}

static const char *thread_name(const struct work *work, const struct ls_tally *tally)
{
    return tally->comm ? work->describer->session->timeline->comms.items[tally->comm] : nullptr;
}

static uint64_t kin_of(const char *name)
{
    uint64_t hash = 0;
    for (; name && *name; name++)
        if (!isdigit((uint8_t)*name))
            hash = ls_hash_mix(hash, (uint8_t)*name);
    return hash;
}

static uint64_t offset_in_line(const struct ls_finding *finding, uint64_t address)
{
    unsigned span = finding->line_size << (finding->kind == LS_ADJACENT_LINE_SHARING);
    return span ? address & (span - 1) : 0;
}

static struct ls_error *add_object(struct work *work, const struct ls_tally *tally, size_t *index)
{
    const struct ls_label *label = tally->label;
    const struct ls_datum *datum = &label->datum;
    for (*index = 0; *index < work->object_keys.count; ++*index)
        if (work->object_keys.items[*index] == label->object_key)
            return nullptr;
    const struct ls_file *file = &work->describer->session->timeline->files.items[datum->file];
    struct ls_object object = {
        .name = label->object_name,
        .is_named = label->is_named,
        .storage = datum->storage,
        .file = datum->storage == LS_STORAGE_GLOBAL ? file->short_name : nullptr,
        .reached_by = datum->reached_by,
        .type = datum->type,
        .declared = datum->declared,
        .size = label->is_named ? datum->size : 0,
    };
    if (!label->is_named && datum->storage == LS_STORAGE_FILE && work->finding->lines == 1) {
        uint64_t address = tally->touch.addr;
        pthread_mutex_lock(&work->describer->lock);
        object.name =
            ls_arena_printf(&work->arena, "%s+0x%" PRIx64, object.name,
                            ls_address_in_file(work->describer, tally->touch.data_map, address) -
                                offset_in_line(work->finding, address));
        pthread_mutex_unlock(&work->describer->lock);
        LS_NEED(object.name);
    }
    LS_NEED(LS_PUSH(&work->object_keys, label->object_key));
    LS_NEED(LS_PUSH(&work->finding->objects, object));
    return nullptr;
}

static struct ls_error *add_part(struct work *work, const struct ls_tally *tally)
{
    struct ls_finding *finding = work->finding;
    const struct ls_label *label = tally->label;
    uint64_t in_line = offset_in_line(finding, tally->touch.addr);
    struct ls_part part = {
        .name = label->name,
        .full_name = label->full_name,
        .type = label->type,
        .offset = label->is_named ? label->offset : in_line,
        .size = label->size,
        .line_offset = (int64_t)in_line,
    };
    if (label->is_named && finding->line_size)
        part.line_offset -= (int64_t)(label->datum.offset - label->offset);
    LS_TRY(add_object(work, tally, &part.object));
    LS_NEED(LS_PUSH(&finding->parts, part));
    return nullptr;
}

/* A global is one instance, however many processes have it. */
static struct ls_error *count_instance(struct work *work, const struct ls_tally *tally,
                                       size_t object)
{
    const struct ls_datum *datum = &tally->label->datum;
    struct ls_object *whole = &work->finding->objects.items[object];
    if (datum->variable || !datum->type || datum->index_unknown) {
        whole->instances = LS_MAX(whole->instances, (uint64_t)whole->is_named);
        return nullptr;
    }
    const struct ls_timeline *timeline = work->describer->session->timeline;
    struct ls_place start =
        ls_place_of(timeline, (uint32_t)tally->pid, tally->touch.data_map, tally->touch.addr);
    size_t known = work->instances.count;
    uint64_t key[] = {object, start.memory, start.offset - datum->offset};
    LS_NEED(ls_hash_put(&work->instances, key));
    whole->instances += work->instances.count - known;
    return nullptr;
}

static struct ls_error *add_row(struct work *work, const struct ls_tally *tally)
{
    const struct ls_label *label = tally->label;
    struct found_part key = {label->object_key, label->part_key};
    if (!label->size)
        key.key = ls_hash_mix(key.key, offset_in_line(work->finding, tally->touch.addr));
    const struct found_part *found = ls_hash_put(&work->found_parts, &key);
    LS_NEED(found);
    size_t index = ls_hash_index(&work->found_parts, found);
    if (index == work->finding->parts.count)
        LS_TRY(add_part(work, tally));

    struct ls_part *part = &work->finding->parts.items[index];
    if (!label->size)
        part->size = LS_MAX(part->size, tally->touch.width);
    /* With no type, what lies at one offset of several lines is summed, and has no one name. */
    if (label->datum.variable && !label->type && work->finding->line_size &&
        label->offset != part->offset)
        part->full_name = label->object_name;
    part->is_slot |= tally->is_slot;
    part->truly_shared |= tally->truly_shared;
    ls_cost_add(&part->cost, tally->cost);
    LS_TRY(count_instance(work, tally, part->object));

    struct row row = {(uint32_t)index, tally->tid, tally->code->key,
                      kin_of(thread_name(work, tally)), tally};
    LS_NEED(LS_PUSH(&work->rows, row));
    return nullptr;
}

static inline int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->part != b->part)
        return LS_COMPARE(a->part, b->part);
    if (a->site != b->site)
        return LS_COMPARE(a->site, b->site);
    if (a->kin != b->kin)
        return LS_COMPARE(a->kin, b->kin);
    return LS_COMPARE(a->tid, b->tid);
}

static struct ls_error *find_commonest_chain(struct work *work, struct span span,
                                             const struct ls_callers **commonest)
{
    uint64_t most = 0;
    for (const struct row *row = span.from; row < span.to; row++) {
        const struct ls_callers *callers = row->tally->callers;
        if (!callers)
            continue;
        uint64_t digest = ls_hash_mix(callers->digest, (uint64_t)(span.from - work->rows.items));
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
    struct ls_code_site *callers = ls_arena_array(&work->arena, chain->count, sizeof(*callers));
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
    share->name = thread_name(work, tally);
    share->writes += tally->writes;
    if (tally->is_victim)
        ls_cost_add(&share->suffered, tally->cost);
}

static struct ls_error *name_code(struct work *work, struct span span, struct ls_accessor *accessor)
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

static struct ls_error *add_accessor(struct work *work, struct span span, uint32_t threads)
{
    const struct ls_tally *first = span.from->tally;
    struct ls_thread_share *share = ls_arena_array(&work->arena, threads, sizeof(*share));
    LS_NEED(share);
    struct ls_accessor accessor = {
        .pid = first->pid,
        .tid = first->tid,
        .thread = thread_name(work, first),
        .thread_count = threads,
        .shares = share,
    };
    for (const struct row *row = span.from; row < span.to; row++) {
        accessor.reads += row->tally->reads;
        accessor.writes += row->tally->writes;
        accessor.atomic |= row->tally->atomic;
        accessor.is_victim |= row->tally->is_victim;
        ls_cost_add(&accessor.cost, row->tally->cost);
        share += row > span.from && row->tid != row[-1].tid;
        add_to_share(work, row->tally, share);
    }
    LS_TRY(name_code(work, span, &accessor));
    LS_NEED(LS_PUSH(&work->finding->parts.items[span.from->part].accessors, accessor));
    return nullptr;
}

/* The rows are those of like threads, at one site, on one part. */
static struct ls_error *add_like_accessors(struct work *work, struct span span)
{
    uint32_t threads = 1;
    for (const struct row *row = span.from + 1; row < span.to; row++)
        threads += row->tid != row[-1].tid;
    if (threads > MOST_LIKE_THREADS)
        return add_accessor(work, span, threads);
    for (const struct row *from = span.from, *to = from; from < span.to; from = to) {
        while (to < span.to && to->tid == from->tid)
            to++;
        LS_TRY(add_accessor(work, (struct span){from, to}, 1));
    }
    return nullptr;
}

static struct ls_error *add_accessors(struct work *work)
{
    LS_NEED(ls_sort(work->rows.items, work->rows.count, sizeof(struct row), compare_rows));
    const struct row *rows = work->rows.items;
    for (size_t from = 0, to = 0; from < work->rows.count; from = to) {
        while (to < work->rows.count && rows[to].part == rows[from].part &&
               rows[to].site == rows[from].site && rows[to].kin == rows[from].kin) {
            prefetch_tally(rows[LS_MIN(to + AHEAD, work->rows.count - 1)].tally);
            to++;
        }
        LS_TRY(add_like_accessors(work, (struct span){rows + from, rows + to}));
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

static int compare_parts(const void *left, const void *right)
{
    const struct ls_part *a = left, *b = right;
    if (a->object != b->object)
        return LS_COMPARE(a->object, b->object);
    return a->offset != b->offset ? LS_COMPARE(a->offset, b->offset) : LS_COMPARE(a->size, b->size);
}

struct ls_error *ls_describe(struct ls_describer *describer, const ls_tally_list *tallies,
                             struct ls_finding *finding)
{
    LS_AUTO(free_work)
    struct work work = {
        .describer = describer,
        .finding = finding,
        .found_parts = ls_hash_of(sizeof(struct found_part), sizeof(struct found_part)),
        .instances = ls_hash_of(3 * sizeof(uint64_t), 3 * sizeof(uint64_t)),
        .chains = ls_hash_of(sizeof(uint64_t), sizeof(struct chain_count)),
    };
    LS_NEED(LS_RESERVE(&work.rows, tallies->count));
    ls_prefer_huge_pages(work.rows.items, tallies->count * sizeof(*work.rows.items));
    for (size_t i = 0; i < tallies->count; i++) {
        prefetch_tally(tallies->items[LS_MIN(i + AHEAD, tallies->count - 1)]);
        LS_TRY(add_row(&work, tallies->items[i]));
    }
    LS_TRY(add_accessors(&work));
    LS_FOR_EACH(part, &finding->parts)
        LS_SORT(&part->accessors, compare_accessors);
    LS_SORT(&finding->parts, compare_parts);
    pthread_mutex_lock(&describer->lock);
    struct ls_error *error = ls_name_finding(describer, finding);
    pthread_mutex_unlock(&describer->lock);
    return error;
}
