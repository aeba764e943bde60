#include "server.h"

#include "container.h"
#include "data_source.h"
#include "random.h"
#include "samples.h"
#include "scenario.h"
#include "sideband.h"
#include "spe.h"
#include "workload.h"

#define ARM_KERNEL_TEXT UINT64_C(0xffff800080000000)

enum {
    SLOT = 400,        /* nanoseconds; each record has its own, so that no two times are equal */
    TIME_SLICE = 256,  /* records between a CPU's switches, on average */
    FIXED_LAYOUTS = 2, /* the first of the layouts, which pad every record to 64 bytes */
};

static const char *const layout_names[] = {"neoverse", "neoverse-el1", "model", "wide", "plain"};

static const struct {
    uint64_t spe_source, spe_events;
    const char *pebs;
} levels[LEVELS] = {
    [LEVEL_L1] = {0x0, 0, "load,l1,hit,snoop-none"},
    [LEVEL_L2] = {0x8, SPE_L1_MISS, "load,l2,hit,snoop-none"},
    [LEVEL_L3] = {0xb, SPE_L1_MISS | SPE_LLC_ACCESS, "load,l3,hit,snoop-none"},
    [LEVEL_RAM] = {0xe, SPE_L1_MISS | SPE_LLC_ACCESS | SPE_LLC_MISS, "load,ram,hit,snoop-miss"},
    [LEVEL_REMOTE_RAM] = {0xe, SPE_L1_MISS | SPE_LLC_ACCESS | SPE_LLC_MISS | SPE_REMOTE,
                          "load,remote-ram,hit,snoop-miss"},
    [LEVEL_PEER] = {0x9, SPE_L1_MISS, "load,l3,hit,hitm"},
    [LEVEL_REMOTE_PEER] = {0xd, SPE_L1_MISS | SPE_LLC_ACCESS | SPE_LLC_MISS | SPE_REMOTE,
                           "load,remote-cache,hit,hitm"},
};

struct server {
    struct encoder *encoder;
    struct workload workload;
    bool switches, mixed;
    uint64_t depth, padding, layout_count;
    /* For each layout: as it is, and with padding in front. */
    struct spe_layout layouts[LS_COUNT(layout_names)][2];
    uint64_t loads[LEVELS], stores[2], tlb[2], locked; /* parts of data_src */
    uint32_t slots[MAX_CPUS];                          /* the thread that each CPU runs */
};

static void put_spe(struct server *server, struct origin origin, const struct access *access)
{
    uint64_t *random = &server->workload.random;
    struct spe_record record = {};
    spe_set(&record, SPE_PC, spe_code(access->ip, access->ip >> 63));
    spe_set(&record, SPE_LATENCY, access->latency);
    spe_set(&record, SPE_ISSUE, access->latency / 4);
    if (!server->switches)
        spe_set(&record, SPE_CONTEXT, origin.tid);
    if (random_percent(random, 3)) {
        spe_set(&record, SPE_OPERATION, SPE_BRANCH);
        spe_set(&record, SPE_EVENTS, SPE_RETIRED);
        spe_set(&record, SPE_TARGET, record.payloads[SPE_PC] + 4);
    } else {
        spe_set(&record, SPE_OPERATION, access->store ? SPE_STORE : SPE_LOAD);
        spe_set(&record, SPE_EVENTS,
                SPE_RETIRED | SPE_L1_ACCESS | SPE_TLB_ACCESS | levels[access->level].spe_events |
                    (access->tlb_miss ? SPE_TLB_MISS : 0));
        spe_set(&record, SPE_VIRTUAL, ls_bits(access->address, 0, 56));
        spe_set(&record, SPE_PHYSICAL, access->physical | LS_BIT(63));
        spe_set(&record, SPE_TRANSLATION, access->tlb_miss ? 30 : 1);
        if (!access->store)
            spe_set(&record, SPE_SOURCE, levels[access->level].spe_source);
    }
    uint64_t layout = (server->mixed ? random_word(random) : origin.cpu) % server->layout_count;
    bool padded = random_percent(random, server->padding);
    struct spe_layout *chosen = &server->layouts[layout][padded];
    if (padded)
        chosen->slots[0].number = (uint16_t)(1 + random_below(random, 16));
    spe_add(server->encoder, origin, chosen, &record);
}

/* A few paths lead to each instruction, and they join towards the root. */
static size_t make_chain(struct server *server, uint64_t ip, uint64_t *chain)
{
    struct workload *workload = &server->workload;
    size_t length = 0;
    chain[length++] = ip >> 63 ? LS_CONTEXT_KERNEL : LS_CONTEXT_USER;
    chain[length++] = ip;
    if (ip >> 63)
        chain[length++] = LS_CONTEXT_USER;
    uint64_t frame = ip + random_below(&workload->random, 3);
    for (uint64_t i = 1; i < server->depth; i++) {
        frame = scramble(frame + i) % (workload->code_count / i + 1);
        chain[length++] = workload->code[frame % workload->code_count];
    }
    return length;
}

