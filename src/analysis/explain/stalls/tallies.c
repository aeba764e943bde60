/* Decides what each access stalled on, if on anything, and counts it there. */
#include "analysis/explain/stalls/tallies.h"

#include "analysis/c2c/traits.h"
#include "base/align.h"
#include "decode/transaction.h"

enum {
    SMALL_GLOBAL = 1024, /* bytes; up to here, its members are told apart by address */
    WIDEST_SCALAR = 8,
};

/* What a data_src word says of stalls. */
enum meaning {
    IS_ACCESS = 1 << 0,
    IS_STORE = 1 << 1,
    IS_LOCKED = 1 << 2,
    FROM_PEER = 1 << 3,
    FROM_MEMORY = 1 << 4,
    MISSED_LAST_CACHE = 1 << 5, /* and nothing says what served it */
    FROM_AFAR = 1 << 6,
    MISSED_TLB = 1 << 7,
    STALLED = FROM_MEMORY | MISSED_LAST_CACHE | FROM_AFAR | MISSED_TLB,
};

struct ls_stalls *ls_stalls_create(struct ls_session *session)
{
    size_t size = sizeof(struct ls_stalls) + session->threads * sizeof(struct ls_stall_worker);
    struct ls_stalls *stalls = ls_calloc_apart(1, size);
    if (!stalls)
        return nullptr;
    stalls->session = session;
    const struct ls_machine *machine = &session->capture->machine;
    stalls->has_nodes = machine->nodes.count > 1 && machine->memory.count;
    LS_FOR_EACH(channel, &session->source->channels)
        stalls->has_aborts |= channel->weighs_aborts;
    for (unsigned i = 0; i < session->threads; i++) {
        stalls->workers[i].sites =
            ls_hash_of(sizeof(struct ls_stall_key), sizeof(struct ls_stall_site));
        stalls->workers[i].threads =
            ls_hash_of(offsetof(struct ls_stall_thread, cost), sizeof(struct ls_stall_thread));
    }
    return stalls;
}

void ls_stalls_destroy(struct ls_stalls *stalls)
{
    for (unsigned i = 0; stalls && i < stalls->session->threads; i++) {
        ls_hash_free(&stalls->workers[i].sites);
        ls_hash_free(&stalls->workers[i].threads);
        ls_vector_free(&stalls->workers[i].pending);
    }
    free(stalls);
}

uint64_t ls_stalls_columns(const struct ls_stalls *stalls)
{
    uint64_t aborts = LS_COLUMN(WEIGHT_IS_ABORT) | LS_COLUMN(ABORT_COST) | LS_COLUMN(TRANSACTION);
    return ls_columns_to_decode(LS_COLUMN(CODE_MAP) | LS_COLUMN(DATA_MAP)) | LS_COLUMN(DATA_SRC) |
           LS_COLUMN(WEIGHT) | LS_COLUMN(WIDTH) | LS_COLUMN(TRAITS) |
           LS_COLUMN(TRANSLATION_LATENCY) | (stalls->has_aborts ? aborts : 0) |
           (stalls->has_nodes ? LS_COLUMN(CPU) | LS_COLUMN(PHYS_ADDR) : 0) |
           (stalls->session->source->has_timers ? LS_COLUMN(EVENT) : 0);
}

static unsigned source_of_load(uint64_t word, uint64_t traits)
{
    bool is_remote = LS_SRC_GET(word, REMOTE) && LS_SRC_GET(word, HOPS) != LS_HOPS_CORE;
    if (LS_SRC_GET(word, SNOOP) & LS_SNOOP_HITM)
        return FROM_PEER;
    if (LS_SRC_GET(word, SNOOPX) & LS_SNOOPX_PEER)
        return FROM_PEER | (is_remote ? FROM_AFAR : 0);
    if (is_remote || traits & (LS_TRAIT(REMOTE_DRAM) | LS_TRAIT(REMOTE_HIT)))
        return FROM_AFAR;
    if (traits & (LS_TRAIT(LOCAL_DRAM) | LS_TRAIT(CXL) | LS_TRAIT(PMEM)))
        return FROM_MEMORY;
    return LS_SRC_GET(word, LEVEL) == (LS_LEVEL_L3 | LS_LEVEL_MISS) ? MISSED_LAST_CACHE : 0;
}

static uint16_t meaning_of(uint64_t word)
{
    uint64_t traits = ls_traits_of(word, true);
    if (traits & LS_TRAIT(NOT_MEMORY))
        return 0;
    return (uint16_t)(IS_ACCESS |
                      (traits & LS_TRAIT(LOAD) ? source_of_load(word, traits) : IS_STORE) |
                      (traits & LS_TRAIT(LOCKED) ? IS_LOCKED : 0) |
                      (LS_SRC_GET(word, TLB) & LS_TLB_MISS ? MISSED_TLB : 0));
}

