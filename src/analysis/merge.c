#include "analysis/merge.h"

#include "base/pool.h"

/* `when` above `order`, so that one comparison without a branch orders two accesses. */
typedef unsigned __int128 moment;
#define NEVER (~(moment)0)

struct item {
    moment at;
    size_t offset;
    size_t length;
};

/* One chunk's items, in order. */
struct run {
    LS_VECTOR(struct item) items;
    struct ls_text bytes;
    size_t next;
};

struct head {
    moment at; /* of the run's next item */
    struct run *run;
};

struct chunk {
    moment start;
    size_t index;
};

struct merge {
    struct ls_session *session;
    const struct ls_ordered_pass *pass;
    struct chunk *chunks; /* by start */
    size_t chunk_count;
    struct run **filling;          /* by worker */
    LS_VECTOR(struct head) heap;   /* the runs that have items left, earliest first */
    LS_VECTOR(struct run *) spare; /* has room for every run in the heap */
};

static void destroy_run(struct run *run)
{
    if (!run)
        return;
    ls_vector_free(&run->items);
    ls_text_free(&run->bytes);
    free(run);
}

static void free_merge(struct merge *merge)
{
    for (unsigned i = 0; merge->filling && i < merge->session->threads; i++)
        destroy_run(merge->filling[i]);
    LS_FOR_EACH(head, &merge->heap)
        destroy_run(head->run);
    LS_FOR_EACH(run, &merge->spare)
        destroy_run(*run);
    ls_vector_free(&merge->heap);
    ls_vector_free(&merge->spare);
    free(merge->filling);
    free(merge->chunks);
}

static moment moment_of(const struct ls_batch *batch, size_t row)
{
    return (moment)batch->when[row] << 64 | batch->order[row];
}

static void report(const struct merge *merge, const char *stage, size_t done, size_t total)
{
    const struct ls_progress *progress = &merge->session->progress;
    if (progress->update)
        progress->update(progress->context, stage, done, total);
}

static struct ls_error *note_start(void *context, unsigned worker, struct ls_batch *batch)
{
    (void)worker;
    moment *start = context;
    moment earliest = *start;
    for (size_t row = 0; row < batch->count; row++)
        earliest = LS_MIN(earliest, moment_of(batch, row));
    *start = earliest;
    return NULL;
}

static struct ls_error *find_start(void *context, unsigned worker, size_t index)
{
    struct merge *merge = context;
    merge->chunks[index] = (struct chunk){NEVER, index};
    struct ls_pass pass = {
        .columns = LS_COLUMN(WHEN) | LS_COLUMN(ORDER),
        .visit = note_start,
        .context = &merge->chunks[index].start,
    };
    report(merge, "Ordering samples", index, merge->chunk_count);
    return ls_session_scan_chunk(merge->session, &pass, worker, index);
}

static int compare_chunks(const void *left, const void *right)
{
    return LS_COMPARE(((const struct chunk *)left)->start, ((const struct chunk *)right)->start);
}

static int compare_items(const void *left, const void *right)
{
    return LS_COMPARE(((const struct item *)left)->at, ((const struct item *)right)->at);
}

static struct ls_error *encode_batch(void *context, unsigned worker, struct ls_batch *batch)
{
    const struct merge *merge = context;
    struct run *run = merge->filling[worker];
    LS_NEED(LS_RESERVE(&run->items, batch->count));
    for (size_t row = 0; row < batch->count; row++) {
        size_t offset = run->bytes.length;
        merge->pass->encode(merge->pass->context, worker, batch, row, &run->bytes);
        if (run->bytes.length > offset)
            run->items.items[run->items.count++] =
                (struct item){moment_of(batch, row), offset, run->bytes.length - offset};
    }
    LS_NEED(!run->bytes.failed);
    return NULL;
}

static bool is_in_order(const struct run *run)
{
    for (size_t i = 1; i < run->items.count; i++)
        if (run->items.items[i].at < run->items.items[i - 1].at)
            return false;
    return true;
}

