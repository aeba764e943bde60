#include "analysis/overview/grid.h"

enum {
    LEAST_REGION_BITS = 12,
    WIDE_REGION_BITS = 26, /* regions grow past this only to bound memory */
    MOST_REGION_BITS = 48,
    MOST_REGIONS = 1024,
    MOST_ROWS = 48,
    SHOWN_PERCENT = 80,
};

typedef LS_VECTOR(const struct ls_region *) region_list;

struct ls_grid ls_grid_empty(void)
{
    return (struct ls_grid){
        .regions = ls_hash_of(sizeof(struct ls_place), sizeof(struct ls_region)),
        .region_bits = LEAST_REGION_BITS,
        .first_time = UINT64_MAX,
    };
}

void ls_grid_free(struct ls_grid *grid)
{
    ls_hash_free(&grid->regions);
}

static uint64_t count_columns(const struct ls_grid *grid)
{
    if (grid->first_time > grid->last_time)
        return 0;
    return (grid->last_time >> grid->time_bits) - (grid->first_time >> grid->time_bits) + 1;
}

/* `grid` is at least as coarse as `other`, and spans its times. */
static struct ls_error *pour(struct ls_grid *grid, const struct ls_grid *other)
{
    uint64_t first = other->first_time >> other->time_bits;
    uint64_t columns = count_columns(other);
    unsigned shift = grid->time_bits - other->time_bits;
    for (size_t i = 0; i < other->regions.count; i++) {
        const struct ls_region *from = ls_hash_at(&other->regions, i);
        struct ls_place start = ls_grid_start(grid, from->start);
        struct ls_region *to = ls_hash_put(&grid->regions, &start);
        LS_NEED(to);
        ls_keep_lowest(&to->lowest, to->samples, from->lowest);
        to->samples += from->samples;
        for (uint64_t column = first; column - first < columns; column++)
            to->cells[(column >> shift) % LS_HEAT_COLUMNS] += from->cells[column % LS_HEAT_COLUMNS];
    }
    return nullptr;
}

static struct ls_error *reshape(struct ls_grid *grid, unsigned region_bits, uint64_t first_time,
                                uint64_t last_time)
{
    struct ls_grid shape = *grid;
    shape.region_bits = LS_MAX(grid->region_bits, region_bits);
    shape.first_time = LS_MIN(grid->first_time, first_time);
    shape.last_time = LS_MAX(grid->last_time, last_time);
    while (count_columns(&shape) > LS_HEAT_COLUMNS)
        shape.time_bits++;
    if (shape.region_bits == grid->region_bits && shape.time_bits == grid->time_bits) {
        *grid = shape;
        return nullptr;
    }
    LS_AUTO(ls_grid_free) struct ls_grid old = *grid;
    shape.regions = ls_grid_empty().regions;
    *grid = shape;
    return pour(grid, &old);
}

static struct ls_error *widen_regions(struct ls_grid *grid)
{
    return reshape(grid, grid->region_bits + 1, UINT64_MAX, 0);
}

struct ls_error *ls_grid_fit(struct ls_grid *grid, uint64_t first_time, uint64_t last_time)
{
    while (grid->regions.count > MOST_REGIONS && grid->region_bits < MOST_REGION_BITS)
        LS_TRY(widen_regions(grid));
    return reshape(grid, 0, first_time, last_time);
}

struct ls_error *ls_grid_merge(struct ls_grid *grid, const struct ls_grid *other)
{
    LS_TRY(reshape(grid, other->region_bits, other->first_time, other->last_time));
    LS_TRY(pour(grid, other));
    return ls_grid_fit(grid, UINT64_MAX, 0);
}

static int compare_regions(const void *left, const void *right)
{
    const struct ls_region *a = *(const struct ls_region *const *)left;
    const struct ls_region *b = *(const struct ls_region *const *)right;
    return LS_COMPARE(b->samples, a->samples) ?: ls_compare_places(a->start, b->start);
}

static struct ls_error *pick_busiest(const struct ls_grid *grid, region_list *busiest,
                                     struct ls_heat_map *map, bool *holds_most)
{
    busiest->count = 0;
    for (size_t i = 0; i < grid->regions.count; i++)
        LS_NEED(LS_PUSH(busiest, ls_hash_at(&grid->regions, i)));
    LS_SORT(busiest, compare_regions);
    uint64_t shown = 0;
    map->samples_left_out = 0;
    for (size_t i = 0; i < busiest->count; i++)
        *(i < MOST_ROWS ? &shown : &map->samples_left_out) += busiest->items[i]->samples;
    busiest->count = LS_MIN(busiest->count, (size_t)MOST_ROWS);
    map->rows_left_out = grid->regions.count - busiest->count;
    *holds_most = shown * 100 >= (shown + map->samples_left_out) * SHOWN_PERCENT;
    return nullptr;
}

struct ls_error *ls_grid_draw(struct ls_grid *grid, struct ls_heat_map *map)
{
    LS_AUTO(ls_vector_free) region_list busiest = {};
    for (;;) {
        bool holds_most = false;
        LS_TRY(pick_busiest(grid, &busiest, map, &holds_most));
        if (holds_most || grid->region_bits >= WIDE_REGION_BITS)
            break;
        LS_TRY(widen_regions(grid));
    }
    unsigned columns = (unsigned)count_columns(grid);
    uint64_t first = grid->first_time >> grid->time_bits;
    map->columns = LS_MAX(columns, 1U);
    map->start = columns ? first << grid->time_bits : 0;
    map->step = columns ? LS_BIT(grid->time_bits) : 0;
    map->region_size = LS_BIT(grid->region_bits);

    LS_AUTO(ls_hash_free) struct ls_hash shown = ls_grid_empty().regions;
    LS_FOR_EACH(region, &busiest) {
        struct ls_heat_row row = {.samples = (*region)->samples};
        row.cells[0] = (uint32_t)row.samples;
        for (unsigned i = 0; i < columns; i++)
            row.cells[i] = (*region)->cells[(first + i) % LS_HEAT_COLUMNS];
        struct ls_region *kept = ls_hash_put(&shown, &(*region)->start);
        LS_NEED(kept && LS_PUSH(&map->rows, row));
        *kept = **region;
    }
    struct ls_hash all = grid->regions;
    grid->regions = shown;
    shown = all;
    return nullptr;
}
