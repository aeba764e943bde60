/*
 * Counts samples by region of memory and stretch of time, with neither range known beforehand. Both
 * grow by powers of two, and only when they must, so the result does not depend on the order.
 */
#pragma once

#include "analysis/overview/overview.h"

/* An access, as far as it tells where its memory is. */
struct ls_sighting {
    uint64_t address;
    int32_t pid;
    uint32_t mapping;
};

struct ls_region {
    struct ls_place start;
    struct ls_sighting lowest;
    uint64_t samples;
    uint32_t cells[LS_HEAT_COLUMNS]; /* a ring, indexed by time >> time_bits */
};

struct ls_grid {
    struct ls_hash regions;
    unsigned region_bits;
    unsigned time_bits;
    uint64_t first_time; /* above `last_time` until a sample has a time */
    uint64_t last_time;
};

struct ls_grid ls_grid_empty(void);
void ls_grid_free(struct ls_grid *grid);

/* Makes the columns span these times, and the regions few. Call it before each batch. */
[[nodiscard]] struct ls_error *ls_grid_fit(struct ls_grid *grid, uint64_t first_time,
                                           uint64_t last_time);
[[nodiscard]] struct ls_error *ls_grid_merge(struct ls_grid *grid, const struct ls_grid *other);
/*
 * Widens the regions until the busiest few hold most samples, and moves those to the map, with no
 * names. The grid is left with just them, in the rows' order.
 */
[[nodiscard]] struct ls_error *ls_grid_draw(struct ls_grid *grid, struct ls_heat_map *map);

static inline struct ls_place ls_grid_start(const struct ls_grid *grid, struct ls_place place)
{
    return (struct ls_place){place.memory, place.offset & -LS_BIT(grid->region_bits)};
}

/* `samples` is how many `lowest` stands for so far. */
static inline void ls_keep_lowest(struct ls_sighting *lowest, uint64_t samples,
                                  struct ls_sighting sighting)
{
    bool is_lower = sighting.pid != lowest->pid ? (uint32_t)sighting.pid < (uint32_t)lowest->pid
                    : sighting.address != lowest->address ? sighting.address < lowest->address
                                                          : sighting.mapping < lowest->mapping;
    if (is_lower || !samples)
        *lowest = sighting;
}

/* `index` is that of the sample's ls_grid_start among the regions. A time of 0 is none. */
static inline void ls_grid_add(struct ls_grid *grid, size_t index, uint64_t time,
                               struct ls_sighting sighting)
{
    struct ls_region *region = ls_hash_at(&grid->regions, index);
    ls_keep_lowest(&region->lowest, region->samples++, sighting);
    region->cells[(time >> grid->time_bits) % LS_HEAT_COLUMNS] += time != 0;
}
