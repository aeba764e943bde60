#include "analysis/overview/stages.h"

#include "capture/description.h"
#include "decode/data_src_text.h"

enum {
    MOST_LEVELS = 32,
};

struct level {
    uint64_t name; /* its id */
    struct ls_level_row row;
};

static struct ls_error *add_loads(struct ls_overview *overview, struct ls_hash *levels,
                                  const struct ls_service *service, struct ls_text *text)
{
    text->length = 0;
    ls_src_put_level(text, service->key.data_src);
    ls_text_trim(text);
    uint32_t id;
    LS_NEED(!text->failed && ls_intern(&overview->names, text->bytes, text->length, &id));
    struct level *level = ls_hash_put(levels, &(uint64_t){id});
    LS_NEED(level);
    level->row.name = ls_interned(&overview->names, id)->bytes;
    level->row.loads += service->cost.samples;
    if (service->key.bucket < LS_LATENCY_BUCKETS) {
        ls_cost_add(&level->row.timed, service->cost);
        level->row.histogram[service->key.bucket] += service->cost.samples;
    }
    return nullptr;
}

static int compare_levels(const void *left, const void *right)
{
    const struct ls_level_row *a = left, *b = right;
    return a->loads != b->loads ? LS_COMPARE(b->loads, a->loads) : strcmp(a->name, b->name);
}

static struct ls_error *list_levels(const struct ls_overview_counts *counts,
                                    struct ls_overview *overview)
{
    LS_AUTO(ls_hash_free)
    struct ls_hash levels = ls_hash_of(sizeof(uint64_t), sizeof(struct level));
    LS_AUTO(ls_text_free) struct ls_text text = {};
    LS_FOR_EACH(worker, &counts->workers) {
        for (size_t i = 0; i < worker->services.count; i++) {
            const struct ls_service *service = ls_hash_at(&worker->services, i);
            if (service->measures & LS_BIT(LS_MEASURE_LOADS))
                LS_TRY(add_loads(overview, &levels, service, &text));
        }
    }
    for (size_t i = 0; i < levels.count; i++)
        LS_NEED(LS_PUSH(&overview->levels, ((const struct level *)ls_hash_at(&levels, i))->row));
    LS_SORT(&overview->levels, compare_levels);
    overview->levels.count = LS_MIN(levels.count, (size_t)MOST_LEVELS);
    overview->levels_left_out = levels.count - overview->levels.count;
    return nullptr;
}

static struct ls_error *sum_up(const struct ls_overview_counts *counts,
                               struct ls_overview *overview)
{
    LS_AUTO(ls_hash_free) struct ls_hash threads = ls_hash_of(sizeof(uint64_t), sizeof(uint64_t));
    LS_FOR_EACH(worker, &counts->workers) {
        for (size_t i = 0; i < worker->threads.count; i++)
            LS_NEED(ls_hash_put(&threads, ls_hash_at(&worker->threads, i)));
        for (size_t i = 0; i < worker->origins.count; i++)
            ls_usage_add(&overview->total,
                         &((const struct ls_origin *)ls_hash_at(&worker->origins, i))->usage);
    }
    overview->threads = threads.count;
    const struct ls_grid *grid = &counts->grid;
    overview->duration = grid->last_time - LS_MIN(grid->first_time, grid->last_time);
    overview->unit = !overview->total.weight ? LS_COST_SAMPLES
                     : counts->weighs_time   ? LS_COST_NANOSECONDS
                                             : LS_COST_CYCLES;
    struct ls_losses losses = ls_source_losses(counts->session->source);
    overview->lost = LS_MAX(losses.lost_records, losses.lost_samples);
    return nullptr;
}

static struct ls_error *read_command(const struct ls_capture *capture, struct ls_overview *overview)
{
    LS_AUTO(ls_description_free) struct ls_description description = {};
    LS_TRY(ls_description_read(capture, &description));
    LS_AUTO(ls_text_free) struct ls_text text = {};
    LS_FOR_EACH(word, &description.command)
        ls_text_printf(&text, "%s%s", text.length ? " " : "", *word);
    overview->command = ls_arena_string(&overview->names.arena, ls_text_string(&text));
    LS_NEED(!text.failed && overview->command);
    return nullptr;
}

struct ls_error *ls_overview_take(struct ls_session *session, struct ls_explanation *explanation,
                                  struct ls_overview *overview)
{
    overview->explanation = explanation;
    LS_AUTO(ls_overview_counts_free)
    struct ls_overview_counts counts = {session, &overview->scout};
    struct ls_riders riders = {.plan_second = ls_overview_plan_count, .context = &counts};
    LS_TRY(ls_scout_start(session, &overview->scout, &riders.first));
    LS_TRY(ls_explain_with(session, &riders, explanation));

    LS_FOR_EACH(worker, &counts.workers)
        LS_TRY(ls_grid_merge(&counts.grid, &worker->grid));
    LS_TRY(sum_up(&counts, overview));
    LS_TRY(read_command(session->capture, overview));
    LS_TRY(list_levels(&counts, overview));
    LS_TRY(ls_grid_draw(&counts.grid, &overview->heat));
    LS_TRY(ls_overview_name_origins(&counts, overview));
    LS_TRY(ls_overview_rank_lines(&counts, overview));
    LS_TRY(ls_overview_link(&counts, overview));
    overview->contention.unit = overview->unit;
    return ls_find_contention(&explanation->findings, &overview->contention);
}

void ls_overview_free(struct ls_overview *overview)
{
    ls_vector_free(&overview->levels);
    ls_vector_free(&overview->heat.rows);
    ls_vector_free(&overview->contention.threads);
    for (int i = 0; i < LS_SUBJECTS; i++)
        ls_vector_free(&overview->tables[i].rows);
    ls_vector_free(&overview->excerpts);
    ls_interner_free(&overview->names);
    ls_scout_free(&overview->scout);
}
