/* Joins lines, regions, data and functions to one another. */
#include "analysis/overview/stages.h"
#include "base/join.h"
#include "base/pool.h"
#include "base/sort.h"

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
    AHEAD = 8, /* visits by which a prefetch leads */
};

/* What one worker's counts give. */
struct linker {
    struct ls_hash links;
    uint64_t findings[LS_MOST_SUBJECT_ROWS]; /* of each line's row */
};

struct work {
    const struct ls_overview_counts *counts;
    struct ls_overview *overview;
    struct linker *linkers;
};

static void work_free(struct work *work)
{
    for (size_t i = 0; work->linkers && i < work->counts->workers.count; i++)
        ls_hash_free(&work->linkers[i].links);
    free(work->linkers);
}

static bool add_link(struct linker *own, unsigned from_table, size_t from, unsigned to_table,
                     size_t to, struct ls_cost cost)
{
    if (from == LS_NO_ROW || to == LS_NO_ROW)
        return true;
    struct link_key key = {(uint16_t)from_table, (uint16_t)from, (uint16_t)to_table, (uint16_t)to};
    struct link *link = ls_hash_put(&own->links, &key);
    if (link)
        ls_cost_add(&link->cost, cost);
    return link;
}

static struct ls_error *link_visit(struct linker *own, const struct ls_overview_worker *worker,
                                   const struct ls_visit *visit)
{
    const struct ls_origin *origin = ls_hash_at(&worker->origins, visit->key.origin);
    const struct ls_line_usage *line = ls_hash_at(&worker->lines, visit->key.line);
    LS_NEED(add_link(own, HEAT_MAP, line->heat_row, LS_SUBJECT_DATA, origin->rows[LS_SUBJECT_DATA],
                     visit->cost));
    if (line->row == LS_NO_ROW)
        return nullptr;
    own->findings[line->row] |= origin->findings;
    for (unsigned kind = 0; kind < LS_SUBJECT_LINE; kind++)
        LS_NEED(add_link(own, kind, origin->rows[kind], LS_SUBJECT_LINE, line->row, visit->cost));
    return nullptr;
}

/* Others only read the rows of heirs, which stay as they are. */
static struct ls_error *link_worker(void *context, unsigned, size_t number)
{
    const struct work *work = context;
    const struct ls_overview_worker *worker = &work->counts->workers.items[number];
    struct linker *own = &work->linkers[number];
    own->links = ls_hash_of(sizeof(struct link_key), sizeof(struct link));
    for (size_t i = 0; i < worker->origins.count; i++) {
        struct ls_origin *origin = ls_hash_at(&worker->origins, i);
        if (origin->heir) {
            memcpy(origin->rows, origin->heir->rows, sizeof(origin->rows));
            origin->findings = origin->heir->findings;
            continue;
        }
        LS_NEED(add_link(own, LS_SUBJECT_DATA, origin->rows[LS_SUBJECT_DATA], LS_SUBJECT_FUNCTION,
                         origin->rows[LS_SUBJECT_FUNCTION], ls_usage_cost(&origin->usage)));
    }
    const struct ls_grid *grid = &work->counts->grid;
    for (size_t i = 0; i < worker->lines.count; i++) {
        struct ls_line_usage *line = ls_hash_at(&worker->lines, i);
        if (line->heir)
            line->row = line->heir->row;
        struct ls_place start = ls_grid_start(grid, line->place);
        const struct ls_region *region = ls_hash_find(&grid->regions, &start);
        line->heat_row = region ? (uint32_t)ls_hash_index(&grid->regions, region) : LS_NO_ROW;
    }
    for (size_t i = 0; i < worker->visits.count; i++) {
        const struct ls_visit *ahead =
            ls_hash_at(&worker->visits, LS_MIN(i + AHEAD, worker->visits.count - 1));
        __builtin_prefetch(
            ((const struct ls_origin *)ls_hash_at(&worker->origins, ahead->key.origin))->rows);
        __builtin_prefetch(
            &((const struct ls_line_usage *)ls_hash_at(&worker->lines, ahead->key.line))->row);
        LS_TRY(link_visit(own, worker, ls_hash_at(&worker->visits, i)));
    }
    return nullptr;
}

static void absorb_link(const void *, void *heir, void *entry)
{
    struct link *link = heir, *part = entry;
    ls_cost_add(&link->cost, part->cost);
    part->cost = (struct ls_cost){};
}

static inline int compare_links(const void *left, const void *right)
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

static struct ls_error *hand_out_links(const struct work *work)
{
    struct ls_subject_table *tables = work->overview->tables;
    LS_AUTO(ls_vector_free) LS_VECTOR(struct link) links = {};
    for (size_t worker = 0; worker < work->counts->workers.count; worker++) {
        const struct linker *linker = &work->linkers[worker];
        for (size_t i = 0; i < linker->links.count; i++) {
            const struct link *link = ls_hash_at(&linker->links, i);
            LS_NEED(!link->cost.samples || LS_PUSH(&links, *link));
        }
        for (size_t i = 0; i < tables[LS_SUBJECT_LINE].rows.count; i++)
            tables[LS_SUBJECT_LINE].rows.items[i].findings |= linker->findings[i];
    }
    LS_NEED(ls_sort(links.items, links.count, sizeof(*links.items), compare_links));
    LS_FOR_EACH(link, &links) {
        struct link_key key = link->key;
        if (key.from_table != HEAT_MAP) {
            point(&tables[key.from_table], key.from, key.to_table, key.to);
            point(&tables[key.to_table], key.to, key.from_table, key.from);
            continue;
        }
        struct ls_heat_row *row = &work->overview->heat.rows.items[key.from];
        if (!row->name)
            row->name = tables[LS_SUBJECT_DATA].rows.items[key.to].name;
    }
    return nullptr;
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
    unsigned threads = counts->session->threads;
    LS_AUTO(work_free)
    struct work work = {counts, overview, calloc(threads, sizeof(struct linker))};
    LS_NEED(work.linkers);
    LS_TRY(ls_parallel_for(threads, threads, link_worker, &work));
    LS_TRY(ls_join_tables(
        &(struct ls_join){threads, &work.linkers->links, sizeof(*work.linkers), absorb_link}));
    LS_TRY(hand_out_links(&work));
    LS_FOR_EACH(row, &overview->heat.rows) {
        const struct ls_region *region =
            ls_hash_at(&counts->grid.regions, row - overview->heat.rows.items);
        row->where = ls_whereabouts_of(counts->session->timeline, region->lowest,
                                       overview->heat.region_size);
        row->name = row->name ? row->name : row->where.mapping;
    }
    LS_SORT(&overview->heat.rows, compare_heat_rows);
    return nullptr;
}
