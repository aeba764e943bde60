/* A batch of accesses as the rows of an export. Each worker has its own. */
#pragma once

#include "analysis/export/facets.h"
#include "analysis/export/twins.h"

#define LS_ROWS_BATCH_COLUMNS                                                                      \
    (LS_CORE_COLUMNS | LS_TOUCH_COLUMNS | LS_COLUMN(COMM) | LS_COLUMN(PHYS_ADDR) |                 \
     LS_COLUMN(TARGET) | LS_COLUMN(WEIGHT2) | LS_COLUMN(WEIGHT3) | LS_COLUMN(WEIGHT_IS_ABORT) |    \
     LS_COLUMN(ABORT_COST) | LS_COLUMN(DATA_PAGE_SIZE) | LS_COLUMN(ISSUE_LATENCY) |                \
     LS_COLUMN(TRANSLATION_LATENCY) | LS_COLUMN(PRIVILEGE) | LS_COLUMN(TRAITS) | LS_COLUMN(SIMD) | \
     LS_COLUMN(VECTOR_BITS) | LS_COLUMN(GROUPS))

enum {
    LS_ROWS_REGION_BITS = 10,
};

struct ls_row_operand {
    bool is_known;
    bool is_untyped;
    uint16_t width;
};

/* It starts zeroed, but for ls_facets_init. */
struct ls_rows {
    struct ls_facets facets;
    struct ls_twins twins;
    uint32_t code_map[LS_BATCH_ROWS]; /* these two hold twins of the batch's mappings */
    uint32_t data_map[LS_BATCH_ROWS];
    uint32_t ids[LS_FACETS][LS_BATCH_ROWS];
    const uint64_t *values[LS_OUT_COLUMNS]; /* for those with no facet; some point into the batch */
    struct {
        uint64_t data_offset[LS_BATCH_ROWS];
        uint64_t latency[LS_BATCH_ROWS];
        uint64_t instruction_latency[LS_BATCH_ROWS];
        uint64_t retire_latency[LS_BATCH_ROWS];
        uint64_t timer_ns[LS_BATCH_ROWS];
        uint64_t period[LS_BATCH_ROWS];
        uint64_t issue_latency[LS_BATCH_ROWS];
        uint64_t translation_latency[LS_BATCH_ROWS];
    } derived;

    /* These two spare most accesses a call of ls_data_find. */
    LS_VECTOR(struct ls_row_operand) operands; /* for each code id, as a load and as a store */
    struct ls_row_region {
        uint64_t key; /* 0 while it is free */
        uint32_t file;
        uint32_t id;
        bool is_nameless;
    } regions[1 << LS_ROWS_REGION_BITS];
};

/* Replaces the rows. Ids from earlier batches stay valid. False when memory runs out. */
[[nodiscard]] bool ls_rows_fill(struct ls_rows *rows, const struct ls_batch *batch);
/* A step of that, which needs the code ids. */
[[nodiscard]] bool ls_rows_fill_data(struct ls_rows *rows, const struct ls_batch *batch);
/* Also leaves them empty, and fit for more use. */
void ls_rows_free(struct ls_rows *rows);
/* Forgets all ids if there are very many, and says so. Call it now and then, to bound memory. */
bool ls_rows_trim(struct ls_rows *rows);

static inline uint64_t ls_rows_cell(const struct ls_rows *rows, size_t column, size_t row)
{
    enum ls_facet facet = ls_export_columns[column].facet;
    return facet == LS_FACET_NONE ? rows->values[column][row]
                                  : rows->facets.cells[column].items[rows->ids[facet][row]];
}
