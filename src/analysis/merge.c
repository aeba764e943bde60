#include "analysis/merge.h"

#include "base/pool.h"

enum {
    /* One access in so many is a mark. Slices are measured in marks, and end at one. */
    MARK_BITS = 7,
    ROWS_A_MARK = 1 << MARK_BITS,
    ROWS_A_RUN = 4,    /* the least in a slice, on average, since it looks at every run */
    CHUNKS_AHEAD = 16, /* for each thread, past a chunk that is still being read */
};

struct chunk {
    ls_moment start;
    size_t index;
    bool admitted;
};

struct reading {
    struct chunk *chunk;
    struct ls_sorter *sorter;
    LS_VECTOR(struct ls_sorted_run) runs;
};

struct ls_merge {
    struct ls_session *session;
    uint64_t columns;
    const char *stage;
    struct chunk *chunks; /* by start */
    size_t chunk_count;
    size_t claimed;
    size_t admitted;                      /* all before this one are */
    struct reading *readings;             /* by worker */
    LS_VECTOR(struct ls_sorted_run) runs; /* those that no slice has ended */
    uint64_t run_serial;
    LS_VECTOR(ls_moment) marks; /* a heap, earliest first */
    /* The next slice, so far. */
    ls_moment from;
    ls_moment to;
    size_t rows;
};

void ls_merge_destroy(struct ls_merge *merge)
{
    if (!merge)
        return;
    for (unsigned i = 0; merge->readings && i < merge->session->threads; i++) {
        LS_FOR_EACH(run, &merge->readings[i].runs)
            free(run->rows);
        ls_vector_free(&merge->readings[i].runs);
    }
    LS_FOR_EACH(run, &merge->runs)
        free(run->rows);
    ls_vector_free(&merge->runs);
    ls_vector_free(&merge->marks);
    free(merge->readings);
    free(merge->chunks);
    free(merge);
}

static void report(const struct ls_merge *merge, const char *stage, size_t done)
{
    const struct ls_progress *progress = &merge->session->progress;
    if (progress->update)
        progress->update(progress->context, stage, done, merge->chunk_count);
}

static struct ls_error *note_start(void *context, unsigned, struct ls_batch *batch)
{
    ls_moment *start = context;
    ls_moment earliest = *start;
    for (size_t row = 0; row < batch->count; row++)
        earliest = LS_MIN(earliest, ls_moment_of(batch->when[row], batch->order[row]));
    *start = earliest;
    return nullptr;
}

static struct ls_error *find_start(void *context, unsigned worker, size_t index)
{
    struct ls_merge *merge = context;
    merge->chunks[index] = (struct chunk){LS_NEVER, index};
    struct ls_pass pass = {
        .columns = LS_MOMENT_COLUMNS,
        .visit = note_start,
        .context = &merge->chunks[index].start,
    };
    report(merge, "Ordering samples", index);
    return ls_session_scan_chunk(merge->session, &pass, worker, index);
}

static int compare_chunks(const void *left, const void *right)
{
    return LS_COMPARE(((const struct chunk *)left)->start, ((const struct chunk *)right)->start);
}

struct ls_error *ls_merge_create(struct ls_session *session, uint64_t columns, const char *stage,
                                 struct ls_merge **merge)
{
    LS_AUTO(ls_merge_cleanup) struct ls_merge *made = calloc(1, sizeof(*made));
    LS_NEED(made);
    made->session = session;
    made->columns = columns;
    made->stage = stage;
    made->chunk_count = session->source->chunk_count;
    LS_NEED(made->chunks = calloc(made->chunk_count + 1, sizeof(*made->chunks)));
    LS_NEED(made->readings = calloc(session->threads, sizeof(*made->readings)));

    LS_TRY(ls_parallel_for(session->threads, made->chunk_count, find_start, made));
    made->chunks[made->chunk_count].start = LS_NEVER;
    qsort(made->chunks, made->chunk_count, sizeof(*made->chunks), compare_chunks);
    while (made->chunk_count && made->chunks[made->chunk_count - 1].start == LS_NEVER)
        made->chunk_count--;
    *merge = LS_STEAL(made);
    return nullptr;
}

