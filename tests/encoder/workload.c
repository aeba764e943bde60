#include "workload.h"

#include "machine.h"
#include "random.h"
#include "scenario.h"

#include <inttypes.h>

#define HEAP UINT64_C(0x600000000000)
#define STACKS UINT64_C(0x7e0000000000)
#define TABLE UINT64_C(0x7f0000000000)  /* a read-only file */
#define SHARED UINT64_C(0x7f1000000000) /* mapped at another address in each process */
#define KERNEL_DATA UINT64_C(0xffff888100000000)

enum {
    FIRST_PID = 1000,
    LINE = 64,
    STACK_BYTES = 1 << 20,
    STACK_LINES = 64,
    REGION_BYTES = 1 << 20, /* of the table, the shared memory and the kernel's data */
    KERNEL_CODE = 512,
};

struct origin workload_thread(const struct workload *workload, uint32_t cpu, uint32_t slot)
{
    return (struct origin){.pid = workload->first_pid + (cpu + slot) % workload->processes,
                           .tid = workload->first_pid + workload->processes +
                                  cpu * THREADS_PER_CPU + slot,
                           .cpu = cpu};
}

static uint64_t stack_of(uint32_t tid)
{
    return STACKS + (uint64_t)tid * 2 * STACK_BYTES;
}

static uint64_t shared_of(uint32_t pid)
{
    return SHARED + (uint64_t)pid * REGION_BYTES;
}

static void start_process(struct encoder *encoder, struct line *line,
                          const struct workload *workload, uint32_t pid)
{
    static const char *const names[] = {"database", "cache", "proxy", "indexer", "queue", "api"};
    run(encoder, line, "exec pid=%u name=%s", pid, names[(pid - FIRST_PID) % LS_COUNT(names)]);
    encoder->symbols.count = 0;
    run(encoder, line, "binary pid=%u file=\"%s\" no_build_id=%d", pid,
        line_text(line, "binary", "/proc/self/exe"), pid != FIRST_PID);
    run(encoder, line, "mmap2 pid=%u file=[heap] start=%" PRIu64 " size=%" PRIu64, pid, HEAP,
        round_up((workload->contended_lines + workload->heap_lines) * LINE, PAGE_BYTES));
    run(encoder, line, "mmap2 pid=%u file=/srv/table.db prot=r start=%" PRIu64 " size=%d", pid,
        TABLE + (uint64_t)pid * REGION_BYTES, REGION_BYTES);
    run(encoder, line, "mmap2 pid=%u file=/dev/shm/ring prot=rw shared start=%" PRIu64 " size=%d",
        pid, shared_of(pid), REGION_BYTES);
}

static void start_processes(struct encoder *encoder, struct line *line,
                            const struct workload *workload)
{
    for (uint32_t i = 0; i < workload->processes; i++)
        start_process(encoder, line, workload, workload->first_pid + i);
    for (uint32_t i = 0; i < workload->cpus * THREADS_PER_CPU; i++) {
        struct origin thread = workload_thread(workload, i / THREADS_PER_CPU, i % THREADS_PER_CPU);
        run(encoder, line, "fork pid=%u tid=%u", thread.pid, thread.tid);
        run(encoder, line, "mmap2 pid=%u tid=%u start=%" PRIu64 " size=%d", thread.pid, thread.tid,
            stack_of(thread.tid), STACK_BYTES);
    }
}

static void choose_code(struct encoder *encoder, struct line *line, struct workload *workload)
{
    LS_AUTO(ls_vector_free) LS_VECTOR(struct symbol) functions = {};
    LS_FOR_EACH(symbol, &encoder->symbols)
        if (symbol->function && symbol->size >= 4)
            NEED(LS_PUSH(&functions, *symbol));
    if (!functions.count)
        fail(line, "the binary has no function symbols");
    workload->code = ls_arena_array(&encoder->arena, workload->code_count, sizeof(uint64_t));
    NEED(workload->code);
    for (uint64_t i = 0; i < workload->code_count; i++) {
        struct symbol function = functions.items[random_below(&workload->random, functions.count)];
        workload->code[i] =
            function.address + 4 * random_below(&workload->random, function.size / 4);
    }
}

struct workload workload_start(struct encoder *encoder, struct line *line, uint64_t kernel_text)
{
    struct workload workload = {
        .random = line_number(line, "seed", 1),
        .cpus = encoder->machine.cpu_count,
        .processes = (uint32_t)line_within(line, "processes", 6, 1, 100000),
        .first_pid = FIRST_PID,
        .sweeping = line_within(line, "sweeping", 0, 0, 100),
        .fighting = line_within(line, "fighting", 0, 0, 100),
        .contended_lines = line_within(line, "contended", 256, 1, REGION_BYTES / LINE),
        .code_count = line_within(line, "code", 4096, 1, 1 << 24),
        .kernel_text = kernel_text,
    };
    uint64_t lines = line_within(line, "lines", 1000000, 1, UINT32_MAX);
    workload.heap_lines = round_up(lines, workload.processes) / workload.processes;
    workload.sweeps = ls_arena_array(&encoder->arena, workload.processes, sizeof(uint64_t));
    NEED(workload.sweeps);

