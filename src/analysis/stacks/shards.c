#include "analysis/stacks/shards.h"

#include "base/pool.h"

enum {
    TALLIES_A_SHARD = 2048, /* the least */
    SHARDS_A_THREAD = 4,
    MOST_SHARDS = 256,
    PREFETCH_AHEAD = 8,
};

typedef LS_VECTOR(uint32_t) id_list;

struct joiner {
    struct ls_stack_pass *pass;
    ls_stack_shards *shards;
    unsigned threads;
    unsigned label_count;
    id_list *labels; /* by worker: for each of its labels, the joined one */
    id_list *dealt;  /* by worker, then shard: indices of its tallies */
};

static void joiner_free(struct joiner *joiner)
{
    size_t workers = joiner->pass->session->threads;
    for (size_t i = 0; joiner->labels && i < workers; i++)
        ls_vector_free(&joiner->labels[i]);
    for (size_t i = 0; joiner->dealt && i < workers * joiner->shards->count; i++)
        ls_vector_free(&joiner->dealt[i]);
    free(joiner->labels);
    free(joiner->dealt);
}

/* Gives the id plus 1, as keys hold it. */
static bool intern_again(struct ls_interner *to, const struct ls_interned *item, uint32_t *id)
{
    if (!ls_intern(to, item->bytes, item->length, id))
        return false;
    ++*id;
    return true;
}

static bool join_labels(const struct ls_interner *own, struct ls_interner *texts, id_list *labels)
{
    if (!LS_PUSH(labels, 0) || !LS_RESERVE(labels, own->table.count))
        return false;
    for (uint32_t i = 0; i < own->table.count; i++)
        if (!intern_again(texts, ls_interned(own, i), &labels->items[labels->count++]))
            return false;
    return true;
}

static struct ls_error *deal_tallies(void *context, unsigned, size_t owner)
{
    const struct joiner *joiner = context;
    const struct ls_hash *table = &joiner->pass->workers[owner].tallies.table;
    size_t count = joiner->shards->count;
    for (uint32_t i = 0; i < table->count; i++) {
        const struct ls_stack_key *key = ls_hash_at(table, i);
        size_t shard = (ls_hash_mix(0, key->access.address) >> 32) * count >> 32;
        LS_NEED(LS_PUSH(&joiner->dealt[owner * count + shard], i));
    }
    return nullptr;
}

static struct ls_error *take_tallies(const struct joiner *joiner, unsigned owner,
                                     const id_list *dealt, struct ls_stack_shard *shard)
{
    const struct ls_stack_pass *pass = joiner->pass;
    const struct ls_hash *table = &pass->workers[owner].tallies.table;
    for (size_t i = 0; i < dealt->count; i++) {
        __builtin_prefetch(
            ls_hash_at(table, dealt->items[LS_MIN(i + PREFETCH_AHEAD, dealt->count - 1)]));
        struct ls_stack_tally tally = *(struct ls_stack_tally *)ls_hash_at(table, dealt->items[i]);
        struct ls_stack_key *key = &tally.key;
        LS_NEED(!key->chain ||
                intern_again(&shard->chains,
                             ls_interned(ls_call_chains_of(pass->chains, owner), key->chain - 1),
                             &key->chain));
        for (unsigned label = 0; label < LS_STACK_LABELS; label++)
            key->labels[label] = joiner->labels[owner].items[key->labels[label]];
        LS_NEED(ls_stack_tallies_add(&shard->tallies, tally));
    }
    return nullptr;
}

static struct ls_error *fill_shard(void *context, unsigned, size_t index)
{
    const struct joiner *joiner = context;
    struct ls_stack_shard *shard = &joiner->shards->items[index];
    shard->tallies = ls_stack_tallies_of(joiner->label_count);
    for (unsigned owner = 0; owner < joiner->pass->session->threads; owner++)
        LS_TRY(take_tallies(joiner, owner, &joiner->dealt[owner * joiner->shards->count + index],
                            shard));
    return nullptr;
}

static struct ls_error *trim_shard(void *context, unsigned, size_t index)
{
    const struct joiner *joiner = context;
    LS_NEED(ls_stack_tallies_keep(&joiner->shards->items[index].tallies, joiner->label_count));
    return nullptr;
}

/* Gives up labels, the same in all shards, until they have few enough stacks between them. */
static struct ls_error *settle_labels(struct joiner *joiner)
{
    LS_FOR_EACH(shard, joiner->shards)
        joiner->label_count = LS_MIN(joiner->label_count, shard->tallies.label_count);
    for (;; joiner->label_count--) {
        LS_TRY(ls_parallel_for(joiner->threads, joiner->shards->count, trim_shard, joiner));
        size_t total = 0;
        LS_FOR_EACH(shard, joiner->shards)
            total += shard->tallies.table.count;
        if (total <= LS_MOST_LABELLED_STACKS || !joiner->label_count)
            return nullptr;
    }
}

struct ls_error *ls_stack_shards_join(struct ls_stack_pass *pass, struct ls_interner *texts,
                                      ls_stack_shards *shards)
{
    size_t workers = pass->session->threads, total = 0;
    LS_AUTO(joiner_free) struct joiner joiner = {pass, shards, .label_count = LS_STACK_LABELS};
    LS_NEED(joiner.labels = calloc(workers, sizeof(*joiner.labels)));
    for (size_t i = 0; i < workers; i++) {
        const struct ls_stack_worker *own = &pass->workers[i];
        LS_NEED(join_labels(&own->texts, texts, &joiner.labels[i]));
        /* What was too much for one worker is too much for all, however they shared the work. */
        joiner.label_count = LS_MIN(joiner.label_count, own->tallies.label_count);
        total += own->tallies.table.count;
    }
    size_t count = LS_MIN(workers * SHARDS_A_THREAD, MOST_SHARDS);
    count = LS_MIN(count, total / TALLIES_A_SHARD + 1);
    while (shards->count < count)
        LS_NEED(LS_PUSH(shards, (struct ls_stack_shard){}));
    joiner.threads = (unsigned)LS_MIN(workers, count);
    LS_NEED(joiner.dealt = calloc(workers * count, sizeof(*joiner.dealt)));

    LS_TRY(ls_parallel_for(joiner.threads, workers, deal_tallies, &joiner));
    LS_TRY(ls_parallel_for(joiner.threads, count, fill_shard, &joiner));
    for (size_t i = 0; i < workers; i++)
        ls_hash_free(&pass->workers[i].tallies.table);
    return settle_labels(&joiner);
}

void ls_stack_shards_free(ls_stack_shards *shards)
{
    LS_FOR_EACH(shard, shards) {
        ls_hash_free(&shard->tallies.table);
        ls_interner_free(&shard->chains);
    }
    ls_vector_free(shards);
}
