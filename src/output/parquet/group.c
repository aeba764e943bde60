#include "output/parquet/group.h"

#include "output/parquet/encodings.h"

enum {
    COMPRESSION_LEVEL = -10, /* the encodings have done most of what can be done quickly */
    MAX_PAGE_SIZE = 1 << 30, /* a page's sizes must fit 31 bits */
};

#define NO_INDEX UINT32_MAX

void ls_parquet_group_start(struct ls_parquet_group *group)
{
    group->count = group->bytes.length = 0;
    for (size_t i = 0; i < LS_FACETS; i++)
        group->facets[i].ids.count = group->facets[i].distinct.count = 0;
    for (size_t i = 0; i < LS_OUT_COLUMNS; i++)
        group->columns[i].values.count = group->columns[i].present.count = 0;
    if (!group->dictionary.entry_size)
        group->dictionary = ls_hash_of(sizeof(uint64_t), sizeof(uint64_t));
}

static bool is_all_null(const uint64_t *values, size_t count, uint64_t null)
{
    return values[0] == null && memcmp(values, values + 1, (count - 1) * sizeof(*values)) == 0;
}

static struct ls_error *add_values(struct ls_column_rows *column, const uint64_t *values,
                                   size_t count, uint64_t null)
{
    LS_NEED(LS_RESERVE(&column->values, count) && LS_RESERVE(&column->present, count));
    uint8_t *present = column->present.items + column->present.count;
    column->present.count += count;
    if (is_all_null(values, count, null)) {
        memset(present, false, count);
        return nullptr;
    }
    uint64_t *next = column->values.items + column->values.count;
    for (size_t row = 0; row < count; row++) {
        uint64_t value = values[row];
        *next = value;
        present[row] = value != null;
        next += value != null;
    }
    column->values.count = (size_t)(next - column->values.items);
    return nullptr;
}

struct ls_error *ls_parquet_group_add(struct ls_parquet_group *group, const struct ls_rows *rows,
                                      size_t count)
{
    for (size_t i = 0; i < LS_FACETS; i++) {
        struct ls_facet_rows *facet = &group->facets[i];
        LS_NEED(LS_RESERVE(&facet->ids, count));
        memcpy(facet->ids.items + facet->ids.count, rows->ids[i], count * sizeof(uint32_t));
        facet->ids.count += count;
    }
    for (size_t i = 0; i < LS_OUT_COLUMNS; i++)
        if (ls_export_columns[i].facet == LS_FACET_NONE)
            LS_TRY(
                add_values(&group->columns[i], rows->values[i], count, ls_export_columns[i].null));
    group->count += count;
    return nullptr;
}

/* Compresses the page that was built, and moves it to the group's bytes. */
static struct ls_error *end_page(struct ls_parquet_group *group, struct ls_parquet_chunk *chunk,
                                 struct ls_parquet_page page)
{
    page.size = group->page.length;
    if (page.size > MAX_PAGE_SIZE)
        return ls_fail(LS_ERROR_INPUT, "the names in one Parquet row group are over 1 GiB");
    size_t bound = ZSTD_compressBound(page.size);
    group->compressed.length = group->page.length = 0;
    char *room = ls_text_extend(&group->compressed, bound);
    LS_NEED(room && !group->page.failed);
    page.compressed_size = ZSTD_compressCCtx(group->zstd, room, bound, group->page.bytes, page.size,
                                             COMPRESSION_LEVEL);
    LS_NEED(!ZSTD_isError(page.compressed_size));

    size_t start = group->bytes.length;
    ls_parquet_put_page_header(&group->bytes, &page);
    chunk->uncompressed_size += group->bytes.length - start + page.size;
    ls_text_bytes(&group->bytes, room, page.compressed_size);
    chunk->data_start = start;
    chunk->end = group->bytes.length;
    return nullptr;
}

