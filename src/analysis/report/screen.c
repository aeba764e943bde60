#include "analysis/report/screen.h"

#include "decode/data_src.h"

uint64_t ls_screen_columns(const struct ls_report_state *state)
{
    uint64_t columns = LS_COLUMN(MODE);
    if (state->options->mode == LS_REPORT_BY_LATENCY)
        columns |= LS_COLUMN(DATA_SRC) | LS_COLUMN(ADDR);
    if (state->options->hide_unresolved)
        columns |= LS_COLUMN(IP) | LS_COLUMN(CODE_MAP);
    if (state->session->filter)
        columns |= ls_filter_columns(state->session->filter);
    return columns;
}

static void keep_picked(struct ls_batch *batch, const uint16_t *rows, size_t count)
{
    if (count < batch->count)
        ls_batch_keep(batch, rows, count);
}

static void keep_memory_accesses(struct ls_batch *batch, uint16_t *rows)
{
    size_t count = 0;
    for (size_t row = 0; row < batch->count; row++) {
        rows[count] = (uint16_t)row;
        count += ls_touches_memory(batch->data_src[row], batch->addr[row]);
    }
    keep_picked(batch, rows, count);
}

static void keep_named(const struct ls_key_context *context, struct ls_batch *batch, uint16_t *rows)
{
    size_t count = 0;
    for (size_t row = 0; row < batch->count; row++)
        if (ls_key_name(context, batch->code_map[row], batch->ip[row]).id)
            rows[count++] = (uint16_t)row;
    keep_picked(batch, rows, count);
}

static void mark_passing(struct ls_screen *screen, const struct ls_key_context *context,
                         struct ls_batch *batch, unsigned stages, enum ls_visibility visibility)
{
    uint16_t rows[LS_BATCH_ROWS];
    size_t passed =
        ls_filter_select(context->session->filter, stages, context->worker, batch, rows);
    for (size_t i = 0; i < passed; i++)
        screen->visibility[rows[i]] = (uint8_t)visibility;
}

/* As perf does. */
static void hide_guests(uint8_t *restrict visibility, const struct ls_batch *batch)
{
    /* Whole batches let the compiler use vectors. What lies past the count is never used. */
    for (size_t row = 0; row < LS_BATCH_ROWS; row++) {
        bool guest =
            batch->mode[row] == LS_MODE_GUEST_KERNEL || batch->mode[row] == LS_MODE_GUEST_USER;
        visibility[row] = guest ? LS_HIDDEN : visibility[row];
    }
}

void ls_screen_batch(struct ls_screen *screen, const struct ls_report_state *state, unsigned worker,
                     struct ls_batch *batch)
{
    const struct ls_filter *filter = state->session->filter;
    struct ls_key_context context = ls_key_context_of(state, worker);
    uint16_t rows[LS_BATCH_ROWS];
    screen->accesses += batch->count;
    if (state->options->mode == LS_REPORT_BY_LATENCY)
        keep_memory_accesses(batch, rows);
    screen->memory_accesses += batch->count;
    unsigned stages = LS_FILTER_DROP | (state->options->relative ? LS_FILTER_HIDE : 0);
    if (filter)
        keep_picked(batch, rows, ls_filter_select(filter, stages, worker, batch, rows));
    if (state->options->hide_unresolved)
        keep_named(&context, batch, rows);

    memset(screen->visibility, filter ? LS_HIDDEN : LS_SHOWN, batch->count);
    if (filter && state->plan.children && state->chains)
        mark_passing(screen, &context, batch, LS_FILTER_HIDE_TASK, LS_CALLERS_ONLY);
    if (filter)
        mark_passing(screen, &context, batch, LS_FILTER_HIDE, LS_SHOWN);
    hide_guests(screen->visibility, batch);
}
