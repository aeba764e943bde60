/* Decides which lines are shared, which of their accesses take part, and which of those suffer. */
#include "analysis/explain/sharing/stages.h"

enum {
    RARE = 10,       /* one sample in so many is the least that shows a line to be slow */
    LIVE_SHARE = 16, /* a use takes part if one of so many of its moments is concurrent */
    BLIND_SHARE = 4,
    LEAST_LONE_HITMS = 2,     /* one may be a hand-over */
    BRIEF = 10 * 1000 * 1000, /* nanoseconds that are too few to hold phases */
};

struct sparse_groups {
    struct ls_sharing *sharing;
    ls_line_list lines;
    LS_VECTOR(size_t) starts;
};

static void free_sparse_groups(struct sparse_groups *sparse)
{
    ls_vector_free(&sparse->lines);
    ls_vector_free(&sparse->starts);
}

static bool has_several_threads(const struct ls_line *line)
{
    return line->use_count && line->uses[0].thread != line->uses[line->use_count - 1].thread;
}

static uint64_t count_writes(const struct ls_line *line)
{
    uint64_t writes = 0;
    LS_FOR_EACH_USE(use, line)
    writes += use->tally.writes;
    return writes;
}

static bool is_concurrent(const struct ls_use *use)
{
    return use->concurrent && (uint64_t)use->concurrent * LIVE_SHARE >= use->moments;
}

static bool has_concurrent_write(const struct ls_line *line)
{
    LS_FOR_EACH_USE(use, line)
    if (use->tally.writes && is_concurrent(use))
        return true;
    return false;
}

/* The signs, as bits, of the accesses that suffer if the line is shared. */
static uint64_t suffering_signs(const struct ls_sharing *sharing, const struct ls_line *line)
{
    uint64_t slow = line->signs[LS_SIGN_SLOW] + line->signs[LS_SIGN_REMOTE];
    uint64_t quiet = line->signs[LS_SIGN_QUIET], blind = line->signs[LS_SIGN_BLIND];
    uint64_t signs = LS_BIT(LS_SIGN_PEER) | LS_BIT(LS_SIGN_HITM);
    if (ls_line_snoops(line) || slow * RARE >= quiet)
        signs |= LS_BIT(LS_SIGN_SLOW) | LS_BIT(LS_SIGN_REMOTE);
    if (!sharing->reports_snoops && quiet * BLIND_SHARE <= blind && slow * RARE < blind)
        signs |= LS_BIT(LS_SIGN_BLIND);
    return signs;
}

/* A snoop is its own proof. Other accesses suffer as far as their times show contention. */
static struct ls_cost cost_of(const struct ls_use *use)
{
    if (use->sign >= LS_SIGN_PEER || use->contended == use->moments)
        return use->all;
    double share = (double)use->contended / use->moments;
    return (struct ls_cost){(uint64_t)((double)use->all.samples * share),
                            (uint64_t)((double)use->all.weight * share)};
}

/* No line is charged twice. */
static void charge(struct ls_line *line, enum ls_line_state state, uint64_t signs)
{
    line->state = state;
    size_t writers = 0;
    uint32_t writer = 0;
    LS_FOR_EACH_USE(use, line)
    {
        use->live |= is_concurrent(use) || use->sign >= LS_SIGN_PEER;
        if (use->live && use->tally.writes && (!writers || use->thread != writer)) {
            writers++;
            writer = use->thread;
        }
    }
    LS_FOR_EACH_USE(use, line)
    {
        if (!use->live || !(signs & LS_BIT(use->sign)))
            continue;
        use->tally.cost = cost_of(use);
        ls_cost_add(&line->cost, use->tally.cost);
        if (use->sign >= LS_SIGN_PEER)
            ls_cost_add(&line->measured, use->tally.cost);
        if (use->sign == LS_SIGN_SLOW && !use->all.weight)
            line->store_misses += use->tally.cost.samples;
        use->tally.is_victim = use->sign >= LS_SIGN_PEER || state == LS_LINE_ADJACENT ||
                               writers > 1 || (writers && use->thread != writer);
    }
}

static size_t count_migrations(const struct ls_line *line)
{
    size_t count = 0;
    for (size_t i = 1; i < line->moment_count; i++)
        count += line->moments[i].cpu != line->moments[i - 1].cpu;
    return count;
}

/* Whether its HITMs show a writer at work, though the samples of writes do not. */
static bool has_unseen_writer(const struct ls_line *line)
{
    uint64_t hitms = line->signs[LS_SIGN_HITM], writes = count_writes(line);
    if (hitms < LEAST_LONE_HITMS)
        return false;
    if (!has_several_threads(line))
        return !writes && count_migrations(line) * 2 < hitms;
    if (!writes)
        return true;
    if (line->samples < LS_DENSE_SAMPLES || hitms * RARE < line->samples || !line->moment_count)
        return false;
    return writes * RARE <= hitms ||
           line->moments[line->moment_count - 1].when - line->moments[0].when < BRIEF;
}

static void charge_unseen(struct ls_line *line)
{
    if (!has_unseen_writer(line))
        return;
    LS_FOR_EACH_USE(use, line)
    use->live = true;
    charge(line, LS_LINE_SHARED, LS_BIT(LS_SIGN_PEER) | LS_BIT(LS_SIGN_HITM));
}

static struct ls_error *judge_alone(struct ls_sharing *sharing, unsigned worker,
                                    struct ls_line *line)
{
    if (line->samples < LS_DENSE_SAMPLES) {
        line->state = LS_LINE_SPARSE;
    } else if (has_several_threads(line)) {
        LS_TRY(ls_find_overlap(sharing, worker, &line, 1));
        if (has_concurrent_write(line))
            charge(line, LS_LINE_SHARED, suffering_signs(sharing, line));
    }
    return nullptr;
}