/* Opens a data page with its definition levels. `present` is read only if some rows are null. */
static void put_levels(struct ls_parquet_group *group, struct ls_parquet_chunk *chunk,
                       const uint8_t *present, size_t present_count)
{
    struct ls_text *page = &group->page;
    uint32_t size = 0;
    ls_text_bytes(page, &size, sizeof(size));
    chunk->nulls = group->count - present_count;
    if (present_count && chunk->nulls)
        ls_parquet_put_packed_flags(page, present, group->count);
    else
        ls_parquet_put_repeated(page, present_count != 0, group->count, 1);
    size = (uint32_t)(page->length - sizeof(size));
    if (!page->failed)
        memcpy(page->bytes, &size, sizeof(size));
}

static void encode_values(struct ls_parquet_group *group, size_t column)
{
    const struct ls_column_rows *rows = &group->columns[column];
    struct ls_parquet_chunk *chunk = &group->chunks[column];
    put_levels(group, chunk, rows->present.items, rows->values.count);
    if (!rows->values.count)
        return;
    chunk->encoding = LS_PARQUET_DELTAS;
    ls_parquet_put_deltas(&group->page, rows->values.items, rows->values.count);
}

/* Fills `by_id` with each cell's index in the dictionary. A boolean is its own index. */
static struct ls_error *index_cells(struct ls_parquet_group *group, const struct ls_facets *facets,
                                    size_t column, bool *varies, bool *has_nulls)
{
    const struct ls_export_column *kind = &ls_export_columns[column];
    const struct ls_facet_rows *rows = &group->facets[kind->facet];
    const uint64_t *cells = facets->cells[column].items;
    ls_hash_clear(&group->dictionary);
    LS_FOR_EACH(id, &rows->distinct) {
        uint64_t cell = cells[*id];
        *varies |= cell != cells[rows->ids.items[0]];
        if (cell == kind->null) {
            *has_nulls = true;
            group->by_id.items[*id] = NO_INDEX;
        } else if (kind->type == LS_EXPORT_BOOLEAN) {
            group->by_id.items[*id] = (uint32_t)cell;
        } else {
            const void *entry = ls_hash_put(&group->dictionary, &cell);
            LS_NEED(entry);
            group->by_id.items[*id] = (uint32_t)ls_hash_index(&group->dictionary, entry);
        }
    }
    return nullptr;
}

static struct ls_error *put_dictionary(struct ls_parquet_group *group,
                                       const struct ls_facets *facets, size_t column)
{
    enum ls_export_type type = ls_export_columns[column].type;
    for (size_t i = 0; i < group->dictionary.count; i++) {
        const uint64_t *cell = ls_hash_at(&group->dictionary, i);
        if (type == LS_EXPORT_TEXT) {
            const struct ls_interned *text = ls_facets_text(facets, *cell);
            ls_text_bytes(&group->page, &(uint32_t){(uint32_t)text->length}, sizeof(uint32_t));
            ls_text_bytes(&group->page, text->bytes, text->length);
        } else {
            ls_text_bytes(&group->page, cell,
                          type == LS_EXPORT_INTEGER ? sizeof(int32_t) : sizeof(uint64_t));
        }
    }
    group->chunks[column].encoding = LS_PARQUET_INDICES;
    struct ls_parquet_page page = {true, LS_PARQUET_PLAIN, group->dictionary.count};
    return end_page(group, &group->chunks[column], page);
}

/* Fills `present`, and `indices` without the nulls. Returns the number of those. */
static size_t gather_indices(struct ls_parquet_group *group, const uint32_t *ids, bool has_nulls)
{
    const uint32_t *by_id = group->by_id.items;
    uint32_t *next = group->indices.items;
    size_t count = group->count;
    if (!has_nulls) {
#pragma GCC unroll 4
        for (size_t row = 0; row < count; row++)
            next[row] = by_id[ids[row]];
        return count;
    }
    uint8_t *present = group->present.items;
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++) {
        uint32_t index = by_id[ids[row]];
        *next = index;
        present[row] = index != NO_INDEX;
        next += index != NO_INDEX;
    }
    return (size_t)(next - group->indices.items);
}

