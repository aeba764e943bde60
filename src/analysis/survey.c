#include "analysis/survey.h"

#include "analysis/c2c/c2c.h"
#include "base/align.h"
#include "base/hash_batch.h"
#include "decode/dump.h"

#define MEM_RECORD "record with `perf mem record`"
#define ABILITY(NAME) LS_BIT(LS_ABILITY_##NAME)

enum {
    FEW_SAMPLES = 4,
};

/* Samples are counted by kind, and each kind is interpreted once. */
struct kind {
    struct kind_key {
        uint64_t data_src;
        uint16_t event;
        uint8_t traced;
        uint8_t unresolved;
        uint32_t abilities; /* those that do not follow from data_src */
    } key;
    uint64_t samples;
    uint64_t periods;
};

/* A thread on a CPU; either is -1 when it is unknown or summed over. */
struct runner {
    struct runner_key {
        int32_t tid;
        int32_t cpu;
    } key;
    uint64_t samples;
};

struct ls_survey_tally {
    struct ls_hash kinds;
    struct ls_hash runners;
    struct ls_ticks ticks;
    uint64_t *file_samples;
    uint64_t first_time;
    uint64_t last_time;
    char gap[LS_APART]; /* keeps workers off each other's cache lines */
};

#define FOR_EACH_TALLY(tally, survey)                                                              \
    for (struct ls_survey_tally * (tally) = (survey)->tallies;                                     \
         (tally) && (tally) < (survey)->tallies + (survey)->session->threads; (tally)++)

static void free_tallies(struct ls_survey *survey)
{
    FOR_EACH_TALLY(tally, survey)
    {
        ls_hash_free(&tally->kinds);
        ls_hash_free(&tally->runners);
        ls_ticks_free(&tally->ticks);
        free(tally->file_samples);
    }
    free(LS_STEAL(survey->tallies));
}

static uint32_t abilities_of_row(const struct ls_batch *batch, size_t row)
{
    bool has_address =
        (batch->addr[row] != 0) & ls_touches_memory(batch->data_src[row], batch->addr[row]);
    bool has_latency = (batch->weight[row] != 0) & !batch->weight_is_abort[row];
    bool has_abort = batch->transaction[row] | batch->abort_cost[row];
    return (uint32_t)(has_address * ABILITY(ADDRESSES) | has_latency * ABILITY(LATENCY) |
                      (batch->callchain[row].count != 0) * ABILITY(CALL_CHAINS) |
                      has_abort * ABILITY(ABORTS));
}

static struct ls_error *count_kinds(struct ls_hash *kinds, const struct ls_batch *batch)
{
    for (size_t from = 0; from < batch->count; from += LS_PUT_AT_ONCE) {
        size_t count = LS_MIN(batch->count - from, (size_t)LS_PUT_AT_ONCE);
        struct kind_key keys[LS_PUT_AT_ONCE];
        for (size_t i = 0, row = from; i < count; i++, row++)
            keys[i] =
                (struct kind_key){batch->data_src[row], batch->event[row], !!batch->groups[row],
                                  batch->unresolved[row], abilities_of_row(batch, row)};
        uint32_t indices[LS_PUT_AT_ONCE];
        LS_NEED(ls_hash_put_all(kinds, keys, sizeof(*keys), sizeof(*keys), count, indices));
        for (size_t i = 0; i < count; i++) {
            struct kind *kind = (struct kind *)kinds->entries + indices[i];
            kind->samples++;
            kind->periods += batch->period[from + i];
        }
    }
    return nullptr;
}

static struct ls_error *count_runners(struct ls_hash *runners, const struct ls_batch *batch)
{
    for (size_t from = 0, to = 0; from < batch->count; from = to) {
        struct runner_key key = {batch->tid[from], batch->cpu[from]};
        while (to < batch->count && batch->tid[to] == key.tid && batch->cpu[to] == key.cpu)
            to++;
        struct runner *runner = ls_hash_put(runners, &key);
        LS_NEED(runner);
        runner->samples += to - from;
    }
    return nullptr;
}

static struct ls_error *visit(void *context, unsigned worker, struct ls_batch *batch)
{
    const struct ls_survey *survey = context;
    struct ls_survey_tally *tally = &survey->tallies[worker];
    LS_TRY(count_kinds(&tally->kinds, batch));
    LS_TRY(count_runners(&tally->runners, batch));
    uint64_t first_time = tally->first_time, last_time = tally->last_time;
    for (size_t row = 0; row < batch->count; row++) {
        first_time = LS_MIN(first_time, batch->time[row] ? batch->time[row] : UINT64_MAX);
        last_time = LS_MAX(last_time, batch->time[row]);
    }
    tally->first_time = first_time;
    tally->last_time = last_time;
    const struct ls_mapping *mappings = batch->locator->timeline->mappings.items;
    for (size_t row = 0; tally->file_samples && row < batch->count; row++)
        tally->file_samples[mappings[batch->code_map[row]].file]++;
    return ls_ticks_add(&tally->ticks, survey->session->source, batch);
}

