/*
 * The feature sections that only describe a recording. No analysis needs them, so they are read on
 * request and not when the capture is opened.
 */
#pragma once

#include "capture/capture.h"

#include <time.h>

enum {
    LS_BPF_TAG_SIZE = 8,
};

struct ls_pmu_capabilities {
    const char *pmu;
    struct ls_strings pairs; /* a name, then its value */
};

struct ls_scheduler_domain {
    uint32_t cpu;
    uint32_t place; /* among its CPU's `count` domains */
    uint32_t count;
    uint32_t id;
    const char *name; /* nullptr before version 17 */
    const char *cpu_mask;
    const char *cpu_list;
};

struct ls_bpf_function {
    uint32_t program;
    uint32_t place; /* among its program's `count` functions */
    uint32_t count;
    uint32_t size;
    uint64_t address;
    const uint8_t *tag;
    const char *name; /* nullptr when it has none */
};

/* A program's type information, of which only the names are kept. */
struct ls_btf {
    uint32_t id;
    struct ls_cursor strings;
    size_t first_type; /* in the description's `btf_names` */
    size_t type_count;
};

struct ls_description {
    /* A bit for each feature that is there and, if it is one of those below, is whole. */
    uint64_t sound;
    time_t modified;
    uint64_t total_memory_kb;
    struct ls_strings command;
    uint64_t first_sample_time;
    uint64_t last_sample_time;
    uint64_t clock_resolution;
    uint32_t clock;
    uint64_t reference_wall_time; /* these two are one moment, in nanoseconds */
    uint64_t reference_clock_time;
    uint64_t directory_version;
    uint32_t compression_type;
    uint32_t compression_level;
    uint32_t compression_ratio;
    uint32_t elf_machine;
    uint32_t elf_flags;
    struct ls_strings hybrid_cpus; /* a PMU, then its CPU list */
    struct ls_strings cpu_capabilities;
    LS_VECTOR(struct ls_pmu_capabilities) pmu_capabilities;
    uint32_t schedstat_version;
    uint32_t most_domains;
    LS_VECTOR(struct ls_scheduler_domain) domains;
    LS_VECTOR(struct ls_bpf_function) bpf_functions; /* by program */
    LS_VECTOR(struct ls_btf) btfs;                   /* by id */
    LS_VECTOR(uint32_t) btf_names;                   /* offsets into their strings */
    struct ls_arena arena;
};

/* Fills in a zeroed description, which must be freed even after a failure. */
[[nodiscard]] struct ls_error *ls_description_read(const struct ls_capture *capture,
                                                   struct ls_description *description);
void ls_description_free(struct ls_description *description);
