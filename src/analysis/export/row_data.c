/*
 * The data facet of each row. An access by an instruction with no typed operand, at an address with
 * no variable, is named by its mapping alone. Most are such, and they take a short way.
 */
#include "analysis/export/rows.h"

static bool name_in_full(struct ls_rows *rows, const struct ls_batch *batch, size_t row)
{
    const struct ls_session *session = rows->facets.session;
    struct ls_datum datum = {0};
    if (ls_touches_memory(batch->data_src[row], batch->addr[row]))
        datum = ls_data_find(session->data, rows->facets.worker, ls_touch_of(batch, row));
    struct ls_data_facet data = {
        datum.type, datum.variable, 0, datum.file, datum.width, (uint16_t)datum.storage,
    };
    if (datum.type)
        data.offset = ls_type_in_first_elements(datum.type, datum.offset, datum.width);
    if (datum.type && !datum.variable)
        data.file = session->timeline->mappings.items[batch->code_map[row]].file;
    if ((datum.type || datum.variable) && !datum.index_unknown)
        rows->derived.data_offset[row] = datum.offset;

    struct ls_hash *keys = &rows->facets.keys[LS_FACET_DATA];
    const void *entry = ls_hash_put(keys, &data);
    if (entry)
        rows->ids[LS_FACET_DATA][row] = (uint32_t)ls_hash_index(keys, entry);
    return entry;
}

static struct ls_row_operand operand_of(struct ls_rows *rows, const struct ls_batch *batch,
                                        size_t row)
{
    bool is_store = LS_SRC_GET(batch->data_src[row], OP) & LS_OP_STORE;
    struct ls_row_operand *operand =
        &rows->operands.items[2 * (size_t)rows->ids[LS_FACET_CODE][row] + is_store];
    if (LS_UNLIKELY(!operand->is_known)) {
        /* With no address, the answer is what the instruction alone says. */
        struct ls_touch touch = {
            .ip = batch->ip[row], .code_map = batch->code_map[row], .is_store = is_store};
        struct ls_datum datum =
            ls_data_find(rows->facets.session->data, rows->facets.worker, touch);
        *operand = (struct ls_row_operand){true, datum.type, datum.width};
    }
    return *operand;
}

static bool name_row(struct ls_rows *rows, const struct ls_batch *batch, size_t row)
{
    const struct ls_session *session = rows->facets.session;
    uint64_t addr = batch->addr[row];
    if (!addr || !ls_touches_memory(batch->data_src[row], addr))
        return name_in_full(rows, batch, row);
    struct ls_row_operand operand = operand_of(rows, batch, row);
    if (operand.is_typed)
        return name_in_full(rows, batch, row);
    struct ls_name name =
        ls_names_find(session->names, rows->facets.worker, batch->data_map[row], addr);
    if (name.is_data)
        return name_in_full(rows, batch, row);

    uint64_t place = ((uint64_t)batch->data_map[row] << 32 | name.file) + 1;
    uint32_t width = batch->width[row] ? batch->width[row] : operand.width;
    uint32_t detail = width << 1 | (addr >= session->timeline->kernel_start);
    struct ls_row_region *region =
        &rows->regions[ls_hash_mix(place, (uint64_t)detail << 16) >> (64 - LS_ROWS_REGION_BITS)];
    if (region->place != place || region->detail != detail) {
        if (!name_in_full(rows, batch, row))
            return false;
        *region = (struct ls_row_region){place, detail, rows->ids[LS_FACET_DATA][row]};
    }
    rows->ids[LS_FACET_DATA][row] = region->id;
    return true;
}

bool ls_rows_fill_data(struct ls_rows *rows, const struct ls_batch *batch)
{
    while (rows->operands.count < 2 * rows->facets.keys[LS_FACET_CODE].count)
        if (!LS_PUSH(&rows->operands, (struct ls_row_operand){0}))
            return false;
    for (size_t row = 0; row < batch->count; row++) {
        rows->derived.data_offset[row] = LS_ABSENT;
        if (!name_row(rows, batch, row))
            return false;
    }
    return true;
}
