/* A model of a busy server: its processes, and the accesses that they make, for any vendor. */
#pragma once

#include "encoder.h"

enum {
    THREADS_PER_CPU = 4,
};

/* What served an access. */
enum level {
    LEVEL_L1,
    LEVEL_L2,
    LEVEL_L3,
    LEVEL_RAM,
    LEVEL_REMOTE_RAM,
    LEVEL_PEER,
    LEVEL_REMOTE_PEER,
    LEVELS,
};

struct access {
    uint64_t ip, address, physical, latency;
    enum level level;
    bool store, tlb_miss, locked;
};

struct workload {
    uint64_t random;
    uint32_t cpus, processes, first_pid;
    uint64_t sweeping, fighting; /* percentages of accesses, ahead of the usual mix */
    uint64_t heap_lines;         /* of each process */
    uint64_t contended_lines;
    uint64_t *sweeps; /* for each process, the next line of its pass over the heap */
    uint64_t *code;   /* instruction addresses */
    uint64_t code_count;
    uint64_t kernel_text;
};

/* Reads the line's parameters, and writes the records that start the processes. */
struct workload workload_start(struct encoder *encoder, struct line *line, uint64_t kernel_text);
/* Ends every process, and starts as many new ones. */
void workload_respawn(struct encoder *encoder, struct line *line, struct workload *workload);
/* Each CPU has its own THREADS_PER_CPU threads, from several processes. */
struct origin workload_thread(const struct workload *workload, uint32_t cpu, uint32_t slot);
struct access workload_access(struct workload *workload, struct origin thread);