bool ls_merge_claim(struct ls_merge *merge, unsigned worker)
{
    size_t limit = merge->admitted + (size_t)CHUNKS_AHEAD * merge->session->threads;
    if (merge->claimed == LS_MIN(limit, merge->chunk_count))
        return false;
    merge->readings[worker].chunk = &merge->chunks[merge->claimed++];
    return true;
}

static struct ls_error *pack_batch(void *context, unsigned, struct ls_batch *batch)
{
    struct reading *reading = context;
    LS_NEED(LS_RESERVE(&reading->runs, 1) &&
            ls_sorter_pack(reading->sorter, batch, &reading->runs.items[reading->runs.count]));
    reading->runs.count++;
    return nullptr;
}

struct ls_error *ls_merge_read(struct ls_merge *merge, unsigned worker, struct ls_sorter *sorter)
{
    struct reading *reading = &merge->readings[worker];
    reading->sorter = sorter;
    struct ls_pass pass = {
        .columns = merge->columns | LS_MOMENT_COLUMNS,
        .visit = pack_batch,
        .context = reading,
    };
    return ls_session_scan_chunk(merge->session, &pass, worker, reading->chunk->index);
}

static void sift_up(ls_moment *heap, size_t hole, ls_moment mark)
{
    for (; hole && mark < heap[(hole - 1) / 2]; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = mark;
}

/* The last mark is usually later than most others, so go to the bottom first, and then up. */
static ls_moment take_mark(struct ls_merge *merge)
{
    ls_moment *heap = merge->marks.items;
    ls_moment earliest = heap[0];
    size_t count = --merge->marks.count, hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += heap[LS_MIN(child + 1, count - 1)] < heap[child];
        heap[hole] = heap[child];
        hole = child;
    }
    sift_up(heap, hole, heap[count]);
    return earliest;
}

/* Each run's marks start at another row, or those of CPUs that keep in step would bunch. */
static bool add_marks(struct ls_merge *merge, const struct ls_sorted_run *run)
{
    if (!LS_RESERVE(&merge->marks, run->count / ROWS_A_MARK + 1))
        return false;
    size_t first = ls_hash_mix(0, merge->run_serial++) >> (64 - MARK_BITS);
    for (size_t row = first; row < run->count; row += ROWS_A_MARK)
        sift_up(merge->marks.items, merge->marks.count++, ls_sorted_moment(run, row));
    return true;
}

struct ls_error *ls_merge_admit(struct ls_merge *merge, unsigned worker)
{
    struct reading *reading = &merge->readings[worker];
    LS_FOR_EACH(run, &reading->runs)
        LS_NEED(add_marks(merge, run));
    LS_NEED(LS_APPEND(&merge->runs, &reading->runs));
    reading->runs.count = 0;
    reading->chunk->admitted = true;
    while (merge->chunks[merge->admitted].admitted)
        merge->admitted++;
    return nullptr;
}

bool ls_merge_ready(struct ls_merge *merge, size_t rows)
{
    ls_moment known = merge->chunks[merge->admitted].start; /* no unread access is earlier */
    rows = LS_MAX(rows, ROWS_A_RUN * merge->runs.count + 1);
    for (; merge->rows < rows && merge->marks.count && merge->marks.items[0] < known;
         merge->rows += ROWS_A_MARK)
        merge->to = take_mark(merge);
    if (known == LS_NEVER && !merge->marks.count)
        merge->to = LS_NEVER;
    return merge->to == LS_NEVER ? !ls_merge_ended(merge) : merge->rows >= rows;
}

struct ls_error *ls_merge_cut(struct ls_merge *merge, struct ls_slice *slice)
{
    LS_NEED(LS_RESERVE(&slice->runs, merge->runs.count));
    slice->from = merge->from;
    slice->to = merge->from = merge->to;
    merge->rows = 0;
    size_t kept = 0;
    LS_FOR_EACH(run, &merge->runs) {
        if (run->first < slice->to)
            slice->runs.items[slice->runs.count++] = *run;
        if (run->last >= slice->to)
            merge->runs.items[kept++] = *run;
    }
    merge->runs.count = kept;
    report(merge, merge->stage, merge->admitted);
    return nullptr;
}

bool ls_merge_ended(const struct ls_merge *merge)
{
    return merge->from == LS_NEVER;
}

void ls_slice_release(struct ls_slice *slice)
{
    LS_FOR_EACH(run, &slice->runs)
        if (run->last < slice->to)
            free(run->rows);
    slice->runs.count = 0;
}
