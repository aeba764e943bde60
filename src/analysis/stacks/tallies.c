#include "analysis/stacks/tallies.h"

#include "decode/data_src_text.h"

enum {
    GROUP_ROWS = 64,
};

struct known_label {
    struct label_key {
        uint64_t words[4];
    } key;
    uint32_t text;
    bool is_set;
};

struct ls_stack_tallies ls_stack_tallies_of(unsigned label_count)
{
    return (struct ls_stack_tallies){
        ls_hash_of(sizeof(struct ls_stack_key), sizeof(struct ls_stack_tally)), label_count};
}

static inline bool put_tally(struct ls_stack_tallies *tallies, struct ls_stack_tally more)
{
    for (unsigned i = tallies->label_count; i < LS_STACK_LABELS; i++)
        more.key.labels[i] = 0;
    struct ls_stack_tally *tally = ls_hash_put(&tallies->table, &more.key);
    /* The sums stop at the most that pprof can hold, which keeps them the same in any order. */
    for (unsigned i = 0; tally && i < LS_STACK_MEASURES; i++)
        tally->values[i] += LS_MIN(more.values[i], INT64_MAX - tally->values[i]);
    return tally;
}

bool ls_stack_tallies_keep(struct ls_stack_tallies *tallies, unsigned label_count)
{
    if (tallies->label_count == label_count)
        return true;
    LS_AUTO(ls_hash_free) struct ls_hash old = tallies->table;
    *tallies = ls_stack_tallies_of(label_count);
    for (size_t i = 0; i < old.count; i++)
        if (!put_tally(tallies, *(struct ls_stack_tally *)ls_hash_at(&old, i)))
            return false;
    return true;
}

bool ls_stack_tallies_add(struct ls_stack_tallies *tallies, struct ls_stack_tally more)
{
    if (!put_tally(tallies, more))
        return false;
    while (LS_UNLIKELY(tallies->table.count > LS_MOST_LABELLED_STACKS) && tallies->label_count)
        if (!ls_stack_tallies_keep(tallies, tallies->label_count - 1))
            return false;
    return true;
}

/* One row of a batch, and who counts it. */
struct access {
    struct ls_session *session;
    unsigned worker;
    const struct ls_batch *batch;
    size_t row;
    struct ls_datum datum;
};

static struct label_key key_of_data(struct access *access)
{
    struct ls_touch touch = ls_touch_of(access->batch, access->row);
    if (!touch.addr)
        return (struct label_key){};
    struct ls_datum *datum = &access->datum;
    *datum = ls_data_find(access->session->data, access->worker, touch);
    datum->offset =
        datum->type ? ls_type_in_first_elements(datum->type, datum->offset, datum->width) : 0;
    uint64_t rest =
        (uint64_t)datum->file << 32 | (uint64_t)datum->width << 16 | datum->storage << 1;
    return (struct label_key){
        {(uintptr_t)datum->type, (uintptr_t)datum->variable, datum->offset, rest | 1}};
}

static void put_data(const struct access *access, struct ls_text *text)
{
    if (access->batch->addr[access->row])
        ls_datum_put(access->session->data, &access->datum, false, text);
}

static struct label_key key_of_level(struct access *access)
{
    return (struct label_key){{access->batch->data_src[access->row]}};
}

static void put_level(const struct access *access, struct ls_text *text)
{
    ls_src_put_level(text, access->batch->data_src[access->row]);
    ls_text_trim(text);
    if (strncmp(ls_text_string(text), "N/A", strlen("N/A")) == 0)
        text->length = 0;
}

static struct label_key key_of_thread(struct access *access)
{
    return (struct label_key){{access->batch->comm[access->row]}};
}

static void put_thread(const struct access *access, struct ls_text *text)
{
    uint32_t comm = access->batch->comm[access->row];
    if (comm)
        ls_text_put(text, access->session->timeline->comms.items[comm]);
}

static const struct label {
    const char *name;
    size_t key_words;
    struct label_key (*key_of)(struct access *access);
    void (*put)(const struct access *access, struct ls_text *text); /* nothing for no label */
} labels[LS_STACK_LABELS] = {
    [LS_STACK_DATA] = {"data", 4, key_of_data, put_data},
    [LS_STACK_LEVEL] = {"level", 1, key_of_level, put_level},
    [LS_STACK_THREAD] = {"thread", 1, key_of_thread, put_thread},
};

const char *ls_stack_label_name(enum ls_stack_label label)
{
    return labels[label].name;
}

static bool find_label(struct ls_stack_worker *own, enum ls_stack_label label,
                       struct access *access, uint32_t *text)
{
    struct label_key key = labels[label].key_of(access);
    struct known_label *known = ls_hash_put(&own->known[label], &key);
    if (!known)
        return false;
    if (LS_UNLIKELY(!known->is_set)) {
        own->scratch.length = 0;
        labels[label].put(access, &own->scratch);
        const char *bytes = ls_text_string(&own->scratch);
        uint32_t id;
        if (own->scratch.failed || !ls_intern(&own->texts, bytes, own->scratch.length, &id))
            return false;
        known->text = own->scratch.length ? id + 1 : 0;
        known->is_set = true;
    }
    *text = known->text;
    return true;
}

