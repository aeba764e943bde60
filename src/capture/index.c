/*
 * A record can be found only from the one before it. To use all threads anyway, we guess a record
 * boundary every few megabytes and walk from each guess. A walk counts only if the one before it
 * ended exactly on its guess; otherwise that stretch is walked again. So the result is exact.
 */
#include "capture/index.h"

#include "base/pool.h"
#include "capture/decompress.h"

enum {
    SEGMENT_SIZE = 4 << 20,
};

struct indexer {
    struct ls_capture *capture;
    struct ls_extent data;
    size_t segment_count;
    uint64_t *starts;      /* of each segment, and then the data's end */
    struct ls_walk *walks; /* one for each worker */
    unsigned threads;
    uint64_t end; /* of the records taken so far */
    enum ls_walk_ending ending;
    LS_VECTOR(struct ls_extent) compressed;
};

static void indexer_free(struct indexer *indexer)
{
    for (unsigned i = 0; indexer->walks && i < indexer->threads; i++)
        ls_walk_free(&indexer->walks[i]);
    free(indexer->walks);
    free(indexer->starts);
    ls_vector_free(&indexer->compressed);
}

static struct ls_error *guess_start(void *context, unsigned, size_t segment)
{
    struct indexer *indexer = context;
    if (!segment)
        return nullptr;
    return ls_guess_record(indexer->capture, indexer->data.position + segment * SEGMENT_SIZE,
                           ls_extent_end(indexer->data), &indexer->starts[segment]);
}

/* A segment with no guess, as in trace data, joins the one before it. */
static struct ls_error *choose_segments(struct indexer *indexer)
{
    size_t count = LS_MAX(indexer->data.size / SEGMENT_SIZE, 1);
    indexer->starts = calloc(count + 1, sizeof(*indexer->starts));
    LS_NEED(indexer->starts);
    LS_TRY(ls_parallel_for(indexer->threads, count, guess_start, indexer));

    indexer->starts[indexer->segment_count++] = indexer->data.position;
    for (size_t i = 1; i < count; i++)
        if (indexer->starts[i])
            indexer->starts[indexer->segment_count++] = indexer->starts[i];
    indexer->starts[indexer->segment_count] = ls_extent_end(indexer->data);
    return nullptr;
}

static struct ls_error *walk_from(struct indexer *indexer, unsigned worker, size_t segment,
                                  uint64_t start)
{
    ls_walk_free(&indexer->walks[worker]);
    return ls_walk_records(indexer->capture, start, indexer->starts[segment + 1],
                           ls_extent_end(indexer->data), &indexer->walks[worker]);
}

static struct ls_error *walk_segment(void *context, unsigned worker, size_t segment)
{
    struct indexer *indexer = context;
    return walk_from(indexer, worker, segment, indexer->starts[segment]);
}

static struct ls_error *take_segment(void *context, unsigned worker, size_t segment)
{
    struct indexer *indexer = context;
    struct ls_capture *capture = indexer->capture;
    struct ls_walk *walk = &indexer->walks[worker];
    if (indexer->ending)
        return nullptr;
    if (walk->start != indexer->end)
        LS_TRY(walk_from(indexer, worker, segment, indexer->end));

    indexer->end = walk->end;
    indexer->ending = walk->ending;
    for (int type = 0; type < LS_RECORD_TYPES; type++)
        capture->record_counts[type] += walk->record_counts[type];
    ls_arena_adopt(&capture->arena, &walk->bodies);
    LS_NEED(LS_APPEND(&capture->chunks, &walk->chunks) &&
            LS_APPEND(&capture->aux_buffers, &walk->aux_buffers) &&
            LS_APPEND(&capture->records, &walk->records) &&
            LS_APPEND(&indexer->compressed, &walk->compressed));
    return nullptr;
}

static struct ls_error *run(struct indexer *indexer)
{
    indexer->end = indexer->data.position;
    indexer->walks = calloc(indexer->threads, sizeof(*indexer->walks));
    LS_NEED(indexer->walks);
    LS_TRY(choose_segments(indexer));
    LS_TRY(ls_parallel_ordered(indexer->threads, indexer->segment_count, walk_segment, take_segment,
                               indexer));
    struct ls_extent whole = {indexer->data.position, indexer->end - indexer->data.position};
    LS_NEED(LS_PUSH(&indexer->capture->stretches, whole));
    return nullptr;
}

struct ls_error *ls_index_records(struct ls_capture *capture, struct ls_extent data,
                                  unsigned threads, struct ls_shortfall *shortfall)
{
    LS_AUTO(indexer_free) struct indexer outer = {capture, data, .threads = threads};
    LS_TRY(run(&outer));
    if (!shortfall->ending)
        *shortfall = (struct ls_shortfall){outer.ending, capture->input.name, outer.end, false};
    if (!outer.compressed.count)
        return nullptr;

    LS_AUTO(indexer_free) struct indexer inner = {capture, .threads = threads};
    bool damaged;
    LS_TRY(ls_decompress(&capture->input, outer.compressed.items, outer.compressed.count, threads,
                         &inner.data, &damaged));
    LS_TRY(run(&inner));
    if (!shortfall->ending)
        *shortfall = (struct ls_shortfall){damaged ? LS_WALK_DAMAGED : inner.ending,
                                           capture->input.name, 0, true};
    return nullptr;
}
