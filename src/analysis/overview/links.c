/* Ranks the cache lines, and joins lines, regions, data and functions to one another. */
#include "analysis/overview/stages.h"

/* What two rows have in common. */
struct link {
    struct link_key {
        uint16_t from_table; /* enum ls_subject, or HEAT_MAP */
        uint16_t from;
        uint16_t to_table;
        uint16_t to;
    } key;
    struct ls_cost cost;
};

enum {
    HEAT_MAP = LS_SUBJECTS,
};

struct work {
    const struct ls_overview_counts *counts;
    struct ls_overview *overview;
    struct ls_hash lines; /* all the workers' */
    struct ls_hash links;
};

static void work_free(struct work *work)
{
    ls_hash_free(&work->lines);
    ls_hash_free(&work->links);
}

static struct ls_error *sum_lines(const struct ls_hash *own, struct ls_hash *lines)
{
    for (size_t i = 0; i < own->count; i++) {
        const struct ls_line_usage *part = ls_hash_at(own, i);
        struct ls_line_usage *line = ls_hash_put(lines, &part->place);
        LS_NEED(line);
        ls_keep_lowest(&line->lowest, line->usage.counts[LS_MEASURE_SAMPLES], part->lowest);
        ls_usage_add(&line->usage, &part->usage);
        line->row = LS_NO_ROW;
    }
    return nullptr;
}

static int compare_lines(const void *left, const void *right)
{
    const struct ls_line_usage *a = *(struct ls_line_usage *const *)left;
    const struct ls_line_usage *b = *(struct ls_line_usage *const *)right;
    int order = ls_compare_costs(ls_usage_cost(&a->usage), ls_usage_cost(&b->usage));
    if (!order)
        order = LS_COMPARE(a->place.memory, b->place.memory);
    return order ? order : LS_COMPARE(a->place.offset, b->place.offset);
}

/* Of the block of `size` bytes, a power of two, that was seen. */
static struct ls_whereabouts whereabouts_of(const struct ls_timeline *timeline,
                                            struct ls_sighting sighting, uint64_t size)
{
    const struct ls_mapping *mapping = &timeline->mappings.items[sighting.mapping];
    const struct ls_file *file = &timeline->files.items[mapping->file];
    bool is_kernel = mapping->kernel || sighting.address >= timeline->kernel_start;
    uint64_t within = ls_place_of(timeline, 0, sighting.mapping, sighting.address).offset % size;
    return (struct ls_whereabouts){
        .mapping = strcmp(file->path, "//anon") != 0 ? file->short_name : "[anon]",
        .pid = is_kernel ? -1 : sighting.pid,
        .address = sighting.address - LS_MIN(within, sighting.address),
    };
}

static struct ls_error *pick_lines(struct work *work)
{
    LS_FOR_EACH(worker, &work->counts->workers)
        LS_TRY(sum_lines(&worker->lines, &work->lines));
    LS_AUTO(ls_vector_free) LS_VECTOR(struct ls_line_usage *) ranked = {};
    for (size_t i = 0; i < work->lines.count; i++)
        LS_NEED(LS_PUSH(&ranked, ls_hash_at(&work->lines, i)));
    LS_SORT(&ranked, compare_lines);

    const struct ls_scout *scout = work->counts->scout;
    struct ls_subject_table *table = &work->overview->tables[LS_SUBJECT_LINE];
    for (uint32_t i = 0; i < ranked.count && i < LS_MOST_SUBJECT_ROWS; i++) {
        struct ls_line_usage *line = ranked.items[i];
        line->row = i;
        struct ls_subject_row row = {
            .where = whereabouts_of(work->counts->session->timeline, line->lowest,
                                    LS_BIT(scout->line_bits)),
            .usage = line->usage,
        };
        LS_NEED(LS_PUSH(&table->rows, row));
    }
    table->left_out = ranked.count - table->rows.count + scout->passed_over;
    return nullptr;
}

static bool add_link(struct work *work, unsigned from_table, size_t from, unsigned to_table,
                     size_t to, struct ls_cost cost)
{
    if (from == LS_NO_ROW || to == LS_NO_ROW)
        return true;
    struct link_key key = {(uint16_t)from_table, (uint16_t)from, (uint16_t)to_table, (uint16_t)to};
    struct link *link = ls_hash_put(&work->links, &key);
    if (link)
        ls_cost_add(&link->cost, cost);
    return link;
}

