#include "output/parquet/metadata.h"

#include "output/parquet/thrift.h"

enum {
    FORMAT_VERSION = 2,
    PAGE_DATA = 0,
    PAGE_DICTIONARY = 2,
    CODEC_ZSTD = 6,
    REPETITION_OPTIONAL = 1,
    CONVERTED_UTF8 = 0,
    CONVERTED_UINT_64 = 14,
};

enum physical_type {
    PHYSICAL_BOOLEAN = 0,
    PHYSICAL_INT32 = 1,
    PHYSICAL_INT64 = 2,
    PHYSICAL_BYTE_ARRAY = 6,
};

static const enum physical_type physical_types[] = {
    [LS_EXPORT_TEXT] = PHYSICAL_BYTE_ARRAY, [LS_EXPORT_BOOLEAN] = PHYSICAL_BOOLEAN,
    [LS_EXPORT_INTEGER] = PHYSICAL_INT32,   [LS_EXPORT_UNSIGNED] = PHYSICAL_INT64,
    [LS_EXPORT_ADDRESS] = PHYSICAL_INT64,
};

void ls_parquet_put_page_header(struct ls_text *text, const struct ls_parquet_page *page)
{
    struct ls_thrift header = {text};
    ls_thrift_i32(&header, 1, page->is_dictionary ? PAGE_DICTIONARY : PAGE_DATA);
    ls_thrift_i32(&header, 2, page->size);
    ls_thrift_i32(&header, 3, page->compressed_size);
    struct ls_thrift detail = ls_thrift_struct(&header, page->is_dictionary ? 7 : 5);
    ls_thrift_i32(&detail, 1, page->count);
    ls_thrift_i32(&detail, 2, page->encoding);
    if (!page->is_dictionary) {
        ls_thrift_i32(&detail, 3, LS_PARQUET_RLE); /* of definition levels */
        ls_thrift_i32(&detail, 4, LS_PARQUET_RLE); /* of repetition levels */
    }
    ls_thrift_end(&detail);
    ls_thrift_end(&header);
}

static void put_chunk(struct ls_text *text, const struct ls_export_column *column,
                      const struct ls_parquet_chunk *chunk, size_t rows, uint64_t group_start)
{
    bool has_dictionary = chunk->encoding == LS_PARQUET_INDICES;
    struct ls_thrift outer = {text};
    ls_thrift_i64(&outer, 2, 0); /* file_offset, which is required and no longer used */
    struct ls_thrift meta = ls_thrift_struct(&outer, 3);
    ls_thrift_i32(&meta, 1, physical_types[column->type]);
    ls_thrift_list(&meta, 2, LS_THRIFT_I32, has_dictionary ? 3 : 2);
    ls_text_varint(text, ls_zigzag(LS_PARQUET_RLE));
    ls_text_varint(text, ls_zigzag(chunk->encoding));
    if (has_dictionary)
        ls_text_varint(text, ls_zigzag(LS_PARQUET_PLAIN));
    ls_thrift_list(&meta, 3, LS_THRIFT_BINARY, 1);
    ls_thrift_string_item(text, column->name);
    ls_thrift_i32(&meta, 4, CODEC_ZSTD);
    ls_thrift_i64(&meta, 5, rows);
    ls_thrift_i64(&meta, 6, chunk->uncompressed_size);
    ls_thrift_i64(&meta, 7, chunk->end - chunk->start);
    ls_thrift_i64(&meta, 9, group_start + chunk->data_start);
    if (has_dictionary)
        ls_thrift_i64(&meta, 11, group_start + chunk->start);
    struct ls_thrift statistics = ls_thrift_struct(&meta, 12);
    ls_thrift_i64(&statistics, 3, chunk->nulls);
    ls_thrift_end(&statistics);
    ls_thrift_end(&meta);
    ls_thrift_end(&outer);
}

void ls_parquet_add_group(struct ls_parquet_footer *footer, size_t rows,
                          const struct ls_parquet_chunk chunks[LS_OUT_COLUMNS])
{
    uint64_t start = strlen(LS_PARQUET_MAGIC) + footer->size;
    uint64_t uncompressed_size = 0;
    struct ls_thrift group = {&footer->groups};
    ls_thrift_list(&group, 1, LS_THRIFT_STRUCT, LS_OUT_COLUMNS);
    for (size_t i = 0; i < LS_OUT_COLUMNS; i++) {
        put_chunk(group.text, &ls_export_columns[i], &chunks[i], rows, start);
        uncompressed_size += chunks[i].uncompressed_size;
    }
    ls_thrift_i64(&group, 2, uncompressed_size);
    ls_thrift_i64(&group, 3, rows);
    ls_thrift_end(&group);
    footer->group_count++;
    footer->rows += rows;
    footer->size += chunks[LS_OUT_COLUMNS - 1].end;
}

/* Says that a column is text or unsigned, as a converted type and again as a logical type. */
static void put_annotations(struct ls_thrift *element, bool is_text)
{
    ls_thrift_i32(element, 6, is_text ? CONVERTED_UTF8 : CONVERTED_UINT_64);
    struct ls_thrift logical = ls_thrift_struct(element, 10);
    struct ls_thrift choice = ls_thrift_struct(&logical, is_text ? 1 : 10);
    if (!is_text) {
        ls_thrift_field(&choice, 1, LS_THRIFT_BYTE);
        ls_text_char(choice.text, 64);                /* bits */
        ls_thrift_field(&choice, 2, LS_THRIFT_FALSE); /* not signed */
    }
    ls_thrift_end(&choice);
    ls_thrift_end(&logical);
}

static void put_schema(struct ls_thrift *file)
{
    ls_thrift_list(file, 2, LS_THRIFT_STRUCT, 1 + LS_OUT_COLUMNS);
    struct ls_thrift root = {file->text};
    ls_thrift_string(&root, 4, "access");
    ls_thrift_i32(&root, 5, LS_OUT_COLUMNS);
    ls_thrift_end(&root);
    for (size_t i = 0; i < LS_OUT_COLUMNS; i++) {
        enum physical_type type = physical_types[ls_export_columns[i].type];
        struct ls_thrift element = {file->text};
        ls_thrift_i32(&element, 1, type);
        ls_thrift_i32(&element, 3, REPETITION_OPTIONAL);
        ls_thrift_string(&element, 4, ls_export_columns[i].name);
        if (type == PHYSICAL_BYTE_ARRAY || type == PHYSICAL_INT64)
            put_annotations(&element, type == PHYSICAL_BYTE_ARRAY);
        ls_thrift_end(&element);
    }
}

void ls_parquet_put_footer(struct ls_text *text, const struct ls_parquet_footer *footer)
{
    size_t start = text->length;
    struct ls_thrift file = {text};
    ls_thrift_i32(&file, 1, FORMAT_VERSION);
    put_schema(&file);
    ls_thrift_i64(&file, 3, footer->rows);
    ls_thrift_list(&file, 4, LS_THRIFT_STRUCT, footer->group_count);
    ls_text_bytes(text, footer->groups.bytes, footer->groups.length);
    text->failed |= footer->groups.failed;
    ls_thrift_string(&file, 6, "linesight");
    ls_thrift_end(&file);
    uint32_t size = (uint32_t)(text->length - start);
    ls_text_bytes(text, &size, sizeof(size));
    ls_text_put(text, LS_PARQUET_MAGIC);
}
