/*
 * The data facet of each row. An access by an instruction with no typed operand, at an address with
 * no variable, is named by its mapping alone. Most are such, and they take a short way.
 */
#include "analysis/export/rows.h"

static bool name_in_full(struct ls_rows *rows, const struct ls_batch *batch, size_t row)
{
    struct ls_touch touch = ls_touch_of(batch, row);
    touch.code_map = rows->code_map[row];
    touch.data_map = rows->data_map[row];
    struct ls_data_facet data = {};
    if (ls_touches_memory(batch->data_src[row], batch->addr[row]))
        data = ls_data_facet_of(&rows->facets, touch, &rows->derived.data_offset[row]);
    return ls_facets_add(&rows->facets, LS_FACET_DATA, &data, &rows->ids[LS_FACET_DATA][row]);
}

static bool is_store(const struct ls_batch *batch, size_t row)
{
    return LS_SRC_GET(batch->data_src[row], OP) & LS_OP_STORE;
}

static struct ls_row_operand *operand_of(struct ls_rows *rows, const struct ls_batch *batch,
                                         size_t row)
{
    return &rows->operands.items[2 * (size_t)rows->ids[LS_FACET_CODE][row] + is_store(batch, row)];
}

/* With the address's file, this is all that such an access's facet depends on. */
static inline uint64_t region_key(const struct ls_rows *rows, const struct ls_timeline *timeline,
                                  const struct ls_batch *batch, size_t row,
                                  const struct ls_row_operand *operand)
{
    uint64_t width = batch->width[row] ? batch->width[row] : operand->width;
    uint64_t in_kernel = batch->addr[row] >= timeline->kernel_start;
    return (uint64_t)rows->data_map[row] << 32 | width << 2 | in_kernel << 1 | 1;
}

static struct ls_row_region *region_of(struct ls_rows *rows, uint64_t key)
{
    return &rows->regions[ls_hash_mix(0, key) >> (64 - LS_ROWS_REGION_BITS)];
}

static bool name_row(struct ls_rows *rows, const struct ls_batch *batch, size_t row)
{
    const struct ls_session *session = rows->facets.session;
    uint64_t addr = batch->addr[row];
    if (!addr || !ls_touches_memory(batch->data_src[row], addr))
        return name_in_full(rows, batch, row);
    struct ls_row_operand *operand = operand_of(rows, batch, row);
    if (!operand->is_known) {
        /* With no address, the answer is what the instruction alone says. */
        struct ls_touch touch = {.ip = batch->ip[row],
                                 .code_map = rows->code_map[row],
                                 .is_store = is_store(batch, row)};
        struct ls_datum datum = ls_data_find(session->data, rows->facets.worker, touch);
        *operand = (struct ls_row_operand){true, !datum.type, datum.width};
    }
    if (!operand->is_untyped)
        return name_in_full(rows, batch, row);
    uint32_t mapping = rows->data_map[row];
    struct ls_name name = ls_names_find(session->names, rows->facets.worker, mapping, addr);
    if (name.is_data)
        return name_in_full(rows, batch, row);

    uint64_t key = region_key(rows, session->timeline, batch, row, operand);
    struct ls_row_region *region = region_of(rows, key);
    if (region->key != key || region->file != name.file) {
        if (!name_in_full(rows, batch, row))
            return false;
        *region = (struct ls_row_region){key, name.file, rows->ids[LS_FACET_DATA][row],
                                         ls_names_lack_symbols(session->names, mapping, addr)};
    }
    rows->ids[LS_FACET_DATA][row] = region->id;
    return true;
}

/* Names the rows in nameless regions that were met before, with no branch, and lists the rest. */
static size_t name_familiar_rows(struct ls_rows *rows, const struct ls_batch *batch, uint16_t *rest)
{
    const struct ls_timeline *timeline = rows->facets.session->timeline;
    size_t count = 0;
    for (size_t row = 0; row < batch->count; row++) {
        const struct ls_row_operand *operand = operand_of(rows, batch, row);
        uint64_t key = region_key(rows, timeline, batch, row, operand);
        const struct ls_row_region *region = region_of(rows, key);
        rows->ids[LS_FACET_DATA][row] = region->id;
        rows->derived.data_offset[row] = LS_ABSENT;
        unsigned moves_data = LS_SRC_GET(batch->data_src[row], OP) & (LS_OP_LOAD | LS_OP_STORE);
        rest[count] = (uint16_t)row;
        count += !((region->key == key) & region->is_nameless & operand->is_untyped &
                   (moves_data != 0) & (batch->addr[row] != 0));
    }
    return count;
}

bool ls_rows_fill_data(struct ls_rows *rows, const struct ls_batch *batch)
{
    while (rows->operands.count < 2 * rows->facets.keys[LS_FACET_CODE].count)
        if (!LS_PUSH(&rows->operands, (struct ls_row_operand){}))
            return false;
    uint16_t rest[LS_BATCH_ROWS];
    size_t count = name_familiar_rows(rows, batch, rest);
    for (size_t i = 0; i < count; i++)
        if (!name_row(rows, batch, rest[i]))
            return false;
    return true;
}
