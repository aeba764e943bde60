/* Parquet's page headers and footer, for the columns of an export. See parquet.thrift. */
#pragma once

#include "analysis/export/columns.h"
#include "base/text.h"

#define LS_PARQUET_MAGIC "PAR1"

enum ls_parquet_encoding {
    LS_PARQUET_PLAIN = 0,
    LS_PARQUET_RLE = 3,
    LS_PARQUET_DELTAS = 5,
    LS_PARQUET_INDICES = 8, /* into a dictionary page */
};

struct ls_parquet_page {
    bool is_dictionary;
    enum ls_parquet_encoding encoding;
    size_t count; /* of values, nulls included */
    size_t size;
    size_t compressed_size;
};

/* One column of a row group: a dictionary page if it needs one, then one data page. */
struct ls_parquet_chunk {
    enum ls_parquet_encoding encoding;
    size_t start; /* these three are offsets in the row group */
    size_t data_start;
    size_t end;
    size_t uncompressed_size;
    size_t nulls;
};

/* What is known of the file so far. Its row groups are kept in their encoded form. */
struct ls_parquet_footer {
    struct ls_text groups;
    size_t group_count;
    uint64_t rows;
    uint64_t size; /* of the row groups */
};

void ls_parquet_put_page_header(struct ls_text *text, const struct ls_parquet_page *page);
/* Notes the row group that comes next in the file. */
void ls_parquet_add_group(struct ls_parquet_footer *footer, size_t rows,
                          const struct ls_parquet_chunk chunks[LS_OUT_COLUMNS]);
/* All that follows the last row group. */
void ls_parquet_put_footer(struct ls_text *text, const struct ls_parquet_footer *footer);