static bool tally_of(struct ls_stack_pass *pass, struct access *access,
                     struct ls_stack_tally *tally)
{
    struct ls_stack_worker *own = &pass->workers[access->worker];
    const struct ls_batch *batch = access->batch;
    const struct ls_source *source = pass->session->source;
    size_t row = access->row;
    *tally = (struct ls_stack_tally){
        .key.access = {batch->ip[row], batch->code_map[row], batch->mode[row]},
        .values[LS_STACK_SAMPLES] = 1,
        .values[LS_STACK_TIME] = ls_weight_in(source, batch, row, LS_WEIGHT_NANOSECONDS),
        .values[LS_STACK_LATENCY] = ls_weight_in(source, batch, row, LS_WEIGHT_CYCLES),
    };
    for (unsigned label = 0; label < own->tallies.label_count; label++)
        if (!find_label(own, label, access, &tally->key.labels[label]))
            return false;
    return true;
}

/* For the tallies of `count` rows, from `first` on. */
static bool identify_chains(struct ls_stack_pass *pass, unsigned worker,
                            const struct ls_batch *batch, size_t first, size_t count,
                            struct ls_stack_tally *group)
{
    struct ls_call_access chained[GROUP_ROWS];
    size_t chained_count = 0;
    for (size_t row = first; row < first + count; row++)
        if (batch->callchain[row].count)
            chained[chained_count++].index = row;
    if (!ls_call_chains_identify(pass->chains, worker, batch, chained, chained_count))
        return false;
    for (size_t i = 0; i < chained_count; i++)
        group[chained[i].index - first].key.chain = chained[i].chain + 1;
    return true;
}

/* Takes a few rows at a time through each stage, so that their cache misses overlap. */
static struct ls_error *visit(void *context, unsigned worker, struct ls_batch *batch)
{
    struct ls_stack_pass *pass = context;
    struct ls_stack_tallies *tallies = &pass->workers[worker].tallies;
    struct access access = {pass->session, worker, batch};
    while (access.row < batch->count) {
        struct ls_stack_tally group[GROUP_ROWS];
        uint64_t hashes[GROUP_ROWS];
        size_t count = LS_MIN(batch->count - access.row, GROUP_ROWS);
        for (size_t i = 0; i < count; i++, access.row++)
            LS_NEED(tally_of(pass, &access, &group[i]));
        LS_NEED(!pass->chains ||
                identify_chains(pass, worker, batch, access.row - count, count, group));
        for (size_t i = 0; i < count; i++) {
            hashes[i] = ls_hash_key(&tallies->table, &group[i].key);
            ls_hash_prefetch(&tallies->table, hashes[i]);
        }
        for (size_t i = 0; i < count; i++)
            ls_hash_prefetch_entry(&tallies->table, hashes[i]);
        for (size_t i = 0; i < count; i++)
            LS_NEED(ls_stack_tallies_add(tallies, group[i]));
    }
    return nullptr;
}

struct ls_error *ls_stack_pass_run(struct ls_stack_pass *pass, unsigned label_count)
{
    struct ls_session *session = pass->session;
    pass->workers = calloc(session->threads, sizeof(*pass->workers));
    LS_NEED(pass->workers);
    for (unsigned i = 0; i < session->threads; i++) {
        pass->workers[i].tallies = ls_stack_tallies_of(label_count);
        for (unsigned label = 0; label < LS_STACK_LABELS; label++)
            pass->workers[i].known[label] =
                ls_hash_of(labels[label].key_words * sizeof(uint64_t), sizeof(struct known_label));
    }

    uint64_t columns = LS_COLUMN(IP) | LS_COLUMN(CODE_MAP) | LS_COLUMN(MODE) | LS_WEIGHT_COLUMNS |
                       (label_count ? LS_TOUCH_COLUMNS | LS_COLUMN(COMM) : 0);
    if (ls_capture_has_call_chains(session->capture)) {
        struct ls_call_options options = ls_call_options_default();
        LS_TRY(ls_call_chains_create(session, &options, &pass->chains));
        columns |= LS_FRAME_COLUMNS;
    }
    return ls_session_scan(session, &(struct ls_pass){.stage = "Gathering stacks",
                                                      .columns = columns,
                                                      .visit = visit,
                                                      .context = pass,
                                                      .skips_auxiliary = true});
}

void ls_stack_pass_free(struct ls_stack_pass *pass)
{
    for (unsigned i = 0; pass->workers && i < pass->session->threads; i++) {
        struct ls_stack_worker *worker = &pass->workers[i];
        ls_hash_free(&worker->tallies.table);
        ls_interner_free(&worker->texts);
        for (unsigned label = 0; label < LS_STACK_LABELS; label++)
            ls_hash_free(&worker->known[label]);
        ls_text_free(&worker->scratch);
    }
    free(pass->workers);
    ls_call_chains_destroy(pass->chains);
}