static struct ls_error *fill_run(void *context, unsigned worker, size_t task)
{
    struct merge *merge = context;
    if (!merge->filling[worker])
        LS_NEED(merge->filling[worker] = calloc(1, sizeof(struct run)));
    struct run *run = merge->filling[worker];
    run->items.count = run->bytes.length = run->next = 0;

    struct ls_pass pass = {
        .columns = merge->pass->columns | LS_COLUMN(WHEN) | LS_COLUMN(ORDER),
        .visit = encode_batch,
        .context = merge,
    };
    LS_TRY(ls_session_scan_chunk(merge->session, &pass, worker, merge->chunks[task].index));
    if (!is_in_order(run))
        LS_SORT(&run->items, compare_items);
    return NULL;
}

static void sift_up(struct head *heap, size_t hole, struct head head)
{
    for (; hole && head.at < heap[(hole - 1) / 2].at; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = head;
}

/* A run's next item is usually later than most others, so go to the bottom first, and then up. */
static void replace_top(struct head *heap, size_t count, struct head head)
{
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += heap[LS_MIN(child + 1, count - 1)].at < heap[child].at;
        heap[hole] = heap[child];
        hole = child;
    }
    sift_up(heap, hole, head);
}

static struct ls_error *emit_before(struct merge *merge, moment limit)
{
    struct head *heap = merge->heap.items;
    while (merge->heap.count && (heap->at < limit || limit == NEVER)) {
        struct run *run = heap->run;
        const struct item *item = &run->items.items[run->next++];
        LS_TRY(
            merge->pass->emit(merge->pass->context, run->bytes.bytes + item->offset, item->length));

        struct head head;
        if (run->next < run->items.count) {
            /* The hardware cannot follow this many streams. */
            const char *bytes = run->bytes.bytes + item[1].offset;
            for (size_t done = 0; done < item[1].length; done += 64)
                __builtin_prefetch(bytes + done);
            __builtin_prefetch(bytes + item[1].length);
            __builtin_prefetch(item + 2);
            head = (struct head){item[1].at, run};
        } else {
            merge->spare.items[merge->spare.count++] = run;
            head = heap[--merge->heap.count];
        }
        replace_top(heap, merge->heap.count, head);
    }
    return NULL;
}

/* Takes a worker's run, and emits all that no later chunk can come before. */
static struct ls_error *merge_run(void *context, unsigned worker, size_t task)
{
    struct merge *merge = context;
    struct run *run = merge->filling[worker];
    if (run->items.count) {
        LS_NEED(LS_RESERVE(&merge->heap, 1) && LS_RESERVE(&merge->spare, merge->heap.count + 1));
        sift_up(merge->heap.items, merge->heap.count++, (struct head){run->items.items->at, run});
        merge->filling[worker] =
            merge->spare.count ? merge->spare.items[--merge->spare.count] : NULL;
    }
    report(merge, merge->pass->stage, task, merge->chunk_count);
    return emit_before(merge,
                       task + 1 < merge->chunk_count ? merge->chunks[task + 1].start : NEVER);
}

struct ls_error *ls_session_scan_in_order(struct ls_session *session,
                                          const struct ls_ordered_pass *pass)
{
    LS_AUTO(free_merge)
    struct merge merge = {
        .session = session,
        .pass = pass,
        .chunks = calloc(session->source->chunk_count + 1, sizeof(*merge.chunks)),
        .chunk_count = session->source->chunk_count,
        .filling = calloc(session->threads, sizeof(*merge.filling)),
    };
    LS_NEED(merge.chunks && merge.filling);

    LS_TRY(ls_parallel_for(session->threads, merge.chunk_count, find_start, &merge));
    qsort(merge.chunks, merge.chunk_count, sizeof(*merge.chunks), compare_chunks);
    while (merge.chunk_count && merge.chunks[merge.chunk_count - 1].start == NEVER)
        merge.chunk_count--;
    return ls_parallel_ordered(session->threads, merge.chunk_count, fill_run, merge_run, &merge);
}
