/*
 * Sorts a finding's tallies into objects and parts. Threads each take a slice of a long list, and
 * then whole parts.
 */
#include "analysis/explain/part.h"
#include "base/align.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    LEAST_SLICE = 2048, /* tallies */
};

struct found_part {
    struct part_key {
        uint64_t object;
        uint64_t part;
    } key;
    const struct ls_tally *first;
    size_t rows;
    /* In a slice's table: */
    size_t part; /* its index in the finding */
    size_t next; /* where its next row goes, among the part's */
};

struct instance {
    uint64_t object_key;
    struct ls_place start;
};

struct slice {
    alignas(LS_APART) size_t from;
    size_t to;
    struct ls_hash parts;
    struct ls_hash instances;
    struct ls_arena arena; /* of the worker with its number; it passes to the findings */
};

struct work {
    struct ls_describer *describer;
    const ls_tally_list *tallies;
    struct ls_finding *finding;
    struct slice *slices;
    unsigned slice_count;
    struct ls_part_row *rows;  /* in the tallies' order, with parts by their slice's numbers */
    struct ls_part_row *dealt; /* by part */
    LS_VECTOR(struct ls_part_rows) spans; /* of those, for each part */
    struct ls_hash objects;
    struct ls_hash parts;
};

static void free_work(struct work *work)
{
    for (unsigned i = 0; i < work->slice_count; i++) {
        ls_hash_free(&work->slices[i].parts);
        ls_hash_free(&work->slices[i].instances);
        pthread_mutex_lock(&work->describer->lock);
        ls_arena_adopt(&work->describer->findings->arena, &work->slices[i].arena);
        pthread_mutex_unlock(&work->describer->lock);
    }
    free(work->slices);
    free(work->rows);
    free(work->dealt);
    ls_vector_free(&work->spans);
    ls_hash_free(&work->objects);
    ls_hash_free(&work->parts);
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

static struct ls_error *note_instance(const struct work *work, struct slice *slice,
                                      const struct ls_tally *tally)
{
    struct instance instance = {tally->label->object_key,
                                ls_place_of(work->describer->session->timeline,
                                            (uint32_t)tally->pid, tally->touch.data_map,
                                            tally->touch.addr)};
    instance.start.offset -= tally->label->datum.offset;
    LS_NEED(ls_hash_put(&slice->instances, &instance));
    return nullptr;
}

static struct ls_error *read_slice(void *context, unsigned, size_t number)
{
    const struct work *work = context;
    struct slice *slice = &work->slices[number];
    const struct ls_tally *const *tallies = work->tallies->items;
    for (size_t i = slice->from; i < slice->to; i++) {
        ls_tally_prefetch(tallies[LS_MIN(i + LS_TALLIES_AHEAD, slice->to - 1)]);
        const struct ls_tally *tally = tallies[i];
        const struct ls_label *label = tally->label;
        struct part_key key = {label->object_key, label->part_key};
        if (!label->size)
            key.part = ls_hash_mix(key.part, offset_in_line(work->finding, tally->touch.addr));
        struct found_part *found = ls_hash_put(&slice->parts, &key);
        LS_NEED(found);
        if (!found->rows++)
            found->first = tally;
        if (ls_gives_instance(&label->datum))
            LS_TRY(note_instance(work, slice, tally));
        work->rows[i] = (struct ls_part_row){
            (uint32_t)ls_hash_index(&slice->parts, found), tally->tid, tally->code->key,
            kin_of(ls_tally_thread(work->describer, tally)), tally};
    }
    return nullptr;
}

static struct ls_error *add_object(struct work *work, const struct ls_tally *tally, size_t *index)
{
    const struct ls_label *label = tally->label;
    const struct ls_datum *datum = &label->datum;
    const uint64_t *known = ls_hash_put(&work->objects, &label->object_key);
    LS_NEED(known);
    *index = ls_hash_index(&work->objects, known);
    if (*index < work->finding->objects.count)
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
        .instances = label->is_named && !ls_gives_instance(datum),
    };
    if (!label->is_named && datum->storage == LS_STORAGE_FILE && work->finding->lines == 1) {
        uint64_t address = tally->touch.addr;
        pthread_mutex_lock(&work->describer->lock);
        object.name =
            ls_arena_printf(&work->slices->arena, "%s+0x%" PRIx64, object.name,
                            ls_address_in_file(work->describer, tally->touch.data_map, address) -
                                offset_in_line(work->finding, address));
        pthread_mutex_unlock(&work->describer->lock);
        LS_NEED(object.name);
    }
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

static struct ls_error *add_parts(struct work *work, const struct slice *slice)
{
    for (size_t i = 0; i < slice->parts.count; i++) {
        struct found_part *found = ls_hash_at(&slice->parts, i);
        struct found_part *sum = ls_hash_put(&work->parts, &found->key);
        LS_NEED(sum);
        if (!sum->rows)
            LS_TRY(add_part(work, found->first));
        found->part = ls_hash_index(&work->parts, sum);
        found->next = sum->rows;
        sum->rows += found->rows;
    }
    return nullptr;
}

/* A global is one instance, however many processes have it. */
static struct ls_error *count_instances(const struct work *work)
{
    struct ls_hash *all = &work->slices->instances;
    for (const struct slice *slice = work->slices + 1; slice < work->slices + work->slice_count;
         slice++)
        for (size_t i = 0; i < slice->instances.count; i++)
            LS_NEED(ls_hash_put(all, ls_hash_at(&slice->instances, i)));
    for (size_t i = 0; i < all->count; i++) {
        const struct instance *instance = ls_hash_at(all, i);
        const uint64_t *object = ls_hash_find(&work->objects, &instance->object_key);
        work->finding->objects.items[ls_hash_index(&work->objects, object)].instances++;
    }
    return nullptr;
}

static struct ls_error *deal_slice(void *context, unsigned, size_t number)
{
    const struct work *work = context;
    const struct slice *slice = &work->slices[number];
    for (size_t i = slice->from; i < slice->to; i++) {
        struct found_part *found = ls_hash_at(&slice->parts, work->rows[i].part);
        work->spans.items[found->part].from[found->next++] = work->rows[i];
    }
    return nullptr;
}

static struct ls_error *allocate_rows(struct ls_part_row **rows, size_t count)
{
    LS_NEED(*rows = reallocarray(nullptr, count + 1, sizeof(**rows)));
    ls_prefer_huge_pages(*rows, count * sizeof(**rows));
    return nullptr;
}

static struct ls_error *deal_rows(struct work *work)
{
    LS_TRY(allocate_rows(&work->dealt, work->tallies->count));
    struct ls_part_row *from = work->dealt;
    for (size_t i = 0; i < work->parts.count; i++) {
        const struct found_part *sum = ls_hash_at(&work->parts, i);
        LS_NEED(LS_PUSH(&work->spans, (struct ls_part_rows){from, from + sum->rows}));
        from += sum->rows;
    }
    LS_TRY(ls_parallel_for(work->slice_count, work->slice_count, deal_slice, work));
    free(LS_STEAL(work->rows));
    return nullptr;
}

static struct ls_error *fill_part(void *context, unsigned worker, size_t part)
{
    const struct work *work = context;
    return ls_fill_part(work->describer, work->finding, part, work->spans.items[part],
                        &work->slices[worker].arena);
}

static struct ls_error *cut_slices(struct work *work)
{
    size_t tallies = work->tallies->count;
    size_t count = LS_MIN(tallies / LEAST_SLICE + 1, (size_t)work->describer->session->threads);
    LS_NEED(work->slices = ls_calloc_apart(count, sizeof(struct slice)));
    for (size_t i = 0; i < count; i++)
        work->slices[work->slice_count++] = (struct slice){
            .from = tallies * i / count,
            .to = tallies * (i + 1) / count,
            .parts = ls_hash_of(sizeof(struct part_key), sizeof(struct found_part)),
            .instances = ls_hash_of(sizeof(struct instance), sizeof(struct instance)),
        };
    return nullptr;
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
        .tallies = tallies,
        .finding = finding,
        .objects = ls_hash_of(sizeof(uint64_t), sizeof(uint64_t)),
        .parts = ls_hash_of(sizeof(struct part_key), sizeof(struct found_part)),
    };
    LS_TRY(cut_slices(&work));
    LS_TRY(allocate_rows(&work.rows, tallies->count));
    LS_TRY(ls_parallel_for(work.slice_count, work.slice_count, read_slice, &work));
    for (unsigned i = 0; i < work.slice_count; i++)
        LS_TRY(add_parts(&work, &work.slices[i]));
    LS_TRY(count_instances(&work));
    LS_TRY(deal_rows(&work));
    LS_TRY(ls_parallel_for(work.slice_count, finding->parts.count, fill_part, &work));
    LS_SORT(&finding->parts, compare_parts);
    pthread_mutex_lock(&describer->lock);
    struct ls_error *error = ls_name_finding(describer, finding);
    pthread_mutex_unlock(&describer->lock);
    return error;
}
