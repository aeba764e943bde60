/* The machine that made a capture, from its feature sections. What is unknown is "" or 0. */
#pragma once

#include "base/build_id.h"
#include "base/vector.h"

enum {
    LS_MAX_CPUS = 16384,
    LS_MAX_NODES = 1024,
    LS_MAX_PMUS = 16384,
    LS_MAX_MEMORY_RANGES = 1 << 20,
};

struct ls_strings {
    const char **items;
    size_t count;
};

struct ls_cpu {
    int32_t node;   /* an index into the machine's nodes; 0 when unknown */
    int32_t socket; /* -1 when unknown, as are the core and the die */
    int32_t core;
    int32_t die;
};

struct ls_node {
    uint32_t id;
    uint32_t cpu_count;
    uint64_t total_kb;
    uint64_t free_kb;
    const char *cpu_list; /* nullptr for the one node that is assumed when the capture lists none */
};

struct ls_cache {
    uint32_t level;
    uint32_t line_size;
    const char *type;
    const char *size;
    const char *cpu_list;
};

/* Physical memory of one node. */
struct ls_memory_range {
    uint64_t start;
    uint64_t end;
    uint32_t node_id;
};

struct ls_pmu {
    uint32_t type;
    const char *name;
};

struct ls_recorded_build_id {
    const char *path;
    struct ls_build_id id;
    uint8_t mode; /* enum ls_cpu_mode */
};

struct ls_machine {
    const char *hostname;
    const char *os_release;
    const char *perf_version;
    const char *arch;
    const char *cpu_description;
    const char *cpuid;
    uint32_t line_size;          /* from CLN_SIZE or CACHE, else 64 (POWER: 128); a power of two */
    uint32_t recorded_line_size; /* CLN_SIZE, whatever it says */
    uint32_t online_cpus;
    uint64_t memory_block_size;
    /* The CPU list of each socket, die and core. */
    struct ls_strings sockets;
    struct ls_strings dies;
    struct ls_strings cores;

    LS_VECTOR(struct ls_cpu) cpus;   /* by CPU number; samples may name CPUs past the end */
    LS_VECTOR(struct ls_node) nodes; /* at least one */
    LS_VECTOR(struct ls_memory_range) memory; /* by address */
    LS_VECTOR(uint32_t) memory_nodes;         /* their ids, even of those with no memory */
    LS_VECTOR(struct ls_cache) caches;        /* by level */
    LS_VECTOR(struct ls_pmu) pmus;
    LS_VECTOR(struct ls_recorded_build_id) build_ids;
};

/* 0 when the capture lists none. */
static inline size_t ls_machine_recorded_nodes(const struct ls_machine *machine)
{
    return machine->nodes.items[0].cpu_list ? machine->nodes.count : 0;
}

/* The id of the node that holds a physical address, or -1. */
int ls_machine_node_of(const struct ls_machine *machine, uint64_t phys_addr);
/* The name of the PMU with this attribute type, or "". */
const char *ls_machine_pmu_name(const struct ls_machine *machine, uint32_t type);
