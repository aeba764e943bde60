/* The second pass: counts every access by its data_src word, and tallies those on shown lines. */
#include "analysis/c2c/stages.h"

#include "base/intern.h"

enum {
    WORDS_EXPECTED = 512,
};

/* The fields that no trait depends on. One of their bits is free to say "no address". */
#define UNUSED_FIELDS (LS_SRC_MASK(TLB) | ~UINT64_C(0) << LS_SRC_LOW_REGION)
#define NO_ADDRESS LS_BIT(63)

#define TOTAL_COLUMNS                                                                              \
    (LS_COLUMN(DATA_SRC) | LS_COLUMN(ADDR) | LS_COLUMN(IP) | LS_COLUMN(MODE) | LS_COLUMN(SPACE) |  \
     LS_COLUMN(CODE_MAP) | LS_COLUMN(DATA_MAP) | LS_TASK_COLUMNS)
#define TALLY_COLUMNS                                                                              \
    (LS_COLUMN(ORDER) | LS_COLUMN(EVENT) | LS_COLUMN(CPU) | LS_COLUMN(WEIGHT) |                    \
     LS_COLUMN(WEIGHT_IS_ABORT) | LS_COLUMN(PHYS_ADDR))

/* The accesses with one data_src word. */
struct word {
    uint64_t key;
    uint64_t traits;
    uint64_t count;
    uint64_t unmapped;
    uint64_t shared;
};

struct gathering {
    struct ls_c2c *c2c;
    const struct ls_line_filter *found;
    const uint32_t *dso_of_file; /* files with one short name get one number */
};

static struct ls_error *add_physical(struct ls_c2c_worker *worker, struct ls_c2c_tally *tally,
                                     uint64_t line)
{
    if (!tally->physical) {
        tally->physical = line;
        return nullptr;
    }
    size_t known = worker->physical.count;
    struct ls_c2c_physical key = {ls_hash_index(&worker->tallies, tally), line};
    struct ls_c2c_physical *more = ls_hash_put(&worker->physical, &key);
    LS_NEED(more);
    if (worker->physical.count > known) {
        more->next = tally->more_physical;
        tally->more_physical = (uint32_t)worker->physical.count;
    }
    return nullptr;
}

static void note_if_first(struct ls_c2c_tally *tally, const struct ls_batch *batch, size_t row)
{
    struct ls_c2c_sample *first = &tally->first;
    if (tally->count && (first->when < batch->when[row] ||
                         (first->when == batch->when[row] && first->order < batch->order[row])))
        return;
    const struct ls_task *task = ls_batch_task(batch, row);
    *first = (struct ls_c2c_sample){
        .when = batch->when[row],
        .order = batch->order[row],
        .addr = batch->addr[row],
        .ip = batch->ip[row],
        .pid = task->pid,
        .tid = batch->tid[row],
        .thread = task->thread,
        .code_map = batch->code_map[row],
        .data_map = batch->data_map[row],
        .mode = batch->mode[row],
        .is_store = LS_SRC_GET(batch->data_src[row], OP) & LS_OP_STORE,
    };
}

static struct ls_c2c_tally_key key_of(const struct gathering *gathering,
                                      const struct ls_batch *batch, size_t row, uint32_t line,
                                      uint64_t traits)
{
    const struct ls_c2c *c2c = gathering->c2c;
    struct ls_c2c_tally_key key = {
        .ip = c2c->keys & LS_C2C_BY_IP ? batch->ip[row] : 0,
        .pid = c2c->keys & LS_C2C_BY_PID ? ls_batch_task(batch, row)->pid : 0,
        .tid = c2c->keys & LS_C2C_BY_TID ? batch->tid[row] : 0,
        .line = line,
        .traits = (uint32_t)ls_bits(traits, 0, LS_LINE_TRAITS),
        .offset = (uint16_t)ls_bits(ls_batch_place(batch, row).offset, 0, c2c->line_bits),
    };
    if (c2c->keys & LS_C2C_BY_DSO) {
        uint32_t file = c2c->session->timeline->mappings.items[batch->code_map[row]].file;
        key.dso = gathering->dso_of_file[file];
    }
    const struct ls_machine *machine = &c2c->session->capture->machine;
    if ((c2c->options.node_detail == LS_C2C_NODE_SHARES || c2c->options.any_node_detail) &&
        (uint32_t)batch->cpu[row] < machine->cpus.count)
        key.node = (uint16_t)machine->cpus.items[batch->cpu[row]].node;
    return key;
}