static struct ls_error *encode_cells(struct ls_parquet_group *group, const struct ls_facets *facets,
                                     size_t column)
{
    const struct ls_export_column *kind = &ls_export_columns[column];
    const uint32_t *ids = group->facets[kind->facet].ids.items;
    bool varies = false;
    bool has_nulls = false;
    LS_TRY(index_cells(group, facets, column, &varies, &has_nulls));
    if (group->dictionary.count)
        LS_TRY(put_dictionary(group, facets, column));

    uint32_t first = group->by_id.items[ids[0]];
    size_t count = first == NO_INDEX ? 0 : group->count;
    if (varies)
        count = gather_indices(group, ids, has_nulls);
    put_levels(group, &group->chunks[column], group->present.items, count);
    if (kind->type == LS_EXPORT_BOOLEAN) {
        uint8_t *flags = group->present.items;
        const uint32_t *indices = group->indices.items;
        if (!varies)
            memset(flags, (int)first, count);
        for (size_t i = 0; varies && i < count; i++)
            flags[i] = (uint8_t)indices[i];
        ls_parquet_put_flags(&group->page, flags, count);
    } else if (count) {
        unsigned width = 64 - __builtin_clzll((group->dictionary.count - 1) | 1);
        ls_text_char(&group->page, (char)width);
        if (group->dictionary.count == 1)
            ls_parquet_put_repeated(&group->page, 0, count, width);
        else
            ls_parquet_put_packed(&group->page, group->indices.items, count, width);
    }
    return nullptr;
}

static struct ls_error *find_distinct(struct ls_parquet_group *group, struct ls_facet_rows *rows,
                                      size_t id_count)
{
    LS_NEED(LS_RESERVE(&group->by_id, id_count) && LS_RESERVE(&rows->distinct, id_count));
    uint32_t *seen = memset(group->by_id.items, 0, id_count * sizeof(*seen));
    LS_FOR_EACH(id, &rows->ids) {
        if (!seen[*id]) {
            seen[*id] = true;
            rows->distinct.items[rows->distinct.count++] = *id;
        }
    }
    return nullptr;
}

struct ls_error *ls_parquet_group_encode(struct ls_parquet_group *group,
                                         const struct ls_facets *facets)
{
    if (!group->zstd)
        LS_NEED(group->zstd = ZSTD_createCCtx());
    LS_NEED(LS_RESERVE(&group->indices, group->count) && LS_RESERVE(&group->present, group->count));
    for (size_t i = 0; i < LS_FACETS; i++)
        LS_TRY(find_distinct(group, &group->facets[i], facets->keys[i].count));
    for (size_t i = 0; i < LS_OUT_COLUMNS; i++) {
        struct ls_parquet_chunk *chunk = &group->chunks[i];
        *chunk = (struct ls_parquet_chunk){LS_PARQUET_PLAIN, group->bytes.length};
        if (ls_export_columns[i].facet == LS_FACET_NONE)
            encode_values(group, i);
        else
            LS_TRY(encode_cells(group, facets, i));
        LS_TRY(
            end_page(group, chunk, (struct ls_parquet_page){false, chunk->encoding, group->count}));
    }
    LS_NEED(!group->bytes.failed);
    return nullptr;
}

void ls_parquet_group_free(struct ls_parquet_group *group)
{
    for (size_t i = 0; i < LS_FACETS; i++) {
        ls_vector_free(&group->facets[i].ids);
        ls_vector_free(&group->facets[i].distinct);
    }
    for (size_t i = 0; i < LS_OUT_COLUMNS; i++) {
        ls_vector_free(&group->columns[i].values);
        ls_vector_free(&group->columns[i].present);
    }
    ls_text_free(&group->bytes);
    ls_vector_free(&group->by_id);
    ls_vector_free(&group->indices);
    ls_vector_free(&group->present);
    ls_hash_free(&group->dictionary);
    ls_text_free(&group->page);
    ls_text_free(&group->compressed);
    ZSTD_freeCCtx(group->zstd);
}
