#include "output/time_order.h"

#include "analysis/merge.h"
#include "base/align.h"
#include "base/pool.h"

#include <pthread.h>

enum {
    PASSAGE_BYTES = 512 << 10, /* what slices are cut to give */
    FIRST_ROWS = 256,          /* of a slice, until the length of their text is known */
    MOST_ROWS = 4096,
    SPARE_PAGES = 4, /* so that a thread need not wait for its page to be written */
};

struct page {
    alignas(LS_APART) struct ls_passage passage;
    struct ls_slice slice;
    size_t guess; /* the carry that it was formatted from */
    size_t rows;
    bool busy;
};

/* A thread with no job. */
struct sleeper {
    pthread_cond_t woken;
    bool is_woken;
    struct sleeper *next;
};

struct writer {
    const struct ls_session *session;
    const struct ls_time_order *order;
    struct ls_sink *sink;
    size_t page_count;

    pthread_mutex_t lock; /* guards the members below, and the pages that are not busy */
    /* The latest first, so that work stays with few threads: each has its own store of texts. */
    struct sleeper *sleepers;
    struct ls_merge *merge;
    struct page **pages; /* the queue in time order, and then the free ones, last used first */
    size_t queued;
    size_t most_queued; /* it grows only while the sink is kept waiting */
    size_t carry;       /* after all that is written */
    size_t slice_rows;
    bool failed;
};

static void sleep_until_woken(struct writer *writer)
{
    struct sleeper sleeper = {PTHREAD_COND_INITIALIZER, .next = writer->sleepers};
    writer->sleepers = &sleeper;
    while (!sleeper.is_woken)
        pthread_cond_wait(&sleeper.woken, &writer->lock);
    pthread_cond_destroy(&sleeper.woken);
}

static void wake_one(struct writer *writer)
{
    struct sleeper *sleeper = writer->sleepers;
    if (!sleeper)
        return;
    writer->sleepers = sleeper->next;
    sleeper->is_woken = true;
    pthread_cond_signal(&sleeper->woken);
}

/* Whoever finds a job wakes one thread, to look for another. */
static void begin_job(struct writer *writer)
{
    wake_one(writer);
    pthread_mutex_unlock(&writer->lock);
}

static void end_job(struct writer *writer)
{
    pthread_mutex_lock(&writer->lock);
}

static struct ls_error *read_chunk(struct writer *writer, unsigned worker, struct ls_sorter *sorter)
{
    begin_job(writer);
    struct ls_error *error = ls_merge_read(writer->merge, worker, sorter);
    end_job(writer);
    return error ? error : ls_merge_admit(writer->merge, worker);
}

static struct ls_error *format_slice(const struct ls_time_order *order, unsigned worker,
                                     struct ls_sorter *sorter, struct page *page)
{
    page->passage.text.length = page->rows = 0;
    page->passage.carry = page->guess;
    LS_NEED(ls_sorter_seek(sorter, &page->slice));
    for (const struct ls_batch *batch; (batch = ls_sorter_next(sorter)); page->rows += batch->count)
        order->format(order->context, worker, batch, &page->passage);
    LS_NEED(!page->passage.text.failed);
    return nullptr;
}

static struct ls_error *format_page(struct writer *writer, unsigned worker,
                                    struct ls_sorter *sorter, struct page *page)
{
    page->busy = true;
    page->guess = writer->carry;
    begin_job(writer);
    struct ls_error *error = format_slice(writer->order, worker, sorter, page);
    end_job(writer);
    page->busy = false;
    size_t rows = PASSAGE_BYTES * page->rows / (page->passage.text.length + 1);
    writer->slice_rows = LS_MIN(rows, MOST_ROWS);
    return error;
}

static struct ls_error *write_page(struct writer *writer)
{
    struct page *page = writer->pages[0];
    page->busy = true;
    begin_job(writer);
    struct ls_error *error = ls_sink_write(writer->sink, &page->passage.text);
    ls_slice_release(&page->slice);
    end_job(writer);
    writer->carry = page->passage.carry;
    if (writer->queued == writer->most_queued && writer->pages[1]->busy)
        writer->most_queued = LS_MIN(writer->most_queued + 1, writer->page_count);
    memmove(writer->pages, writer->pages + 1, --writer->queued * sizeof(*writer->pages));
    writer->pages[writer->queued] = page;
    return error;
}

/* Does the most urgent job, or waits. The lock is held, except between begin_job and end_job. */
static struct ls_error *step(struct writer *writer, unsigned worker, struct ls_sorter *sorter)
{
    for (size_t i = 0; i < writer->queued; i++) {
        struct page *page = writer->pages[i];
        if (!page->busy && page->guess != writer->carry)
            return format_page(writer, worker, sorter, page);
        if (!page->busy && i == 0)
            return write_page(writer);
    }
    bool ready = ls_merge_ready(writer->merge, writer->slice_rows);
    if (ready && writer->queued < writer->most_queued) {
        struct page *page = writer->pages[writer->queued++];
        LS_TRY(ls_merge_cut(writer->merge, &page->slice));
        return format_page(writer, worker, sorter, page);
    }
    if (!ready && ls_merge_claim(writer->merge, worker))
        return read_chunk(writer, worker, sorter);
    sleep_until_woken(writer);
    return nullptr;
}

static struct ls_error *work(void *context, unsigned worker, size_t)
{
    struct writer *writer = context;
    LS_AUTO(ls_sorter_cleanup)
    struct ls_sorter *sorter = ls_sorter_create(writer->session->timeline, writer->order->columns);
    LS_NEED(sorter);

    struct ls_error *error = nullptr;
    pthread_mutex_lock(&writer->lock);
    while (!writer->failed && (writer->queued || !ls_merge_ended(writer->merge))) {
        error = step(writer, worker, sorter);
        if (error)
            writer->failed = true;
    }
    wake_one(writer);
    pthread_mutex_unlock(&writer->lock);
    return error;
}

struct ls_error *ls_time_order_write(struct ls_session *session, const struct ls_time_order *order,
                                     struct ls_sink *sink)
{
    LS_AUTO(ls_merge_cleanup) struct ls_merge *merge = nullptr;
    LS_TRY(ls_merge_create(session, order->columns, order->stage, &merge));
    ls_sink_widen(sink);

    unsigned threads = (unsigned)LS_MIN(session->threads, session->source->chunk_count);
    size_t count = (size_t)threads + SPARE_PAGES;
    ls_auto_free struct page *pages = ls_calloc_apart(count, sizeof(*pages));
    ls_auto_free struct page **queue = calloc(count, sizeof(*queue));
    LS_NEED(pages && queue);
    for (size_t i = 0; i < count; i++)
        queue[i] = &pages[i];
    struct writer writer = {
        .session = session,
        .order = order,
        .sink = sink,
        .page_count = count,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .merge = merge,
        .pages = queue,
        .most_queued = SPARE_PAGES,
        .slice_rows = FIRST_ROWS,
    };
    struct ls_error *error = ls_parallel_for(threads, threads, work, &writer);

    for (size_t i = 0; i < count; i++) {
        ls_slice_release(&pages[i].slice);
        ls_vector_free(&pages[i].slice.runs);
        ls_text_free(&pages[i].passage.text);
    }
    return error;
}