static uint64_t hash_key(const struct ls_c2c_tally_key *key)
{
    uint64_t task = (uint64_t)(uint32_t)key->pid << 32 | (uint32_t)key->tid;
    uint64_t line = (uint64_t)key->line << 32 | key->dso;
    uint64_t kind = (uint64_t)key->traits << 32 | (uint32_t)key->offset << 16 | key->node;
    return ls_hash_mix(ls_hash_mix(ls_hash_mix(task, line), kind), key->ip);
}

static struct ls_error *add_to_tally(const struct ls_c2c *c2c, unsigned worker,
                                     struct ls_c2c_tally *tally, const struct ls_batch *batch,
                                     size_t row)
{
    struct ls_c2c_worker *own = &c2c->workers[worker];
    note_if_first(tally, batch, row);
    tally->count++;
    if (LS_LIKELY(!batch->weight_is_abort[row] &&
                  !ls_event_weighs_time(c2c->session->source, batch->event[row]))) {
        tally->timed++;
        tally->weight += batch->weight[row];
    }

    uint32_t cpu = batch->cpu[row];
    if (cpu / 64 < c2c->cpu_words)
        tally->cpus[cpu / 64] |= LS_BIT(cpu % 64);

    uint64_t physical = (batch->phys_addr[row] >> c2c->line_bits) + 1;
    if (LS_UNLIKELY(batch->phys_addr[row] && physical != tally->physical))
        LS_TRY(add_physical(own, tally, physical));

    if (c2c->chains)
        tally->period += batch->period[row];
    return nullptr;
}

static struct ls_error *follow_up(const struct gathering *gathering, unsigned worker,
                                  const struct ls_batch *batch, const uint32_t *words)
{
    struct ls_c2c_worker *own = &gathering->c2c->workers[worker];
    struct {
        struct ls_c2c_tally_key key;
        uint64_t hash;
        size_t row;
    } shown[LS_BATCH_ROWS];
    size_t shown_count = 0;

    struct ls_line_match matches[LS_BATCH_ROWS];
    size_t count = ls_line_filter_match(gathering->found, batch, matches);
    for (const struct ls_line_match *access = matches; access < matches + count; access++) {
        const struct ls_c2c_found_line *line = ls_hash_at(gathering->found->lines, access->line);
        struct word *word = ls_hash_at(&own->words, words[access->row]);
        word->shared += line->shared;
        if (line->shown == LS_C2C_NOT_SHOWN ||
            !ls_touches_memory(batch->data_src[access->row], batch->addr[access->row]))
            continue;
        shown[shown_count].key = key_of(gathering, batch, access->row, line->shown, word->traits);
        shown[shown_count].hash = hash_key(&shown[shown_count].key);
        shown[shown_count].row = access->row;
        ls_hash_prefetch(&own->tallies, shown[shown_count++].hash);
    }
    for (size_t i = 0; i < shown_count; i++)
        ls_hash_prefetch_entry(&own->tallies, shown[i].hash);
    struct ls_call_chains *chains = gathering->c2c->chains;
    struct ls_call_access chained[LS_BATCH_ROWS];
    size_t chained_count = 0;
    for (size_t i = 0; i < shown_count; i++) {
        struct ls_c2c_tally *tally =
            ls_hash_put_hashed(&own->tallies, &shown[i].key, shown[i].hash);
        LS_NEED(tally);
        LS_TRY(add_to_tally(gathering->c2c, worker, tally, batch, shown[i].row));
        if (chains && batch->callchain[shown[i].row].count)
            chained[chained_count++] = (struct ls_call_access){
                shown[i].row, ls_hash_index(&own->tallies, tally), batch->period[shown[i].row]};
    }
    LS_NEED(!chained_count || ls_call_chains_add(chains, worker, batch, chained, chained_count));
    return nullptr;
}

/* perf looks for the data in the access's own mode, but for the code in any mode. */
static bool is_unmapped(const struct ls_batch *batch, size_t row)
{
    if (LS_LIKELY(batch->code_map[row]))
        return !ls_batch_data_map_in_mode(batch, row);
    return !ls_batch_data_map_in_mode(batch, row) ||
           !ls_locate_data(batch->locator, ls_batch_task(batch, row), batch->ip[row]);
}