static uint64_t abilities_of_source(uint64_t data_src, uint64_t traits)
{
    unsigned number = LS_SRC_GET(data_src, LEVEL_NUM);
    bool has_level =
        LS_SRC_GET(data_src, LEVEL) & ~LS_LEVEL_NA || (number && number != LS_LEVEL_NUM_NA);
    /* Only a load that says who served it can tell this node from another. */
    bool has_node = traits & (LS_TRAIT(LOAD_SNOOP_KNOWN) | LS_TRAITS_LLC_MISS);
    return (has_level ? ABILITY(LEVELS) : 0) | (has_node ? ABILITY(NUMA) : 0) |
           (traits & LS_TRAIT(LOAD_SNOOP_KNOWN) ? ABILITY(CONTENTION) : 0) |
           (LS_SRC_GET(data_src, TLB) & ~LS_TLB_NA ? ABILITY(TLB) : 0);
}

static void add_kind(struct ls_survey *survey, const struct kind *kind)
{
    struct ls_event_counts *event = &survey->events[kind->key.event];
    event->samples += kind->samples;
    event->traced += kind->key.traced ? kind->samples : 0;
    uint64_t traits = ls_traits_of(kind->key.data_src, kind->key.abilities & ABILITY(ADDRESSES));
    ls_traits_add(survey->traits, traits, kind->samples);
    uint64_t abilities = kind->key.abilities | abilities_of_source(kind->key.data_src, traits);
    if (ls_event_weighs_time(survey->session->source, kind->key.event)) {
        survey->timer_samples[kind->key.unresolved] += kind->samples;
        abilities &= ~ABILITY(LATENCY);
    }
    for (; abilities; abilities &= abilities - 1) {
        struct ls_support *support = &survey->supports[__builtin_ctzll(abilities)];
        support->samples += kind->samples;
        support->periods += kind->periods;
    }
}

static int compare_binaries(const void *left, const void *right)
{
    const struct ls_sampled_binary *a = left;
    const struct ls_sampled_binary *b = right;
    return a->samples != b->samples ? LS_COMPARE(b->samples, a->samples)
                                    : LS_COMPARE(a->file, b->file);
}

static void merge(struct ls_survey *survey)
{
    uint64_t first_time = UINT64_MAX;
    FOR_EACH_TALLY(tally, survey)
    {
        for (size_t i = 0; i < tally->kinds.count; i++)
            add_kind(survey, ls_hash_at(&tally->kinds, i));
        first_time = LS_MIN(first_time, tally->first_time);
        survey->last_time = LS_MAX(survey->last_time, tally->last_time);
    }
    survey->first_time = LS_MIN(first_time, survey->last_time);
}

static struct ls_error *list_binaries(struct ls_survey *survey)
{
    const struct ls_timeline *timeline = survey->session->timeline;
    for (uint32_t file = 1; file < timeline->files.count; file++) {
        struct ls_sampled_binary binary = {file};
        FOR_EACH_TALLY(tally, survey)
        binary.samples += tally->file_samples[file];
        if (binary.samples && timeline->files.items[file].kind != LS_FILE_ANONYMOUS)
            LS_NEED(LS_PUSH(&survey->binaries, binary));
    }
    LS_SORT(&survey->binaries, compare_binaries);
    return nullptr;
}

static struct ls_error *count_busy(const struct ls_survey *survey, bool cpus, size_t *count)
{
    LS_AUTO(ls_hash_free)
    struct ls_hash sums = ls_hash_of(sizeof(struct runner_key), sizeof(struct runner));
    FOR_EACH_TALLY(tally, survey)
    {
        const struct ls_hash *runners = &tally->runners;
        for (size_t i = 0; i < runners->count; i++) {
            const struct runner *runner = ls_hash_at(runners, i);
            struct runner_key key = {cpus ? -1 : runner->key.tid, cpus ? runner->key.cpu : -1};
            if (key.tid < 0 && key.cpu < 0)
                continue;
            struct runner *sum = ls_hash_put(&sums, &key);
            LS_NEED(sum);
            *count += sum->samples <= FEW_SAMPLES && sum->samples + runner->samples > FEW_SAMPLES;
            sum->samples += runner->samples;
        }
    }
    return nullptr;
}

static struct ls_error *count_records(struct ls_survey *survey)
{
    for (uint32_t type = 0; type < LS_RECORD_TYPES; type++) {
        struct ls_record_count records = {ls_record_name(type),
                                          survey->session->capture->record_counts[type]};
        survey->record_total += records.count;
        if (records.name && records.count)
            LS_NEED(LS_PUSH(&survey->records, records));
    }
    return nullptr;
}

static void count_lost_samples(struct ls_survey *survey)
{
    const struct ls_capture *capture = survey->session->capture;
    LS_FOR_EACH(record, &capture->records) {
        if (record->type != LS_RECORD_LOST_SAMPLES)
            continue;
        struct ls_event_counts *event = &survey->events[record->event];
        struct ls_cursor body = ls_record_cursor(capture, record);
        *(record->misc & LS_MISC_LOST_BY_BPF ? &event->filtered : &event->lost) +=
            ls_cursor_u64(&body);
    }
}