static struct ls_error *link_visit(struct work *work, const struct ls_overview_worker *worker,
                                   const struct ls_visit *visit)
{
    const struct ls_origin *origin = ls_hash_at(&worker->origins, visit->key.origin);
    const struct ls_line_usage *line = ls_hash_at(&worker->lines, visit->key.line);
    LS_NEED(add_link(work, HEAT_MAP, line->heat_row, LS_SUBJECT_DATA, origin->rows[LS_SUBJECT_DATA],
                     visit->cost));
    if (line->row == LS_NO_ROW)
        return nullptr;
    work->overview->tables[LS_SUBJECT_LINE].rows.items[line->row].findings |= origin->findings;
    for (unsigned kind = 0; kind < LS_SUBJECT_LINE; kind++)
        LS_NEED(add_link(work, kind, origin->rows[kind], LS_SUBJECT_LINE, line->row, visit->cost));
    return nullptr;
}

static struct ls_error *link_worker(struct work *work, const struct ls_overview_worker *worker)
{
    for (size_t i = 0; i < worker->origins.count; i++) {
        const struct ls_origin *origin = ls_hash_at(&worker->origins, i);
        LS_NEED(add_link(work, LS_SUBJECT_DATA, origin->rows[LS_SUBJECT_DATA], LS_SUBJECT_FUNCTION,
                         origin->rows[LS_SUBJECT_FUNCTION], ls_usage_cost(&origin->usage)));
    }
    const struct ls_grid *grid = &work->counts->grid;
    for (size_t i = 0; i < worker->lines.count; i++) {
        struct ls_line_usage *line = ls_hash_at(&worker->lines, i);
        line->row = ((const struct ls_line_usage *)ls_hash_find(&work->lines, &line->place))->row;
        struct ls_place start = ls_grid_start(grid, line->place);
        const struct ls_region *region = ls_hash_find(&grid->regions, &start);
        line->heat_row = region ? (uint32_t)ls_hash_index(&grid->regions, region) : LS_NO_ROW;
    }
    for (size_t i = 0; i < worker->visits.count; i++)
        LS_TRY(link_visit(work, worker, ls_hash_at(&worker->visits, i)));
    return nullptr;
}

static int compare_links(const void *left, const void *right)
{
    const struct link *a = left, *b = right;
    int order = ls_compare_costs(a->cost, b->cost);
    if (!order)
        order = LS_COMPARE(a->key.from, b->key.from);
    return order ? order : LS_COMPARE(a->key.to, b->key.to);
}

static void point(struct ls_subject_table *table, uint16_t from, unsigned to_table, uint16_t to)
{
    struct ls_links *links = &table->rows.items[from].links[to_table];
    if (links->count < LS_MOST_LINKS)
        links->rows[links->count++] = to;
}

/* Sorts the links where they are, so they can no longer be looked up. */
static void hand_out_links(struct work *work)
{
    struct ls_subject_table *tables = work->overview->tables;
    if (work->links.count)
        qsort(work->links.entries, work->links.count, sizeof(struct link), compare_links);
    for (size_t i = 0; i < work->links.count; i++) {
        struct link_key key = ((const struct link *)ls_hash_at(&work->links, i))->key;
        if (key.from_table != HEAT_MAP) {
            point(&tables[key.from_table], key.from, key.to_table, key.to);
            point(&tables[key.to_table], key.to, key.from_table, key.from);
            continue;
        }
        struct ls_heat_row *row = &work->overview->heat.rows.items[key.from];
        if (!row->name)
            row->name = tables[LS_SUBJECT_DATA].rows.items[key.to].name;
    }
}

static int compare_heat_rows(const void *left, const void *right)
{
    const struct ls_heat_row *a = left, *b = right;
    int order = LS_COMPARE((uint32_t)a->where.pid, (uint32_t)b->where.pid);
    return order ? order : LS_COMPARE(a->where.address, b->where.address);
}

struct ls_error *ls_overview_link(const struct ls_overview_counts *counts,
                                  struct ls_overview *overview)
{
    LS_AUTO(work_free)
    struct work work = {
        counts,
        overview,
        ls_hash_of(sizeof(struct ls_place), sizeof(struct ls_line_usage)),
        ls_hash_of(sizeof(struct link_key), sizeof(struct link)),
    };
    LS_TRY(pick_lines(&work));
    LS_FOR_EACH(worker, &counts->workers)
        LS_TRY(link_worker(&work, worker));
    hand_out_links(&work);
    LS_FOR_EACH(row, &overview->heat.rows) {
        const struct ls_region *region =
            ls_hash_at(&counts->grid.regions, row - overview->heat.rows.items);
        row->where =
            whereabouts_of(counts->session->timeline, region->lowest, overview->heat.region_size);
        row->name = row->name ? row->name : row->where.mapping;
    }
    LS_SORT(&overview->heat.rows, compare_heat_rows);
    return nullptr;
}