static inline unsigned recall_meaning(struct ls_stall_worker *worker, uint64_t word)
{
    size_t slot = ls_hash_mix(0, word) >> (64 - LS_STALL_WORD_BITS);
    if (LS_UNLIKELY(worker->words[slot] != word)) {
        worker->words[slot] = word;
        worker->meanings[slot] = meaning_of(word);
    }
    return worker->meanings[slot];
}

/* One row of a batch, and who counts it. */
struct access {
    struct ls_stalls *stalls;
    unsigned worker;
    const struct ls_batch *batch;
    size_t row;
};

static struct ls_error *count(const struct access *access, struct ls_stall_key key, uint64_t weight)
{
    const struct ls_batch *batch = access->batch;
    size_t row = access->row;
    uint64_t addr = batch->addr[row];
    const struct ls_task *task = ls_batch_task(batch, row);
    key.ip = batch->ip[row];
    key.code_map = ls_locate_code(batch->locator, task, batch->mode[row], key.ip);
    key.data_map = addr ? ls_locate_data(batch->locator, task, addr) : 0;
    struct ls_name name =
        ls_names_find(access->stalls->session->names, access->worker, key.data_map, addr);
    if (name.id)
        key.global = name.size <= SMALL_GLOBAL ? addr : addr - name.offset;

    struct ls_stall_worker *worker = &access->stalls->workers[access->worker];
    uint64_t hash = ls_hash_key(&worker->sites, &key);
    ls_hash_prefetch(&worker->sites, hash);
    LS_NEED(LS_PUSH(&worker->pending,
                    (struct ls_pending_stall){{key, addr, {1, weight}},
                                              {0, task->comm, batch->pid[row], batch->tid[row]},
                                              hash}));
    return nullptr;
}

static struct ls_error *add_pending(struct ls_stall_worker *worker)
{
    LS_FOR_EACH(stall, &worker->pending)
        ls_hash_prefetch_entry(&worker->sites, stall->hash);
    LS_FOR_EACH(stall, &worker->pending) {
        struct ls_stall_site *site = ls_hash_put_hashed(&worker->sites, &stall->site, stall->hash);
        LS_NEED(site);
        ls_stall_site_add(site, &stall->site);
        stall->thread.site = (uint32_t)ls_hash_index(&worker->sites, site);
    }
    LS_FOR_EACH(stall, &worker->pending) {
        stall->hash = ls_hash_key(&worker->threads, &stall->thread);
        ls_hash_prefetch(&worker->threads, stall->hash);
    }
    LS_FOR_EACH(stall, &worker->pending)
        ls_hash_prefetch_entry(&worker->threads, stall->hash);
    LS_FOR_EACH(stall, &worker->pending) {
        struct ls_stall_thread *thread =
            ls_hash_put_hashed(&worker->threads, &stall->thread, stall->hash);
        LS_NEED(thread);
        ls_cost_add(&thread->cost, stall->site.cost);
    }
    worker->pending.count = 0;
    return nullptr;
}

static bool is_on_other_node(const struct access *access)
{
    const struct ls_machine *machine = &access->stalls->session->capture->machine;
    if (!access->stalls->has_nodes)
        return false;
    uint64_t phys_addr = access->batch->phys_addr[access->row];
    size_t cpu = (uint32_t)access->batch->cpu[access->row];
    int node = phys_addr && cpu < machine->cpus.count ? ls_machine_node_of(machine, phys_addr) : -1;
    return node >= 0 && (uint32_t)node != machine->nodes.items[machine->cpus.items[cpu].node].id;
}

static inline uint64_t room_in_line(const struct ls_batch *batch, size_t row, uint64_t line_size)
{
    return line_size - (batch->addr[row] & (line_size - 1));
}

/* With no width, the instruction will settle it, once there are few enough to look at. */
static inline bool may_be_split(const struct ls_batch *batch, size_t row, uint64_t line_size)
{
    uint64_t guess = batch->traits[row] & LS_ACCESS_MISALIGNED ? line_size : WIDEST_SCALAR;
    return (batch->width[row] ? batch->width[row] : guess) > room_in_line(batch, row, line_size);
}

static enum ls_cost_unit unit_of(const struct ls_stalls *stalls, const struct ls_batch *batch,
                                 size_t row)
{
    const struct ls_source *source = stalls->session->source;
    return source->has_timers && ls_event_weighs_time(source, batch->event[row])
               ? LS_COST_NANOSECONDS
               : LS_COST_CYCLES;
}

