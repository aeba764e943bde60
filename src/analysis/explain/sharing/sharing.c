#include "analysis/explain/sharing/sharing.h"

#include "analysis/explain/sharing/stages.h"
#include "analysis/explain/thresholds.h"

enum {
    LEAST_LINE_SIZE = 16,
    MOST_LINE_SIZE = 256,
    STORE_MISSES = 8, /* they have many causes, so it takes so many to say as much as one stall */
    TRIVIAL = 100 / LS_LEAST_SHARING_PERCENT, /* times less than the whole */
    FOLLOWERS = 20, /* the most snoops on lines of unknown sharing for each on a shared one */
};

/* Some lines of one group, and what they cost. */
struct suspect {
    struct ls_line *const *lines;
    size_t count;
    size_t costliest;
    struct ls_cost cost;
    struct ls_cost measured;
    uint64_t store_misses; /* those with no latency */
    uint64_t proven;       /* the samples of the cost that are on lines known to be shared */
};

/* Suspects that are worth telling, in step with the room for their findings. */
struct telling {
    const struct ls_sharing *sharing;
    const struct suspect *suspects;
    struct ls_finding *findings;
};

static void free_sharing(struct ls_sharing *sharing)
{
    ls_vector_free(&sharing->lines);
    for (size_t i = 0; i < LS_LINE_SHARDS; i++) {
        free(sharing->shards[i].uses);
        free(sharing->shards[i].moments);
    }
    free(sharing->presences);
    ls_arena_free(&sharing->arena);
}

static struct suspect suspect_of(struct ls_line *const *lines, size_t count)
{
    struct suspect suspect = {.lines = lines, .count = count};
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        struct ls_cost cost = lines[i]->cost;
        ls_cost_add(&suspect.measured, lines[i]->measured);
        suspect.store_misses += lines[i]->store_misses;
        ls_cost_add(&suspect.cost, cost);
        if (lines[i]->state == LS_LINE_FOLLOWS)
            continue;
        suspect.proven += cost.samples;
        if (cost.weight + cost.samples > most) {
            most = cost.weight + cost.samples;
            suspect.costliest = i;
        }
    }
    return suspect;
}

/* Snoops can be a tiny share of all samples, so they are also weighed against each other. */
static bool is_worth_telling(const struct ls_sharing *sharing, const struct suspect *suspect)
{
    struct ls_cost cost = suspect->cost;
    if (suspect->proven < LS_FEWEST_SNOOPS || suspect->proven * FOLLOWERS < cost.samples)
        return false;
    bool is_measured = suspect->measured.samples >= LS_FEWEST_SNOOPS;
    if (is_measured && suspect->measured.samples * TRIVIAL >= sharing->snoops)
        return true;
    uint64_t telling = cost.samples - suspect->store_misses + suspect->store_misses / STORE_MISSES;
    if (!is_measured && telling < LS_FEWEST_SAMPLES)
        return false;
    return cost.weight ? cost.weight >= sharing->total.weight / TRIVIAL
                       : cost.samples >= sharing->total.samples / TRIVIAL;
}

static struct ls_error *list_tallies(const struct ls_line *line, ls_tally_list *tallies)
{
    LS_FOR_EACH_USE(use, line)
    if (use->live)
        LS_NEED(LS_PUSH(tallies, &use->tally));
    return nullptr;
}

static struct ls_error *make_finding(void *context, unsigned, size_t task)
{
    const struct telling *telling = context;
    const struct ls_sharing *sharing = telling->sharing;
    const struct suspect *suspect = &telling->suspects[task];
    struct ls_finding *finding = &telling->findings[task];
    *finding = (struct ls_finding){
        .kind = LS_ADJACENT_LINE_SHARING,
        .unit = sharing->unit,
        .cost = suspect->cost,
        .total = sharing->total,
        .measured = suspect->measured,
        .lines = suspect->count,
        .line_size = 1U << sharing->line_bits,
    };
    size_t span = suspect->lines[0]->state == LS_LINE_ADJACENT ? 2 : 1;
    if (span == 1)
        LS_TRY(ls_sharing_kind(suspect->lines, suspect->count, &finding->kind));
    size_t first = suspect->costliest / span * span;
    struct ls_line *const *example = suspect->lines + first;
    finding->example_line = example[0]->uses->tally.touch.addr - example[0]->uses->offset;
    finding->neighbours = ls_find_neighbours(example, span);

    LS_AUTO(ls_vector_free) ls_tally_list tallies = {};
    for (size_t i = 0; i < suspect->count; i++)
        LS_TRY(list_tallies(suspect->lines[(first + i) % suspect->count], &tallies));
    return ls_describe(sharing->describer, &tallies, finding);
}

static struct ls_error *add_findings(struct ls_sharing *sharing, uint64_t states)
{
    LS_AUTO(ls_vector_free) ls_line_list lines = {};
    LS_TRY(ls_lines_by_group(sharing, states, &lines));
    LS_AUTO(ls_vector_free) LS_VECTOR(struct suspect) suspects = {};
    struct ls_findings *findings = sharing->describer->findings;
    for (size_t first = 0, count; first < lines.count; first += count) {
        count = ls_group_length(&lines, first);
        struct suspect suspect = suspect_of(lines.items + first, count);
        if (is_worth_telling(sharing, &suspect))
            LS_NEED(LS_PUSH(&suspects, suspect) && LS_PUSH(&findings->list, (struct ls_finding){}));
    }
    if (!suspects.count)
        return nullptr;
    LS_AUTO(ls_vector_free) ls_line_list voters = {};
    LS_FOR_EACH(suspect, &suspects)
        for (size_t i = 0; i < suspect->count; i++)
            if (suspect->lines[i]->state != LS_LINE_ADJACENT)
                LS_NEED(LS_PUSH(&voters, suspect->lines[i]));
    LS_TRY(ls_visit_listed_lines(sharing, &voters, ls_vote_on_line, sharing));
    struct telling telling = {sharing, suspects.items,
                              findings->list.items + findings->list.count - suspects.count};
    return ls_parallel_for(sharing->session->threads, suspects.count, make_finding, &telling);
}

struct ls_error *ls_find_sharing(struct ls_describer *describer, const struct ls_riders *riders)
{
    struct ls_session *session = describer->session;
    uint32_t line_size = LS_MAX(session->capture->machine.line_size, (uint32_t)LEAST_LINE_SIZE);
    LS_AUTO(free_sharing)
    struct ls_sharing sharing = {
        .session = session,
        .describer = describer,
        .line_bits = __builtin_ctz(LS_MIN(line_size, (uint32_t)MOST_LINE_SIZE)),
    };
    LS_TRY(ls_sharing_pick(&sharing, &riders->first));
    struct ls_pass second = {};
    if (riders->plan_second)
        LS_TRY(riders->plan_second(riders->context, &second));
    if (!sharing.lines.count)
        return second.visit ? ls_session_scan(session, &second) : nullptr;
    LS_TRY(ls_sharing_gather(&sharing, second.visit ? &second : nullptr));
    LS_TRY(ls_sharing_label(&sharing));
    LS_TRY(ls_sharing_group(&sharing));
    LS_TRY(ls_sharing_judge(&sharing));
    LS_TRY(add_findings(&sharing, LS_BIT(LS_LINE_SHARED) | LS_BIT(LS_LINE_FOLLOWS)));
    return add_findings(&sharing, LS_BIT(LS_LINE_ADJACENT));
}
