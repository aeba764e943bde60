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

void ls_batch_locate(struct ls_batch *batch, uint64_t columns)
{
    columns &= LS_LOCATED_COLUMNS & ~batch->columns;
    if (!columns)
        return;
    batch->columns |= columns;

    struct ls_locator *locator = batch->locator;
    for (size_t row = 0, count = batch->count; row < count; row++) {
        const struct ls_task *task = ls_batch_task(batch, row);
        if (columns & LS_COLUMN(COMM))
            batch->comm[row] = task->comm;
        if (columns & LS_COLUMN(THREAD))
            batch->thread[row] = task->thread;
        if (columns & LS_COLUMN(SPACE))
            batch->space[row] = task->space;
        if (columns & LS_COLUMN(CODE_MAP))
            batch->code_map[row] = ls_locate_code(locator, task, batch->mode[row], batch->ip[row]);
        if (columns & LS_COLUMN(DATA_MAP))
            batch->data_map[row] = ls_locate_data(locator, task, batch->addr[row]);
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