static void put_pebs(struct server *server, struct origin origin, const struct access *access)
{
    const struct event *event = &server->encoder->events.items[access->store];
    uint64_t chain[MAX_CHAIN];
    struct sample sample = {
        .origin = origin,
        .misc = LS_MISC_EXACT_IP | (access->ip >> 63 ? LS_MODE_KERNEL : LS_MODE_USER),
        .ip = access->ip,
        .addr = access->address,
        .phys_addr = access->physical,
        .period = event->period,
        .weight = access->store ? 0 : access->latency,
        .data_src = access->store ? server->stores[access->level != LEVEL_L1]
                                  : server->loads[access->level],
        .chain = chain,
        .chain_length = server->depth ? make_chain(server, access->ip, chain) : 0,
    };
    sample.data_src ^= server->tlb[access->tlb_miss] ^ (access->locked ? server->locked : 0);
    put_sample(server->encoder, event, &sample);
}

static void start_spe(struct server *server, struct line *line)
{
    size_t first = line_flag(line, "unpadded") ? FIXED_LAYOUTS : 0;
    server->layout_count = line_within(line, "layouts", 3, 1, LS_COUNT(layout_names) - first);
    server->padding = line_within(line, "padding", 2, 0, 100);
    server->mixed = line_flag(line, "mixed");
    struct spe_slot pad = parse_layout(line, "pad").slots[0];
    for (size_t i = 0; i < server->layout_count; i++) {
        struct spe_layout layout = parse_layout(line, layout_names[first + i]);
        struct spe_layout *padded = &server->layouts[i][1];
        server->layouts[i][0] = layout;
        *padded = (struct spe_layout){.slots = {pad}, .count = layout.count + 1};
        memcpy(padded->slots + 1, layout.slots, layout.count * sizeof(pad));
    }
    /* A 25 MHz counter. */
    run(server->encoder, line, "spe midr=%s time_shift=22 time_mult=%d flags=%s%s",
        line_text(line, "midr", "neoverse-n1"), 40 << 22, "sample_id_all,mmap_data",
        server->switches ? ",context_switch" : "");
}

/* The bits to flip in a data_src word to turn a field from "not available" into `names`. */
static uint64_t source_change(const struct line *line, const char *names)
{
    return parse_data_source(line, names) ^ parse_data_source(line, "");
}

static void start_pebs(struct server *server, struct line *line)
{
    server->depth = line_within(line, "depth", 0, 0, MAX_CHAIN - 2);
    const char *fields =
        server->depth ? "default,weight_struct,callchain" : "default,weight_struct";
    run(server->encoder, line, "event period=1000 config1=30 fields=%s", fields);
    run(server->encoder, line, "event period=1000 name=cpu/mem-stores/P config=0x82d0 fields=%s",
        fields);
    for (size_t i = 0; i < LEVELS; i++)
        server->loads[i] = parse_data_source(line, levels[i].pebs);
    server->stores[0] = parse_data_source(line, "store,l1,hit");
    server->stores[1] = parse_data_source(line, "store,l1,miss");
    server->tlb[0] = source_change(line, "tlb-l1,tlb-l2,tlb-hit");
    server->tlb[1] = source_change(line, "tlb-l2,tlb-miss");
    server->locked = source_change(line, "locked");
}

/* Record `number` of the capture, which belongs to CPU `number % cpus`. */
static void put_numbered(struct server *server, uint64_t number)
{
    struct workload *workload = &server->workload;
    uint32_t cpu = (uint32_t)(number % workload->cpus);
    bool switched = number < workload->cpus || random_below(&workload->random, TIME_SLICE) == 0;
    server->slots[cpu] = (server->slots[cpu] + switched) % THREADS_PER_CPU;
    struct origin origin = workload_thread(workload, cpu, server->slots[cpu]);
    origin.time = server->encoder->clock + (number + 1) * SLOT;
    if (switched && server->switches)
        put_switch(server->encoder, origin);

    origin.time += SLOT / 4 + random_below(&workload->random, SLOT / 2);
    struct access access = workload_access(workload, origin);
    (server->encoder->spe.enabled ? put_spe : put_pebs)(server, origin, &access);
}

void server_directive(struct encoder *encoder, struct line *line)
{
    static const struct name sources[] = {{"pebs", 0}, {"spe", 1}, {}};
    if (encoder->events.count)
        fail(line, "'server' must come before any event or record");
    bool spe = line_names(line, "source", sources, "spe");
    struct server server = {.encoder = encoder, .switches = line_flag(line, "switches")};
    run(encoder, line, "machine nodes=2 cpus=%s", line_text(line, "cpus", "64"));
    (spe ? start_spe : start_pebs)(&server, line);
    server.workload = workload_start(encoder, line, spe ? ARM_KERNEL_TEXT : KERNEL_TEXT);
    put_round(encoder);

    /* As perf does, each round empties one CPU's buffer after another. */
    uint64_t records = line_number(line, "records", 200000);
    uint64_t cpus = server.workload.cpus;
    uint64_t round = cpus * line_within(line, "burst", spe ? 2048 : 512, 1, UINT32_MAX);
    bool respawn = line_flag(line, "respawn");
    for (uint64_t first = 0; first < records; first += round) {
        if (respawn && first) {
            /* Records are timed by their number, from the clock. */
            encoder->clock += (first + 1) * SLOT;
            workload_respawn(encoder, line, &server.workload);
            encoder->clock -= first * SLOT;
        }
        uint64_t end = LS_MIN(first + round, records);
        for (uint64_t cpu = 0; cpu < cpus; cpu++)
            for (uint64_t number = first + cpu; number < end; number += cpus)
                put_numbered(&server, number);
        spe_flush_all(encoder);
        put_round(encoder);
    }
    encoder->clock += (records + 1) * SLOT;
}
