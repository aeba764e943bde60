/* A row group, which one worker gathers and then encodes, a column at a time. */
#pragma once

#include "analysis/export/rows.h"
#include "output/parquet/metadata.h"

#include <zstd.h>

struct ls_parquet_group {
    size_t count;
    struct ls_facet_rows {
        LS_VECTOR(uint32_t) ids;
        LS_VECTOR(uint32_t) distinct; /* in order of first use, so the same on any worker */
    } facets[LS_FACETS];
    struct ls_column_rows {
        LS_VECTOR(uint64_t) values; /* without the nulls */
        LS_VECTOR(uint8_t) present;
    } columns[LS_OUT_COLUMNS];

    struct ls_text bytes; /* the result, with `chunks` */
    struct ls_parquet_chunk chunks[LS_OUT_COLUMNS];

    /* Room to work in, kept from one group to the next. */
    LS_VECTOR(uint32_t) by_id;
    LS_VECTOR(uint32_t) indices;
    LS_VECTOR(uint8_t) present;
    struct ls_hash dictionary;
    struct ls_text page;
    struct ls_text compressed;
    ZSTD_CCtx *zstd;
};

/* Empties a group, which may be zeroed, for its next rows. */
void ls_parquet_group_start(struct ls_parquet_group *group);
[[nodiscard]] struct ls_error *ls_parquet_group_add(struct ls_parquet_group *group,
                                                    const struct ls_rows *rows, size_t count);
/* The group must have rows, and `facets` must be those that gave their ids. */
[[nodiscard]] struct ls_error *ls_parquet_group_encode(struct ls_parquet_group *group,
                                                       const struct ls_facets *facets);
void ls_parquet_group_free(struct ls_parquet_group *group);
