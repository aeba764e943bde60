#include "spe_random.h"

#include "container.h"
#include "machine.h"
#include "random.h"
#include "scenario.h"
#include "spe.h"

enum {
    LAYOUTS = 64,
    FIRST_PID = 100,
    PROCESSES = 3,
    THREADS = 4, /* of each process */
    ROUND = 10000,
    EVENT_SNOOPED = 1 << 23,
};

/* Every field in a random order, with packets that mean nothing in between. */
static struct spe_layout random_layout(const struct line *line, uint64_t *random)
{
    static const char *const choices[][4] = {
        {"pc", "pc", "pc", "+pc"},
        {"va", "va", "va", "+va"},
        {"pa", "pa", "pa", "+pa"},
        {"lat", "lat", "lat", "+lat"},
        {"target", "target,prev", "target", "+target"},
        {"issue,xlat", "issue", "xlat", "+issue,+xlat"},
        {"context", "context", "context:1", "context:1"},
        {"op", "op,pad:1", "op", "op"},
        {"events", "events", "events:4", "events:8"},
        {"source", "source", "source:2", "source:2"},
        {"pad:0", "pad:5", "align:4", "align:8"},
        {"pad:0", "address:6", "counter:7", "counter:20"},
    };
    LS_AUTO(ls_text_free) struct ls_text list = {};
    for (size_t i = 0; i < LS_COUNT(choices); i++)
        ls_text_printf(&list, "%s,", choices[i][random_below(random, 4)]);
    ls_text_put(&list, "ts");
    struct spe_layout layout = parse_layout(line, ls_text_string(&list));
    for (size_t i = layout.count - 2; i > 0; i--) {
        size_t other = random_below(random, i + 1);
        struct spe_slot slot = layout.slots[i];
        layout.slots[i] = layout.slots[other];
        layout.slots[other] = slot;
    }
    return layout;
}

static uint64_t random_code(uint64_t *random)
{
    uint64_t offset = random_below(random, 4096) * 4;
    if (random_percent(random, 80))
        return spe_code(0x400000 + offset, 0);
    return spe_code(KERNEL_TEXT + offset, 1 + random_below(random, 2));
}

/* A user or kernel address, sometimes with a tag in its top byte. */
static uint64_t random_data(uint64_t *random)
{
    uint64_t base = random_percent(random, 80) ? 0x10000000 : UINT64_C(0x00ff000080000000);
    uint64_t tag = random_percent(random, 20) ? random_below(random, 256) : 0;
    return tag << 56 | (base + random_below(random, 1 << 16));
}

/* Sparse sets as well as dense ones, so that each bit is seen with few others. */
static uint64_t random_events(uint64_t *random)
{
    uint64_t events = random_word(random);
    for (uint64_t thinning = random_below(random, 3); thinning; thinning--)
        events &= random_word(random);
    return random_percent(random, 5) ? events : ls_bits(events, 0, 26);
}

static struct spe_record random_record(uint64_t *random, uint32_t tid, bool like_perf)
{
    struct spe_record record = {};
    uint64_t operation = random_percent(random, 50) ? SPE_LOAD + random_below(random, 2)
                                                    : random_below(random, SPE_BRANCH + 256);
    spe_set(&record, SPE_OPERATION, operation);
    spe_set(&record, SPE_PC, random_code(random));
    spe_set(&record, SPE_EVENTS, random_events(random));
    if (operation >= SPE_BRANCH) {
        spe_set(&record, SPE_TARGET, random_code(random));
        spe_set(&record, SPE_PREVIOUS_TARGET, random_code(random));
    } else if (random_percent(random, 95)) {
        spe_set(&record, SPE_VIRTUAL, random_data(random));
        spe_set(&record, SPE_PHYSICAL, random_below(random, 2 * NODE_MEMORY) | LS_BIT(63));
    }
    for (enum spe_field field = SPE_LATENCY; field <= SPE_TRANSLATION; field++)
        if (random_percent(random, 95))
            spe_set(&record, field, random_skewed(random, 1 << 16));
    if (like_perf || random_percent(random, 80))
        spe_set(&record, SPE_SOURCE, random_below(random, random_percent(random, 95) ? 20 : 1024));
    if (like_perf || random_percent(random, 80))
        spe_set(&record, SPE_CONTEXT, tid);
    return record;
}

/* Each core twice: with and without the capability to report snoops. */
static void start_machine(struct encoder *encoder, struct line *line)
{
    uint32_t count = 0;
    while (cores[count].name)
        count++;
    run(encoder, line, "machine nodes=2 cpus=%u", 2 * count);
    for (uint32_t i = 0; i < 2 * count; i++)
        run(encoder, line, "cpu id=%u midr=%s filter=%d", i, cores[i % count].name,
            i < count ? 0 : EVENT_SNOOPED);
    run(encoder, line, "spe time_shift=22 time_mult=%d time_zero=5000", 40 << 22);
}

static void start_processes(struct encoder *encoder, struct line *line)
{
    run(encoder, line, "kernel");
    for (int pid = FIRST_PID; pid < FIRST_PID + PROCESSES * THREADS; pid += THREADS) {
        run(encoder, line, "exec pid=%d name=random-%d", pid, pid);
        run(encoder, line, "mmap2 pid=%d start=0x400000 size=16K file=/bin/random", pid);
        run(encoder, line, "mmap2 pid=%d start=0x10000000 size=64K", pid);
        for (int i = 1; i < THREADS; i++)
            run(encoder, line, "fork pid=%d tid=%d", pid, pid + i);
    }
}

void spe_random_directive(struct encoder *encoder, struct line *line)
{
    if (!encoder->spe.enabled)
        start_machine(encoder, line);
    start_processes(encoder, line);
    uint64_t random = line_number(line, "seed", 1);
    bool like_perf = line_flag(line, "like_perf");
    struct spe_layout layouts[LAYOUTS];
    for (size_t i = 0; i < LAYOUTS; i++)
        layouts[i] = random_layout(line, &random);

    for (uint64_t left = line_number(line, "records", 10000); left; left--) {
        uint32_t thread = (uint32_t)random_below(&random, (uint64_t)PROCESSES * THREADS);
        struct origin origin = {.pid = FIRST_PID + thread - thread % THREADS,
                                .tid = FIRST_PID + thread};
        origin.cpu = (uint32_t)random_below(&random, encoder->machine.cpu_count);
        origin.time = encoder->clock += TICK;
        struct spe_record record = random_record(&random, origin.tid, like_perf);
        spe_add(encoder, origin, &layouts[random_skewed(&random, LAYOUTS)], &record);
        if (left % ROUND == 1) {
            spe_flush_all(encoder);
            put_round(encoder);
        }
    }
}
