/*
 * Makes the lines' uses and moments, a shard at a time. A shard's work stays in the cache, and the
 * memory of its sheaves serves the next.
 */
#include "analysis/explain/sharing/gathered.h"
#include "base/pool.h"
#include "base/sort.h"

/* An entry, with enough of its key to settle nearly every comparison. */
struct card {
    uint64_t order;
    struct ls_gathered *entry;
};

struct filling {
    struct ls_sharing *sharing;
    struct ls_harvest *harvests;
    struct ls_hash actors;
};

struct shard {
    const struct filling *filling;
    size_t number;
    struct card *cards; /* by line */
    size_t entry_count;
};

#define FOR_EACH_LINE(line, shard)                                                                 \
    for (struct ls_line * (line) = &(shard)->filling->sharing->lines.items[(shard)->number];       \
         (line); (line) = next_line(shard, line))

static struct ls_line *next_line(const struct shard *shard, struct ls_line *line)
{
    const struct ls_sharing *sharing = shard->filling->sharing;
    size_t next = (size_t)(line - sharing->lines.items) + LS_LINE_SHARDS;
    return next < sharing->lines.count ? &sharing->lines.items[next] : nullptr;
}

static struct ls_sheaf *sheaf_of(const struct shard *shard, unsigned worker)
{
    return &shard->filling->harvests[worker].sheaves[shard->number];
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

/* Afterwards, `ends` has for each of the shard's lines where its cards end. */
static struct ls_error *deal_cards(struct shard *shard, size_t *ends, size_t line_count)
{
    unsigned threads = shard->filling->sharing->session->threads;
    for (unsigned worker = 0; worker < threads; worker++) {
        const struct ls_hash *entries = &sheaf_of(shard, worker)->entries;
        for (size_t i = 0; i < entries->count; i++)
            ends[((struct ls_gathered *)ls_hash_at(entries, i))->key.line / LS_LINE_SHARDS]++;
    }
    for (size_t i = 0; i < line_count; i++) {
        size_t count = ends[i];
        ends[i] = shard->entry_count;
        shard->entry_count += count;
    }
    LS_NEED(shard->entry_count <= UINT32_MAX);
    LS_NEED(shard->cards = reallocarray(nullptr, shard->entry_count + 1, sizeof(*shard->cards)));
    for (unsigned worker = 0; worker < threads; worker++) {
        const struct ls_hash *entries = &sheaf_of(shard, worker)->entries;
        for (size_t i = 0; i < entries->count; i++) {
            struct ls_gathered *entry = ls_hash_at(entries, i);
            shard->cards[ends[entry->key.line / LS_LINE_SHARDS]++] = card_of(entry);
        }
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

/* Entries of several workers may make one use. */
static struct ls_error *make_uses(const struct filling *filling, struct ls_line *line,
                                  struct card *cards, size_t count)
{
    LS_NEED(ls_sort(cards, count, sizeof(*cards), compare_cards));
    for (size_t from = 0, to = 0; from < count; from = to) {
        struct ls_gathered sum = {.key = cards[from].entry->key};
        do {
            ls_gathered_add(&sum, cards[to].entry);
            cards[to++].entry->use = (uint32_t)line->use_count;
        } while (to < count && !compare_cards(&cards[from], &cards[to]));
        const int64_t *actor = ls_hash_find(&filling->actors, &(int64_t){sum.key.actor});
        line->uses[line->use_count++] = use_of(&sum, ls_hash_index(&filling->actors, actor));
        line->samples += sum.cost.samples;
        line->signs[sum.key.sign] += sum.cost.samples;
    }
    return nullptr;
}

static struct ls_error *fill_uses(struct shard *shard)
{
    struct ls_sharing *sharing = shard->filling->sharing;
    size_t line_count = sharing->lines.count / LS_LINE_SHARDS + 1;
    ls_auto_free size_t *ends = calloc(line_count, sizeof(*ends));
    LS_NEED(ends);
    LS_TRY(deal_cards(shard, ends, line_count));
    struct ls_use *uses = reallocarray(nullptr, shard->entry_count + 1, sizeof(*uses));
    LS_NEED(sharing->shards[shard->number].uses = uses);
    size_t from = 0;
    const size_t *to = ends;
    FOR_EACH_LINE(line, shard)
    {
        line->uses = uses;
        LS_TRY(make_uses(shard->filling, line, shard->cards + from, *to - from));
        uses += line->use_count;
        from = *to++;
    }
    return nullptr;
}

/* Drops the moments that their uses' final counts rule out, and counts the others. */
static size_t thin_moments(struct ls_line *lines, struct ls_sheaf *sheaf)
{
    size_t kept = 0;
    LS_FOR_EACH(moment, &sheaf->moments) {
        const struct ls_gathered *entry = ls_hash_at(&sheaf->entries, moment->use);
        struct ls_line *line = &lines[entry->key.line];
        struct ls_use *use = &line->uses[entry->use];
        if (ls_is_kept(moment->when, use->all.samples)) {
            sheaf->moments.items[kept++] = *moment;
            use->moments++;
            line->moment_count++;
        }
    }
    return sheaf->moments.count = kept;
}

static struct ls_error *fill_moments(const struct shard *shard)
{
    struct ls_sharing *sharing = shard->filling->sharing;
    size_t count = 0;
    for (unsigned worker = 0; worker < sharing->session->threads; worker++)
        count += thin_moments(sharing->lines.items, sheaf_of(shard, worker));
    LS_NEED(count <= UINT32_MAX);
    struct ls_moment *moments = reallocarray(nullptr, count + 1, sizeof(*moments));
    LS_NEED(sharing->shards[shard->number].moments = moments);
    FOR_EACH_LINE(line, shard)
    {
        line->moments = moments;
        moments += line->moment_count;
        line->moment_count = 0;
    }
    for (unsigned worker = 0; worker < sharing->session->threads; worker++) {
        struct ls_sheaf *sheaf = sheaf_of(shard, worker);
        LS_FOR_EACH(moment, &sheaf->moments) {
            const struct ls_gathered *entry = ls_hash_at(&sheaf->entries, moment->use);
            struct ls_line *line = &sharing->lines.items[entry->key.line];
            line->moments[line->moment_count++] =
                (struct ls_moment){moment->when, entry->use, moment->cpu};
        }
        ls_sheaf_free(sheaf);
    }
    FOR_EACH_LINE(line, shard)
    LS_TRY(ls_sort_moments(line->moments, line->moment_count));
    return nullptr;
}

static struct ls_error *fill_shard(void *context, unsigned, size_t number)
{
    struct shard shard = {context, number};
    struct ls_error *error = fill_uses(&shard);
    free(shard.cards);
    return error ? error : fill_moments(&shard);
}

static void free_filling(struct filling *filling)
{
    ls_hash_free(&filling->actors);
}

struct ls_error *ls_sharing_fill_lines(struct ls_sharing *sharing, struct ls_harvest *harvests)
{
    LS_AUTO(free_filling)
    struct filling filling = {sharing, harvests, ls_hash_of(sizeof(int64_t), sizeof(int64_t))};
    unsigned threads = sharing->session->threads;
    for (const struct ls_harvest *harvest = harvests; harvest < harvests + threads; harvest++)
        for (size_t i = 0; i < harvest->actors.count; i++)
            LS_NEED(ls_hash_put(&filling.actors, ls_hash_at(&harvest->actors, i)));
    sharing->thread_count = filling.actors.count;
    LS_NEED(sharing->presences =
                calloc(sharing->thread_count * threads + 1, sizeof(*sharing->presences)));
    return ls_parallel_for(threads, LS_MIN(sharing->lines.count, (size_t)LS_LINE_SHARDS),
                           fill_shard, &filling);
}