static void explain_lacks(struct ls_survey *survey)
{
    static const char *const lacks[LS_ABILITIES] = {
        [LS_ABILITY_ADDRESSES] = "no sample has one; " MEM_RECORD,
        [LS_ABILITY_LATENCY] = "no sample has one; " MEM_RECORD ", loads included",
        [LS_ABILITY_LEVELS] = "no sample has a data source; " MEM_RECORD,
        [LS_ABILITY_NUMA] = "no load says which node served it; " MEM_RECORD,
        [LS_ABILITY_TLB] = "no sample says whether it hit the TLB; " MEM_RECORD,
        [LS_ABILITY_CALL_CHAINS] =
            "no sample has one; record with -g, which Arm SPE does not support",
        [LS_ABILITY_ABORTS] = "no sample has one; on Intel, record -e tx-abort:pp -W --transaction",
    };
    struct ls_support *supports = survey->supports;
    for (int i = 0; i < LS_ABILITIES; i++)
        supports[i].lack = supports[i].samples ? nullptr : lacks[i];
    supports[LS_ABILITY_CONTENTION].lack = ls_c2c_lack(survey->traits, survey->session);
    const struct ls_machine *machine = &survey->session->capture->machine;
    if (ls_machine_recorded_nodes(machine) == 1)
        supports[LS_ABILITY_NUMA].lack = "the machine has one node; record on one that has several";
}

struct ls_error *ls_survey_start(struct ls_session *session, struct ls_survey *survey,
                                 struct ls_pass *pass)
{
    survey->session = session;
    LS_NEED(survey->events = calloc(session->capture->events.count, sizeof(*survey->events)));
    LS_NEED(survey->tallies = calloc(session->threads, sizeof(*survey->tallies)));
    FOR_EACH_TALLY(tally, survey)
    {
        tally->kinds = ls_hash_of(sizeof(struct kind_key), sizeof(struct kind));
        tally->runners = ls_hash_of(sizeof(struct runner_key), sizeof(struct runner));
        tally->ticks = ls_ticks_empty();
        tally->first_time = UINT64_MAX;
    }
    *pass = (struct ls_pass){
        .stage = "Counting samples",
        .columns = LS_COLUMN(EVENT) | LS_COLUMN(GROUPS) | LS_COLUMN(TIME) | LS_COLUMN(ADDR) |
                   LS_COLUMN(DATA_SRC) | LS_COLUMN(WEIGHT) | LS_COLUMN(WEIGHT_IS_ABORT) |
                   LS_COLUMN(ABORT_COST) | LS_COLUMN(TRANSACTION) | LS_COLUMN(CALLCHAIN) |
                   LS_COLUMN(UNRESOLVED) | LS_COLUMN(TID) | LS_COLUMN(CPU) | LS_COLUMN(PERIOD),
        .visit = visit,
        .context = survey,
    };
    return nullptr;
}

struct ls_error *ls_survey_finish(struct ls_survey *survey)
{
    const struct ls_session *session = survey->session;
    merge(survey);
    LS_TRY(count_busy(survey, false, &survey->busy_threads));
    LS_TRY(count_busy(survey, true, &survey->busy_cpus));
    for (unsigned i = 1; i < session->threads; i++)
        LS_TRY(ls_ticks_merge(&survey->tallies->ticks, &survey->tallies[i].ticks));
    survey->concurrency = ls_ticks_concurrency(&survey->tallies->ticks);
    free_tallies(survey);
    survey->losses = ls_source_losses(session->source);
    count_lost_samples(survey);
    explain_lacks(survey);
    survey->source = ls_source_name(session->source, survey->traits[LS_TRAIT_LOAD] ||
                                                         survey->traits[LS_TRAIT_STORE]);
    return count_records(survey);
}

struct ls_error *ls_survey_take(struct ls_session *session, struct ls_survey *survey)
{
    struct ls_pass pass;
    LS_TRY(ls_survey_start(session, survey, &pass));
    FOR_EACH_TALLY(tally, survey)
    LS_NEED(tally->file_samples = calloc(session->timeline->files.count, sizeof(uint64_t)));
    pass.columns |= LS_COLUMN(CODE_MAP);
    LS_TRY(ls_session_scan(session, &pass));
    LS_TRY(list_binaries(survey));
    return ls_survey_finish(survey);
}

void ls_survey_judge_binaries(struct ls_survey *survey)
{
    LS_FOR_EACH(binary, &survey->binaries)
        binary->verdict = ls_names_verdict(survey->session->names, binary->file);
}

uint64_t ls_survey_timer_samples(const struct ls_survey *survey)
{
    uint64_t total = 0;
    for (int i = 0; i < LS_UNRESOLVED_COUNT; i++)
        total += survey->timer_samples[i];
    return total;
}

void ls_survey_free(struct ls_survey *survey)
{
    free_tallies(survey);
    free(survey->events);
    ls_vector_free(&survey->records);
    ls_vector_free(&survey->binaries);
}
