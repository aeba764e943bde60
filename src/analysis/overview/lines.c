/* Sums the workers' cache lines, and ranks the costliest. */
#include "analysis/overview/stages.h"
#include "base/join.h"
#include "base/pool.h"

typedef LS_VECTOR(struct ls_line_usage *) line_list;

struct ranking {
    const struct ls_overview_counts *counts;
    struct shortlist {
        line_list best;
        size_t candidates;
    } *shortlists; /* for each worker */
};

static void ranking_free(struct ranking *ranking)
{
    for (size_t i = 0; ranking->shortlists && i < ranking->counts->workers.count; i++)
        ls_vector_free(&ranking->shortlists[i].best);
    free(ranking->shortlists);
}

static void absorb_line(const void *, void *heir, void *entry)
{
    struct ls_line_usage *line = heir, *part = entry;
    ls_keep_lowest(&line->lowest, line->usage.counts[LS_MEASURE_SAMPLES], part->lowest);
    ls_usage_add(&line->usage, &part->usage);
    part->heir = line;
}

static int compare_lines(const void *left, const void *right)
{
    const struct ls_line_usage *a = *(struct ls_line_usage *const *)left;
    const struct ls_line_usage *b = *(struct ls_line_usage *const *)right;
    return ls_compare_costs(ls_usage_cost(&a->usage), ls_usage_cost(&b->usage))
               ?: ls_compare_places(a->place, b->place);
}

static void keep_best(line_list *lines)
{
    LS_SORT(lines, compare_lines);
    lines->count = LS_MIN(lines->count, (size_t)LS_MOST_SUBJECT_ROWS);
}

static struct ls_error *make_shortlist(void *context, unsigned, size_t worker)
{
    const struct ranking *ranking = context;
    const struct ls_hash *lines = &ranking->counts->workers.items[worker].lines;
    line_list *best = &ranking->shortlists[worker].best;
    const struct ls_line_usage *bar = nullptr;
    size_t candidates = 0;
    for (size_t i = 0; i < lines->count; i++) {
        struct ls_line_usage *line = ls_hash_at(lines, i);
        line->row = LS_NO_ROW;
        candidates += !line->heir;
        if (line->heir || (bar && compare_lines(&line, &bar) > 0))
            continue;
        LS_NEED(LS_PUSH(best, line));
        if (best->count / 2 == LS_MOST_SUBJECT_ROWS) {
            keep_best(best);
            bar = best->items[best->count - 1];
        }
    }
    keep_best(best);
    ranking->shortlists[worker].candidates = candidates;
    return nullptr;
}

struct ls_whereabouts ls_whereabouts_of(const struct ls_timeline *timeline,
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

struct ls_error *ls_overview_rank_lines(const struct ls_overview_counts *counts,
                                        struct ls_overview *overview)
{
    unsigned threads = counts->session->threads;
    LS_TRY(ls_join_tables(&(struct ls_join){threads, &counts->workers.items->lines,
                                            sizeof(*counts->workers.items), absorb_line}));
    LS_AUTO(ranking_free)
    struct ranking ranking = {counts, calloc(threads, sizeof(struct shortlist))};
    LS_NEED(ranking.shortlists);
    LS_TRY(ls_parallel_for(threads, threads, make_shortlist, &ranking));
    struct shortlist *all = ranking.shortlists;
    for (const struct shortlist *other = all + 1; other < all + threads; other++) {
        LS_NEED(LS_APPEND(&all->best, &other->best));
        all->candidates += other->candidates;
    }
    keep_best(&all->best);

    struct ls_subject_table *table = &overview->tables[LS_SUBJECT_LINE];
    for (uint32_t i = 0; i < all->best.count; i++) {
        struct ls_line_usage *line = all->best.items[i];
        line->row = i;
        struct ls_subject_row row = {
            .where = ls_whereabouts_of(counts->session->timeline, line->lowest,
                                       LS_BIT(counts->scout->line_bits)),
            .usage = line->usage,
        };
        LS_NEED(LS_PUSH(&table->rows, row));
    }
    table->left_out = all->candidates - table->rows.count + counts->scout->passed_over;
    return nullptr;
}
