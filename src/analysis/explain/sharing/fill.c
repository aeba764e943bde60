/* Deals the workers' entries and moments out to their lines, then sorts each line. */
#include "analysis/explain/sharing/gathered.h"
#include "base/pool.h"
#include "base/sort.h"

enum {
    LINES_IN_TASK = 64,
};

/* An entry, with enough of its key to settle nearly every comparison. */
struct card {
    uint64_t order;
    struct ls_gathered *entry;
};

struct filling {
    struct ls_sharing *sharing;
    struct ls_harvest *harvests;
    struct ls_hash actors;
    struct card *cards; /* in step with the room for uses */
};

struct line_visit {
    const struct ls_sharing *sharing;
    ls_line_fn *visit;
    void *context;
};

static void free_filling(struct filling *filling)
{
    ls_hash_free(&filling->actors);
    free(filling->cards);
}

static inline int compare_cards(const void *left, const void *right)
{
    const struct card *a = left, *b = right;
    if (LS_UNLIKELY(a->order == b->order))
        return memcmp(&a->entry->key, &b->entry->key, sizeof(a->entry->key));
    return a->order < b->order ? -1 : 1;
}

/* By thread, and then by offset. */
static struct card card_of(struct ls_gathered *entry)
{
    const struct ls_gathered_key *key = &entry->key;
    uint64_t actor = (uint32_t)key->actor ^ LS_BIT(31);
    return (struct card){actor << 32 | (uint64_t)key->offset << 24 | ls_bits(key->ip, 0, 24),
                         entry};
}

/* Zeroed, and never empty. nullptr when memory runs out. */
static void *allocate_table(size_t count, size_t size)
{
    void *table = calloc(count + 1, size);
    if (table)
        ls_prefer_huge_pages(table, count * size);
    return table;
}

static struct ls_error *allocate(struct filling *filling)
{
    struct ls_sharing *sharing = filling->sharing;
    unsigned threads = sharing->session->threads;
    size_t entries = 0, moments = 0;
    for (unsigned worker = 0; worker < threads; worker++) {
        const struct ls_harvest *harvest = &filling->harvests[worker];
        for (size_t i = 0; i < harvest->actors.count; i++)
            LS_NEED(ls_hash_put(&filling->actors, ls_hash_at(&harvest->actors, i)));
        entries += harvest->entries.count;
        moments += harvest->moments.count;
    }
    LS_NEED(LS_MAX(entries, moments) <= UINT32_MAX);
    sharing->thread_count = filling->actors.count;
    LS_NEED(sharing->presences =
                calloc(sharing->thread_count * threads + 1, sizeof(*sharing->presences)));
    LS_NEED(filling->cards = allocate_table(entries, sizeof(*filling->cards)));
    LS_NEED(sharing->uses = allocate_table(entries, sizeof(*sharing->uses)));
    LS_NEED(sharing->moments = allocate_table(moments, sizeof(*sharing->moments)));
    return nullptr;
}

/* Gives each line its room, and each worker its own part of that. */
static void lay_out(const struct filling *filling)
{
    struct ls_sharing *sharing = filling->sharing;
    struct ls_portion next = {};
    for (size_t i = 0; i < sharing->lines.count; i++) {
        struct ls_line *line = &sharing->lines.items[i];
        line->uses = sharing->uses + next.entries;
        line->moments = sharing->moments + next.moments;
        for (unsigned worker = 0; worker < sharing->session->threads; worker++) {
            struct ls_portion *portion = &filling->harvests[worker].portions[i], size = *portion;
            if (!size.entries)
                continue;
            *portion = next;
            next.entries += size.entries;
            next.moments += size.moments;
            line->use_count += size.entries;
            line->moment_count += size.moments;
        }
    }
}

static struct ls_error *deal_entries(void *context, unsigned, size_t task)
{
    const struct filling *filling = context;
    const struct ls_harvest *harvest = &filling->harvests[task];
    for (size_t i = 0; i < harvest->entries.count; i++) {
        struct ls_gathered *entry = ls_hash_at(&harvest->entries, i);
        filling->cards[harvest->portions[entry->key.line].entries++] = card_of(entry);
    }
    return nullptr;
}

