/* Ranks the cache lines, and joins lines, regions, data and functions to one another. */
#include "analysis/overview/stages.h"

struct line {
    struct ls_place place;
    struct ls_cost cost;
};

typedef LS_VECTOR(struct line) line_list;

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
    struct ls_hash shown_lines; /* in the order of their rows */
    struct ls_hash links;
};

static void work_free(struct work *work)
{
    ls_hash_free(&work->shown_lines);
    ls_hash_free(&work->links);
}

static struct ls_error *sum_lines(const struct ls_overview_worker *worker, struct ls_hash *lines)
{
    for (size_t i = 0; i < worker->visits.count; i++) {
        const struct ls_visit *visit = ls_hash_at(&worker->visits, i);
        struct line *line = ls_hash_put(lines, &visit->key.line);
        LS_NEED(line);
        ls_cost_add(&line->cost, ls_usage_cost(&visit->usage));
    }
    return NULL;
}

static int compare_lines(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    int order = ls_compare_costs(a->cost, b->cost);
    if (!order)
        order = LS_COMPARE(a->place.memory, b->place.memory);
    return order ? order : LS_COMPARE(a->place.offset, b->place.offset);
}

static struct ls_error *pick_lines(struct work *work)
{
    LS_AUTO(ls_hash_free)
    struct ls_hash lines = ls_hash_of(sizeof(struct ls_place), sizeof(struct line));
    LS_FOR_EACH(worker, &work->counts->workers)
        LS_TRY(sum_lines(worker, &lines));

    LS_AUTO(ls_vector_free) line_list best = {0};
    for (size_t i = 0; i < lines.count; i++)
        LS_NEED(LS_PUSH(&best, *(const struct line *)ls_hash_at(&lines, i)));
    LS_SORT(&best, compare_lines);
    best.count = LS_MIN(best.count, (size_t)LS_MOST_SUBJECT_ROWS);

    struct ls_subject_table *table = &work->overview->tables[LS_SUBJECT_LINE];
    table->left_out = lines.count - best.count + work->counts->scout->passed_over;
    LS_FOR_EACH(line, &best)
        LS_NEED(ls_hash_put(&work->shown_lines, &line->place) &&
                LS_PUSH(&table->rows, (struct ls_subject_row){0}));
    return NULL;
}

static int compare_whereabouts(const struct ls_whereabouts *a, const struct ls_whereabouts *b)
{
    int order = LS_COMPARE((uint32_t)a->pid, (uint32_t)b->pid);
    if (!order)
        order = LS_COMPARE(a->address, b->address);
    return order || a->mapping == b->mapping ? order : strcmp(a->mapping, b->mapping);
}

static struct ls_whereabouts whereabouts_of(const struct ls_timeline *timeline,
                                            struct ls_sighting sighting)
{
    const struct ls_mapping *mapping = &timeline->mappings.items[sighting.mapping];
    const struct ls_file *file = &timeline->files.items[mapping->file];
    bool is_kernel = mapping->kernel || sighting.address >= timeline->kernel_start;
    return (struct ls_whereabouts){
        .mapping = strcmp(file->path, "//anon") != 0 ? file->short_name : "[anon]",
        .pid = is_kernel ? -1 : sighting.pid,
        .address = sighting.address,
    };
}

static void note_line(const struct ls_timeline *timeline, const struct ls_origin *origin,
                      struct ls_place line, struct ls_whereabouts *lowest)
{
    const struct ls_mapping *mapping = &timeline->mappings.items[origin->key.data_map];
    uint64_t address = line.offset + (mapping->shared ? mapping->start - mapping->file_offset : 0);
    struct ls_whereabouts where = whereabouts_of(
        timeline, (struct ls_sighting){address, origin->key.pid, origin->key.data_map});
    if (!lowest->mapping || compare_whereabouts(&where, lowest) < 0)
        *lowest = where;
}

static bool add_link(struct work *work, unsigned from_table, size_t from, unsigned to_table,
                     size_t to, const struct ls_usage *usage)
{
    if (from == LS_NO_ROW || to == LS_NO_ROW)
        return true;
    struct link_key key = {(uint16_t)from_table, (uint16_t)from, (uint16_t)to_table, (uint16_t)to};
    struct link *link = ls_hash_put(&work->links, &key);
    if (link)
        ls_cost_add(&link->cost, ls_usage_cost(usage));
    return link;
}

static struct ls_error *link_visit(struct work *work, const struct ls_visit *visit,
                                   const struct ls_origin *origin)
{
    const struct ls_timeline *timeline = work->counts->session->timeline;
    const struct ls_grid *grid = &work->counts->grid;
    struct ls_usage usage = visit->usage;
    struct ls_place start = ls_grid_start(grid, visit->key.line);
    const struct ls_region *region = ls_hash_find(&grid->regions, &start);
    if (region) {
        size_t row = ls_hash_index(&grid->regions, region);
        LS_NEED(
            add_link(work, HEAT_MAP, row, LS_SUBJECT_DATA, origin->rows[LS_SUBJECT_DATA], &usage));
    }

    const void *line = ls_hash_find(&work->shown_lines, &visit->key.line);
    if (!line)
        return NULL;
    size_t index = ls_hash_index(&work->shown_lines, line);
    struct ls_subject_row *row = &work->overview->tables[LS_SUBJECT_LINE].rows.items[index];
    ls_usage_add(&row->usage, &usage);
    row->findings |= origin->findings;
    note_line(timeline, origin, visit->key.line, &row->where);
    for (unsigned kind = 0; kind < LS_SUBJECT_LINE; kind++)
        LS_NEED(add_link(work, kind, origin->rows[kind], LS_SUBJECT_LINE, index, &usage));
    return NULL;
}

static struct ls_error *link_worker(struct work *work, const struct ls_overview_worker *worker)
{
    for (size_t i = 0; i < worker->origins.count; i++) {
        const struct ls_origin *origin = ls_hash_at(&worker->origins, i);
        LS_NEED(add_link(work, LS_SUBJECT_DATA, origin->rows[LS_SUBJECT_DATA], LS_SUBJECT_FUNCTION,
                         origin->rows[LS_SUBJECT_FUNCTION], &origin->usage));
    }
    for (size_t i = 0; i < worker->visits.count; i++) {
        const struct ls_visit *visit = ls_hash_at(&worker->visits, i);
        const struct ls_origin *origin = ls_hash_at(&worker->origins, visit->key.origin);
        LS_TRY(link_visit(work, visit, origin));
    }
    return NULL;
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
    return compare_whereabouts(&a->where, &b->where);
}

struct ls_error *ls_overview_link(const struct ls_overview_counts *counts,
                                  struct ls_overview *overview)
{
    LS_AUTO(work_free)
    struct work work = {
        counts,
        overview,
        ls_hash_of(sizeof(struct ls_place), sizeof(struct ls_place)),
        ls_hash_of(sizeof(struct link_key), sizeof(struct link)),
    };
    LS_TRY(pick_lines(&work));
    LS_FOR_EACH(worker, &counts->workers)
        LS_TRY(link_worker(&work, worker));
    hand_out_links(&work);
    LS_FOR_EACH(row, &overview->heat.rows) {
        const struct ls_region *region =
            ls_hash_at(&counts->grid.regions, row - overview->heat.rows.items);
        row->where = whereabouts_of(counts->session->timeline, region->lowest);
        row->where.address &= -overview->heat.region_size;
        row->name = row->name ? row->name : row->where.mapping;
    }
    LS_SORT(&overview->heat.rows, compare_heat_rows);
    return NULL;
}
