#include "decode/batch.h"

uint64_t ls_columns_to_decode(uint64_t columns)
{
    if (columns & LS_LOCATED_COLUMNS)
        columns |= LS_TASK_COLUMNS;
    if (columns & LS_COLUMN(CODE_MAP))
        columns |= LS_COLUMN(IP) | LS_COLUMN(MODE);
    if (columns & LS_COLUMN(DATA_MAP))
        columns |= LS_COLUMN(ADDR);
    return columns & ~LS_LOCATED_COLUMNS;
}

/* The first row after `first` that may have another task. */
static size_t end_of_task(const struct ls_batch *batch, size_t first, const struct ls_task *task)
{
    int32_t pid = batch->pid[first];
    int32_t tid = batch->tid[first];
    uint64_t length = task->until - task->from;
    size_t row = first + 1;
    while (row < batch->count && batch->tid[row] == tid && batch->pid[row] == pid &&
           batch->when[row] - task->from <= length)
        row++;
    return row;
}

void ls_batch_locate(struct ls_batch *batch, uint64_t columns)
{
    columns &= LS_LOCATED_COLUMNS & ~batch->columns;
    if (!columns)
        return;
    batch->columns |= columns;

    struct ls_locator *locator = batch->locator;
    for (size_t first = 0, end; first < batch->count; first = end) {
        struct ls_task task = *ls_batch_task(batch, first);
        end = end_of_task(batch, first, &task);
        if (columns & LS_COLUMN(COMM))
            ls_fill32(batch->comm + first, task.comm, end - first);
        if (columns & LS_COLUMN(THREAD))
            ls_fill32(batch->thread + first, task.thread, end - first);
        if (columns & LS_COLUMN(SPACE))
            ls_fill32(batch->space + first, task.space, end - first);
        if (columns & LS_COLUMN(CODE_MAP))
            for (size_t row = first; row < end; row++)
                batch->code_map[row] =
                    ls_locate_code(locator, &task, batch->mode[row], batch->ip[row]);
        if (columns & LS_COLUMN(DATA_MAP))
            for (size_t row = first; row < end; row++)
                batch->data_map[row] = ls_locate_data(locator, &task, batch->addr[row]);
    }
}

void ls_batch_clear(struct ls_batch *batch, uint64_t columns)
{
#define X(type, member, NAME)                                                                      \
    if (columns & LS_COLUMN(NAME))                                                                 \
        memset(batch->member, 0, batch->count * sizeof(type));
    LS_BATCH_COLUMNS(X)
#undef X
    batch->columns |= columns;
}

/* Inlined, so that each column's copy has a constant size. */
static inline void keep_items(void *column, size_t size, const uint16_t *rows, size_t count)
{
    uint8_t *items = column;
    for (size_t i = 0; i < count; i++)
        memmove(items + i * size, items + rows[i] * size, size);
}

void ls_batch_keep(struct ls_batch *batch, const uint16_t *rows, size_t count)
{
    if (count == batch->count)
        return;
    batch->count = count;
#define X(type, member, NAME)                                                                      \
    if (batch->columns & LS_COLUMN(NAME))                                                          \
        keep_items(batch->member, sizeof(type), rows, count);
    LS_BATCH_COLUMNS(X)
#undef X
}

void ls_batch_use_targets(struct ls_batch *batch)
{
    memcpy(batch->addr, batch->target, batch->count * sizeof(*batch->addr));
    uint64_t stale = batch->columns & LS_COLUMN(DATA_MAP);
    batch->columns &= ~stale;
    ls_batch_locate(batch, stale);
}