    run(encoder, line, "kernel start=%" PRIu64, kernel_text);
    start_processes(encoder, line, &workload);
    choose_code(encoder, line, &workload);
    return workload;
}

void workload_respawn(struct encoder *encoder, struct line *line, struct workload *workload)
{
    for (uint32_t i = 0; i < workload->cpus * THREADS_PER_CPU; i++) {
        struct origin thread = workload_thread(workload, i / THREADS_PER_CPU, i % THREADS_PER_CPU);
        run(encoder, line, "exit pid=%u tid=%u", thread.pid, thread.tid);
    }
    for (uint32_t i = 0; i < workload->processes; i++)
        run(encoder, line, "exit pid=%u", workload->first_pid + i);
    workload->first_pid += workload->processes + workload->cpus * THREADS_PER_CPU;
    start_processes(encoder, line, workload);
}

/* Each page has a fixed frame. `owner` is 0 for memory that all processes share. */
static uint64_t physical_address(uint32_t owner, uint64_t address)
{
    uint64_t frame = scramble(address / PAGE_BYTES ^ (uint64_t)owner << 44);
    return frame % (2 * NODE_MEMORY / PAGE_BYTES) * PAGE_BYTES + address % PAGE_BYTES;
}

static void place(struct access *access, uint32_t owner, uint64_t address)
{
    access->address = address;
    access->physical = physical_address(owner, address);
}

static void place_shared(struct access *access, uint32_t pid, uint64_t region, uint64_t offset)
{
    place(access, 0, region + offset);
    access->address += (uint64_t)pid * REGION_BYTES;
}

static void place_in_kernel(const struct workload *workload, struct access *access, uint64_t offset)
{
    place(access, 0, KERNEL_DATA + offset);
    access->ip = workload->kernel_text + scramble(access->ip) % KERNEL_CODE * 1028;
}

/* Threads hit their own word of the line, from a few places in the code. */
static void contend(struct workload *workload, struct origin thread, struct access *access)
{
    uint64_t *random = &workload->random;
    uint64_t line = random_skewed(random, workload->contended_lines);
    uint64_t offset = line * LINE + scramble(thread.tid) % 8 * 8;
    access->ip =
        workload->code[scramble(line * 4 + random_below(random, 4)) % workload->code_count];
    access->locked = line % 3 == 0;
    if (random_percent(random, 60))
        access->level = random_percent(random, 70) ? LEVEL_PEER : LEVEL_REMOTE_PEER;
    if (line % 8 == 3)
        place_in_kernel(workload, access, offset);
    else if (line % 4 == 1)
        place_shared(access, thread.pid, SHARED, offset);
    else
        place(access, thread.pid, HEAP + offset);
}

/* A sweep reaches every line and misses the caches; the other accesses favour a few lines. */
static void use_heap(struct workload *workload, struct origin thread, bool sweep,
                     struct access *access)
{
    const uint64_t prime = 2654435761;
    uint64_t *random = &workload->random;
    uint64_t rank = sweep ? workload->sweeps[thread.pid - workload->first_pid]++
                          : random_skewed(random, workload->heap_lines);
    uint64_t line = workload->contended_lines + rank * prime % workload->heap_lines;
    place(access, thread.pid, HEAP + line * LINE + random_below(random, 8) * 8);
    if (sweep)
        access->level = LEVEL_L3 + (enum level)random_below(random, 3);
    if (random_below(random, 500) == 0)
        access->level = LEVEL_PEER;
    access->tlb_miss = sweep && random_percent(random, 20);
}

struct access workload_access(struct workload *workload, struct origin thread)
{
    static const uint64_t latencies[LEVELS] = {4, 12, 40, 180, 300, 90, 260};
    uint64_t *random = &workload->random;
    struct access access = {
        .ip = workload->code[random_skewed(random, workload->code_count)],
        .store = random_percent(random, 30),
        .level = random_percent(random, 80) ? LEVEL_L1 : LEVEL_L2,
    };
    uint64_t offset = random_skewed(random, REGION_BYTES / 8) * 8;
    uint64_t percentile = random_below(random, 100);
    if (workload->sweeping && random_percent(random, workload->sweeping))
        percentile = 0;
    if (workload->fighting && random_percent(random, workload->fighting))
        percentile = 99;
    if (percentile < 72) {
        use_heap(workload, thread, percentile < 30, &access);
    } else if (percentile < 82) {
        place(&access, thread.pid, stack_of(thread.tid) + offset % ((uint64_t)STACK_LINES * LINE));
    } else if (percentile < 87) {
        place_shared(&access, thread.pid, TABLE, offset);
        access.store = false;
    } else if (percentile < 92) {
        place_shared(&access, thread.pid, SHARED, REGION_BYTES - 8 - offset);
    } else if (percentile < 96) {
        place_in_kernel(workload, &access, REGION_BYTES + offset);
    } else {
        contend(workload, thread, &access);
    }
    access.latency = latencies[access.level] + random_below(random, latencies[access.level]);
    return access;
}
