#include "output/drafts.h"

#include "base/align.h"
#include "base/pool.h"

enum {
    LIGHT_ROWS = 1024,
    DRAFT_BYTES = 256 << 10, /* a longer draft would leave the cache before it is written */
    HEAVY_ROWS = 256,
    TASKS_A_THREAD = 16,
};

struct writer {
    const struct ls_drafting *drafting;
    struct ls_sink *sink;
    size_t singles; /* the first rows, which are a draft each */
    size_t draft_rows;
    struct ls_draft *drafts;
};

static size_t first_row(const struct writer *writer, size_t task)
{
    size_t singles = LS_MIN(task, writer->singles);
    return LS_MIN(singles + (task - singles) * writer->draft_rows, writer->drafting->row_count);
}

static struct ls_error *format_draft(void *context, unsigned worker, size_t task)
{
    const struct writer *writer = context;
    struct ls_draft *draft = &writer->drafts[worker];
    draft->text.length = 0;
    for (size_t row = first_row(writer, task), end = first_row(writer, task + 1); row < end; row++)
        LS_TRY(writer->drafting->put_row(writer->drafting->context, row, draft));
    LS_NEED(!draft->scratch.failed);
    return nullptr;
}

static struct ls_error *write_draft(void *context, unsigned worker, size_t)
{
    const struct writer *writer = context;
    return ls_sink_write(writer->sink, &writer->drafts[worker].text);
}

struct ls_error *ls_drafts_write(const struct ls_drafting *drafting, struct ls_sink *sink)
{
    unsigned threads = drafting->threads;
    ls_auto_free struct ls_draft *drafts = ls_calloc_apart(threads, sizeof(*drafts));
    LS_NEED(drafts);

    struct writer writer = {drafting, sink, .drafts = drafts};
    writer.draft_rows = LS_MIN(LIGHT_ROWS, DRAFT_BYTES / (drafting->row_bytes + 1) + 1);
    if (drafting->size == LS_ROWS_HEAVY_FIRST)
        writer.singles = HEAVY_ROWS;
    else if (drafting->size == LS_ROWS_HEAVY)
        writer.draft_rows = LS_MIN(drafting->row_count / threads / TASKS_A_THREAD + 1, HEAVY_ROWS);
    size_t tasks = 0;
    while (first_row(&writer, tasks) < drafting->row_count)
        tasks++;

    for (unsigned i = 0; i < threads; i++)
        drafts[i].worker = i;
    struct ls_error *error =
        ls_parallel_ordered(threads, tasks, format_draft, write_draft, &writer);

    for (unsigned i = 0; i < threads; i++) {
        ls_text_free(&drafts[i].text);
        ls_text_free(&drafts[i].scratch);
        ls_call_tree_free(&drafts[i].tree);
    }
    return error;
}