static struct ls_error *visit(void *context, unsigned worker, struct ls_batch *batch)
{
    const struct gathering *gathering = context;
    struct ls_hash *words = &gathering->c2c->workers[worker].words;
    uint32_t indices[LS_BATCH_ROWS];

    /* A local copy with a constant key length lets the compiler reduce a look-up to a few loads. */
    LS_NEED(ls_hash_reserve(words, words->count + WORDS_EXPECTED + batch->count));
    struct ls_hash known = *words;
    known.key_words = 1;
    known.entry_size = sizeof(struct word);

    for (size_t row = 0; row < batch->count; row++) {
        uint64_t key =
            (batch->data_src[row] & ~UNUSED_FIELDS) | (batch->addr[row] ? 0 : NO_ADDRESS);
        uint64_t key_hash = ls_hash_mix(0, key);
        uint64_t *slot = ls_hash_probe(&known, &key, key_hash);
        if (LS_UNLIKELY(!*slot)) {
            struct word *added = ls_hash_put_hashed(words, &(uint64_t){key}, key_hash);
            added->traits = ls_traits_of(key, !(key & NO_ADDRESS));
        }
        indices[row] = (uint32_t)*slot - 1;
        struct word *word = ls_hash_at(&known, indices[row]);
        word->count++;
        word->unmapped += is_unmapped(batch, row);
    }
    return follow_up(gathering, worker, batch, indices);
}

/* File 0, which stands for no mapping, keeps number 0. */
static struct ls_error *number_dsos(const struct ls_timeline *timeline, uint32_t *dso_of_file)
{
    LS_AUTO(ls_interner_free) struct ls_interner names = {};
    for (size_t i = 1; i < timeline->files.count; i++) {
        const char *name = timeline->files.items[i].short_name;
        LS_NEED(ls_intern(&names, name, strlen(name), &dso_of_file[i]));
        dso_of_file[i]++;
    }
    return nullptr;
}

static void add_totals(struct ls_c2c *c2c, const struct ls_hash *words)
{
    const uint64_t never_rejected =
        LS_TRAIT(NOT_MEMORY) | LS_TRAIT(LOAD_NO_ADDRESS) | LS_TRAIT(STORE_NO_ADDRESS);
    for (size_t i = 0; i < words->count; i++) {
        const struct word *word = ls_hash_at(words, i);
        ls_traits_add(c2c->totals, word->traits, word->count);
        ls_traits_add(c2c->shared, word->traits, word->shared);
        if (!(word->traits & never_rejected))
            c2c->unmapped += word->unmapped;
    }
}

struct ls_error *ls_c2c_gather(struct ls_c2c *c2c, const struct ls_hash *found)
{
    struct ls_session *session = c2c->session;
    size_t tally_size = sizeof(struct ls_c2c_tally) + c2c->cpu_words * sizeof(uint64_t);
    for (unsigned i = 0; i < session->threads; i++) {
        struct ls_c2c_worker *worker = &c2c->workers[i];
        worker->words = ls_hash_of(sizeof(uint64_t), sizeof(struct word));
        worker->tallies = ls_hash_of(sizeof(struct ls_c2c_tally_key), tally_size);
        worker->physical =
            ls_hash_of(offsetof(struct ls_c2c_physical, next), sizeof(struct ls_c2c_physical));
    }

    LS_AUTO(ls_line_filter_free) struct ls_line_filter filter = {};
    LS_TRY(ls_line_filter_init(&filter, found, c2c->line_bits));
    ls_auto_free uint32_t *dsos = calloc(session->timeline->files.count, sizeof(*dsos));
    LS_NEED(dsos);
    if (c2c->keys & LS_C2C_BY_DSO)
        LS_TRY(number_dsos(session->timeline, dsos));

    struct gathering gathering = {c2c, &filter, dsos};
    struct ls_pass pass = {"Counting accesses", TOTAL_COLUMNS, .skips_auxiliary = true,
                           .visit = visit, .context = &gathering};
    if (c2c->lines.count)
        pass.columns |= TALLY_COLUMNS | (c2c->chains ? LS_FRAME_COLUMNS | LS_COLUMN(PERIOD) : 0);
    LS_TRY(ls_session_scan(session, &pass));

    for (unsigned i = 0; i < session->threads; i++)
        add_totals(c2c, &c2c->workers[i].words);
    return nullptr;
}