static struct ls_use use_of(const struct ls_gathered *entry, size_t thread)
{
    const struct ls_gathered_key *key = &entry->key;
    return (struct ls_use){
        .tally.touch = {key->ip, entry->addr, key->code_map, entry->data_map, key->width,
                        !key->reads},
        .tally.callers = entry->callers,
        .tally.pid = entry->pid,
        .tally.tid = entry->tid,
        .tally.comm = entry->comm,
        .tally.atomic = key->atomic,
        .tally.reads = key->reads ? entry->cost.samples : 0,
        .tally.writes = key->writes ? entry->cost.samples : 0,
        .all = entry->cost,
        .thread = (uint32_t)thread,
        .offset = key->offset,
        .sign = (uint8_t)key->sign,
    };
}

/* Entries of several workers may make one use, which leaves some of the line's room empty. */
static struct ls_error *make_uses(void *context, unsigned, struct ls_line *line)
{
    const struct filling *filling = context;
    size_t first = (size_t)(line->uses - filling->sharing->uses), count = line->use_count;
    const struct card *cards = filling->cards + first;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(cards[i].entry);
        __builtin_prefetch(&cards[i].entry->use);
    }
    LS_NEED(ls_sort(filling->cards + first, count, sizeof(*cards), compare_cards));
    line->use_count = 0;
    for (size_t from = 0, to = 0; from < count; from = to) {
        struct ls_gathered sum = {.key = cards[from].entry->key};
        do {
            ls_gathered_add(&sum, cards[to].entry);
            cards[to++].entry->use = (uint32_t)(first + line->use_count);
        } while (to < count && !compare_cards(&cards[from], &cards[to]));
        const void *actor = ls_hash_find(&filling->actors, &(int64_t){sum.key.actor});
        line->uses[line->use_count++] = use_of(&sum, ls_hash_index(&filling->actors, actor));
        line->samples += sum.cost.samples;
        line->signs[sum.key.sign] += sum.cost.samples;
    }
    return nullptr;
}

static struct ls_error *deal_moments(void *context, unsigned, size_t task)
{
    const struct filling *filling = context;
    const struct ls_harvest *harvest = &filling->harvests[task];
    LS_FOR_EACH(moment, &harvest->moments) {
        const struct ls_gathered *entry = ls_hash_at(&harvest->entries, moment->use);
        filling->sharing->moments[harvest->portions[entry->key.line].moments++] =
            (struct ls_moment){moment->when, entry->use, moment->cpu};
    }
    return nullptr;
}

static struct ls_error *order_moments(void *context, unsigned, struct ls_line *line)
{
    const struct filling *filling = context;
    size_t kept = 0;
    for (size_t i = 0; i < line->moment_count; i++) {
        struct ls_use *use = &filling->sharing->uses[line->moments[i].use];
        if (ls_is_kept(line->moments[i].when, use->all.samples)) {
            line->moments[kept++] = line->moments[i];
            use->moments++;
        }
    }
    line->moment_count = kept;
    return ls_sort_moments(line->moments, kept);
}

static struct ls_error *run_task(void *context, unsigned worker, size_t task)
{
    const struct line_visit *job = context;
    size_t end = LS_MIN((task + 1) * LINES_IN_TASK, job->sharing->lines.count);
    for (size_t i = task * LINES_IN_TASK; i < end; i++)
        LS_TRY(job->visit(job->context, worker, &job->sharing->lines.items[i]));
    return nullptr;
}

struct ls_error *ls_visit_lines(const struct ls_sharing *sharing, ls_line_fn *visit, void *context)
{
    size_t tasks = (sharing->lines.count + LINES_IN_TASK - 1) / LINES_IN_TASK;
    return ls_parallel_for(sharing->session->threads, tasks, run_task,
                           &(struct line_visit){sharing, visit, context});
}

struct ls_error *ls_sharing_fill_lines(struct ls_sharing *sharing, struct ls_harvest *harvests)
{
    LS_AUTO(free_filling)
    struct filling filling = {sharing, harvests, ls_hash_of(sizeof(int64_t), sizeof(int64_t))};
    unsigned threads = sharing->session->threads;
    LS_TRY(allocate(&filling));
    lay_out(&filling);
    LS_TRY(ls_parallel_for(threads, threads, deal_entries, &filling));
    LS_TRY(ls_visit_lines(sharing, make_uses, &filling));
    LS_TRY(ls_parallel_for(threads, threads, deal_moments, &filling));
    return ls_visit_lines(sharing, order_moments, &filling);
}