/* No cycle goes to two kinds. Those of a contended line are left to the finder of sharing. */
static struct ls_error *count_stall(const struct access *access, unsigned meaning)
{
    const struct ls_batch *batch = access->batch;
    size_t row = access->row;
    uint64_t line_size = access->stalls->session->capture->machine.line_size;
    uint64_t weight = batch->weight[row];
    bool atomic = meaning & IS_LOCKED || batch->traits[row] & LS_ACCESS_ATOMIC;
    struct ls_stall_key key = {
        .width = batch->width[row],
        .unit = (uint8_t)unit_of(access->stalls, batch, row),
        .flags = (meaning & IS_STORE ? LS_STALL_STORE : 0) | (atomic ? LS_STALL_ATOMIC : 0),
    };
    if (may_be_split(batch, row, line_size) && (atomic || !(meaning & (STALLED | FROM_PEER)))) {
        key.kind = LS_SPLIT_ACCESSES;
        key.room = key.width ? 0 : (uint16_t)room_in_line(batch, row, line_size);
        key.flags |= batch->traits[row] & LS_ACCESS_MISALIGNED ? LS_STALL_MEASURED : 0;
        return count(access, key, weight);
    }

    bool from_outside = meaning & (FROM_MEMORY | MISSED_LAST_CACHE | FROM_AFAR);
    if (meaning & FROM_PEER && !from_outside)
        return nullptr;
    uint32_t translation = batch->translation_latency[row];
    if (meaning & MISSED_TLB && (translation || !from_outside)) {
        uint64_t walk = translation ? LS_MIN(translation & (LS_MEASURED - 1), weight) : weight;
        struct ls_stall_key walk_key = key;
        walk_key.kind = LS_TLB_STALLS;
        walk_key.flags |= LS_STALL_MEASURED;
        LS_TRY(count(access, walk_key, walk));
        weight -= walk;
    }
    if (!from_outside)
        return nullptr;
    key.kind = meaning & FROM_AFAR || is_on_other_node(access) ? LS_NUMA_STALLS : LS_DRAM_STALLS;
    key.flags |= (meaning & MISSED_LAST_CACHE ? 0 : LS_STALL_MEASURED) |
                 (meaning & FROM_PEER ? LS_STALL_MAY_CONTEND : 0);
    return count(access, key, weight);
}

static enum ls_abort_cause cause_of(uint64_t transaction)
{
    if (transaction & LS_TRANSACTION_CONFLICT)
        return LS_ABORT_CONFLICT;
    if (transaction & (LS_TRANSACTION_CAPACITY_WRITE | LS_TRANSACTION_CAPACITY_READ))
        return LS_ABORT_CAPACITY;
    if (transaction >> LS_TRANSACTION_CODE_SHIFT)
        return LS_ABORT_EXPLICIT;
    return transaction & LS_TRANSACTION_SYNC ? LS_ABORT_INSTRUCTION : LS_ABORT_OTHER;
}

static struct ls_error *count_aborts(struct access access)
{
    const struct ls_batch *batch = access.batch;
    struct ls_cost *total = &access.stalls->workers[access.worker].totals[LS_COST_ABORT_CYCLES];
    for (access.row = 0; access.row < batch->count; access.row++) {
        uint64_t cost = batch->abort_cost[access.row];
        if (!cost)
            continue;
        ls_cost_add(total, (struct ls_cost){1, cost});
        struct ls_stall_key key = {
            .kind = LS_TSX_ABORTS,
            .unit = LS_COST_ABORT_CYCLES,
            .flags = LS_STALL_MEASURED,
            .cause = (uint8_t)cause_of(batch->transaction[access.row]),
        };
        LS_TRY(count(&access, key, cost));
    }
    return nullptr;
}

struct ls_error *ls_stalls_add(struct ls_stalls *stalls, unsigned worker,
                               const struct ls_batch *batch)
{
    struct ls_stall_worker *own = &stalls->workers[worker];
    uint64_t line_size = stalls->session->capture->machine.line_size;
    bool has_aborts = stalls->has_aborts;
    uint16_t rows[LS_BATCH_ROWS];
    size_t found = 0;
    struct ls_cost cycles = {};
    for (size_t row = 0; row < batch->count; row++) {
        unsigned meaning = recall_meaning(own, batch->data_src[row]);
        bool is_access =
            meaning && batch->addr[row] && !(has_aborts && batch->weight_is_abort[row]);
        /* Time is a share of all the running time, and latency of the accesses' own. */
        struct ls_cost cost = {1, batch->weight[row]};
        if (unit_of(stalls, batch, row) == LS_COST_NANOSECONDS)
            ls_cost_add(&own->totals[LS_COST_NANOSECONDS], cost);
        else if (is_access)
            ls_cost_add(&cycles, cost);
        if (!is_access)
            continue;
        rows[found] = (uint16_t)row;
        found += ((meaning & STALLED) != 0) | may_be_split(batch, row, line_size);
    }
    ls_cost_add(&own->totals[LS_COST_CYCLES], cycles);

    struct access access = {stalls, worker, batch};
    for (size_t i = 0; i < found; i++) {
        access.row = rows[i];
        LS_TRY(count_stall(&access, recall_meaning(own, batch->data_src[access.row])));
    }
    if (has_aborts)
        LS_TRY(count_aborts(access));
    return add_pending(own);
}