static bool have_thread_in_common(struct ls_presence *presences, struct ls_line *const *pair)
{
    bool found = false;
    LS_FOR_EACH_USE(use, pair[0])
    presences[use->thread].open |= is_concurrent(use);
    LS_FOR_EACH_USE(use, pair[1])
    found |= presences[use->thread].open && is_concurrent(use);
    LS_FOR_EACH_USE(use, pair[0])
    presences[use->thread].open = false;
    return found;
}

/* Stores miss and remote memory is slow for other reasons, so only snoops and slow loads count. */
static bool is_disturbed(const struct ls_line *line)
{
    uint64_t slow = 0;
    LS_FOR_EACH_USE(use, line)
    slow += use->sign == LS_SIGN_SLOW ? use->tally.reads : 0;
    return ls_line_snoops(line) || (slow && slow * RARE >= line->samples);
}

/* A line suffers from its neighbour if either is written while the two are in use. */
static struct ls_error *judge_pair(struct ls_sharing *sharing, unsigned worker,
                                   struct ls_line *first)
{
    struct ls_line *pair[] = {first, first + 1};
    if (pair[0]->state == LS_LINE_SHARED || pair[1]->state == LS_LINE_SHARED ||
        pair[0]->samples + pair[1]->samples < LS_DENSE_SAMPLES ||
        !(is_disturbed(pair[0]) || is_disturbed(pair[1])))
        return nullptr;
    LS_TRY(ls_find_overlap(sharing, worker, pair, 2));
    for (size_t i = 0; i < 2; i++) {
        bool in_use = false;
        LS_FOR_EACH_USE(use, pair[i])
        in_use |= is_concurrent(use);
        if (!in_use)
            return nullptr;
    }
    if (!(has_concurrent_write(pair[0]) || has_concurrent_write(pair[1])) ||
        have_thread_in_common(ls_presences_of(sharing, worker), pair))
        return nullptr;
    uint64_t signs = LS_BIT(LS_SIGN_SLOW) | LS_BIT(LS_SIGN_PEER) | LS_BIT(LS_SIGN_HITM);
    for (size_t i = 0; i < 2; i++)
        charge(pair[i], LS_LINE_ADJACENT, is_disturbed(pair[i]) ? signs : 0);
    return nullptr;
}

static bool is_lower_of_pair(const struct ls_sharing *sharing, const struct ls_line *line)
{
    return line + 1 < sharing->lines.items + sharing->lines.count &&
           ls_are_paired(sharing, line, line + 1);
}

/* The two lines of a pair are both judged when the lower one is visited. */
static struct ls_error *judge_dense(void *context, unsigned worker, struct ls_line *first)
{
    struct ls_sharing *sharing = context;
    if (first != sharing->lines.items && is_lower_of_pair(sharing, first - 1))
        return nullptr;
    struct ls_line *last = first + is_lower_of_pair(sharing, first);
    for (struct ls_line *line = first; line <= last; line++)
        LS_TRY(judge_alone(sharing, worker, line));
    if (last != first)
        LS_TRY(judge_pair(sharing, worker, first));
    for (struct ls_line *line = first; line <= last; line++)
        if (line->state == LS_LINE_UNSHARED)
            charge_unseen(line);
    return nullptr;
}

/* A few samples say little about time, so the sparse lines of a group are laid over each other. */
static struct ls_error *judge_sparse(void *context, unsigned worker, size_t group)
{
    const struct sparse_groups *sparse = context;
    struct ls_sharing *sharing = sparse->sharing;
    struct ls_line *const *lines = sparse->lines.items + sparse->starts.items[group];
    size_t count = ls_group_length(&sparse->lines, sparse->starts.items[group]);
    LS_TRY(ls_find_overlap(sharing, worker, lines, count));
    uint64_t snoops = 0;
    for (size_t i = 0; i < count; i++)
        snoops += ls_line_snoops(lines[i]);
    bool in_turns = !snoops && ls_used_in_turns(sharing, lines, count);

    for (size_t i = 0; i < count; i++) {
        struct ls_line *line = lines[i];
        line->state = LS_LINE_UNSHARED;
        if (!in_turns && has_several_threads(line) && has_concurrent_write(line))
            charge(line, LS_LINE_SHARED, suffering_signs(sharing, line));
        else
            charge_unseen(line);
        if (line->state == LS_LINE_UNSHARED && ls_line_snoops(line))
            charge(line, LS_LINE_FOLLOWS, LS_BIT(LS_SIGN_PEER) | LS_BIT(LS_SIGN_HITM));
    }
    return nullptr;
}

struct ls_error *ls_sharing_judge(struct ls_sharing *sharing)
{
    LS_TRY(ls_visit_lines(sharing, judge_dense, sharing));
    LS_FOR_EACH(line, &sharing->lines)
        if (line->state == LS_LINE_ADJACENT && is_lower_of_pair(sharing, line))
            ls_join_groups(sharing, line[0].group, line[1].group);

    LS_AUTO(free_sparse_groups) struct sparse_groups sparse = {sharing};
    LS_TRY(ls_lines_by_group(sharing, LS_BIT(LS_LINE_SPARSE), &sparse.lines));
    for (size_t at = 0; at < sparse.lines.count; at += ls_group_length(&sparse.lines, at))
        LS_NEED(LS_PUSH(&sparse.starts, at));
    return ls_parallel_for(sharing->session->threads, sparse.starts.count, judge_sparse, &sparse);
}
