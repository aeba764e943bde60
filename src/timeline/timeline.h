/*
 * Which thread ran on a CPU, what it was called, and what its addresses were mapped to, at any
 * moment of a capture. Built once from the side-band records and never changed, so any thread may
 * ask about any moment in any order. Moments are `when` values: see ls_capture.timed.
 */
#pragma once

#include "base/build_id.h"
#include "capture/capture.h"

enum ls_file_kind {
    LS_FILE_NONE,      /* file 0, which stands for "no mapping" */
    LS_FILE_REGULAR,   /* may be ELF */
    LS_FILE_ANONYMOUS, /* //anon, [heap], [stack], /dev/zero, System V memory, huge pages */
    LS_FILE_JIT,       /* executable anonymous memory; the path is /tmp/perf-PID.map */
    LS_FILE_VDSO,
    LS_FILE_KERNEL,
    LS_FILE_MODULE,
    LS_FILE_KERNEL_SYMBOL, /* a BPF program or a trampoline; the path is its one symbol's name */
};

/* What perf calls a DSO. Two have the same path if their inodes or build-ids differ. */
struct ls_file {
    enum ls_file_kind kind;
    const char *path;       /* perf's long name */
    const char *short_name; /* "libc.so.6", "[kernel.kallsyms]", "[ext4]", "[JIT] tid 7" */
    struct ls_build_id build_id;
    bool is_stack;    /* "[stack]", which is the first thread's alone */
    bool is_listed;   /* in the capture's table of build-ids */
    bool is_executed; /* some mapping of it may be */
    /* For the kernel: a symbol, and its address during the recording (0 if that was hidden). */
    const char *reference_symbol;
    uint64_t reference_address;
};

struct ls_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset; /* of `start` */
    uint64_t place_shift; /* from an address to its place's offset; 0 unless it is shared */
    uint32_t file;
    /* For anonymous memory that may be a .bss: the file's mapping just below it. Otherwise 0. */
    uint32_t image;
    /* Tells this memory from other memory at the same place; see ls_place_of. */
    uint32_t memory;
    /* For a file's code: the first mapping, in any process, of just the same bytes. Else itself. */
    uint32_t first_alike;
    uint32_t protection; /* PROT_* */
    bool shared;
    bool kernel;
    bool huge_pages;
};

/* A thread during a stretch of time in which nothing below changed. */
struct ls_task {
    uint64_t from; /* the stretch includes both ends */
    uint64_t until;
    int32_t tid;
    int32_t pid;     /* -1 when unknown */
    uint32_t comm;   /* 0 while it has no name: perf then prints ":TID" */
    uint32_t thread; /* tells apart threads that reused a tid; 0 when the capture never names it */
    uint32_t space;  /* its address space: a new one after fork and after exec */
    uint32_t maps;   /* the state of that space, for ls_timeline_find */
    uint32_t kernel_maps;
};

struct ls_thread {
    uint32_t first_comm;
    uint32_t last_comm;
};

/* A stretch of time, both ends included, in which one thread ran on a CPU. */
struct ls_run {
    uint64_t from;
    uint64_t until;
    int32_t pid; /* both are -1 when no switch record tells */
    int32_t tid;
};

/* Addresses from `start` up to `last`, both included, that have one mapping, or none (0). */
struct ls_span {
    uint64_t start;
    uint64_t last;
    uint32_t mapping;
};

/* Ids index these arrays. Item 0 of each stands for "none", and is safe to read. */
struct ls_timeline {
    LS_VECTOR(struct ls_file) files;
    LS_VECTOR(struct ls_mapping) mappings;
    LS_VECTOR(const char *) comms; /* each name once */
    LS_VECTOR(struct ls_thread) threads;
    uint64_t kernel_start; /* addresses from here up are the kernel's, mapped or not */
    struct ls_history *history;
};

/* With `forget_exited`, a thread loses its name when it exits, as in perf script and perf c2c. */
[[nodiscard]] struct ls_error *ls_timeline_build(const struct ls_capture *capture,
                                                 bool forget_exited, struct ls_timeline **timeline);
void ls_timeline_destroy(struct ls_timeline *timeline);
LS_DEFINE_CLEANUP(ls_timeline)

/* `pid` may be -1. For a thread that no record names, it selects the address space. */
struct ls_task ls_timeline_task(const struct ls_timeline *timeline, int32_t pid, int32_t tid,
                                uint64_t when);
struct ls_run ls_timeline_run(const struct ls_timeline *timeline, int32_t cpu, uint64_t when);
/* `maps` is a task's `maps` or `kernel_maps`. */
struct ls_span ls_timeline_find(const struct ls_timeline *timeline, uint32_t maps,
                                uint64_t address);

/* A byte of memory, whoever touches it and through whatever address. */
struct ls_place {
    uint64_t memory;
    uint64_t offset; /* equal to the address within a page */
};

/*
 * Kernel addresses are global. Shared mappings go by file and offset. All else, mapped or not,
 * belongs to one address space, and is other memory once it is given another file or offset.
 */
static inline struct ls_place ls_place_of(const struct ls_timeline *timeline, uint32_t space,
                                          uint32_t mapping_id, uint64_t address)
{
    const struct ls_mapping *mapping = &timeline->mappings.items[mapping_id];
    bool global = mapping->kernel | (address >= timeline->kernel_start);
    uint64_t owned = ls_select(global, 0, (uint64_t)space << 32 | mapping->memory);
    return (struct ls_place){
        ls_select(mapping->shared, mapping->memory, owned),
        address + mapping->place_shift,
    };
}

static inline int ls_compare_places(struct ls_place a, struct ls_place b)
{
    return a.memory != b.memory ? LS_COMPARE(a.memory, b.memory) : LS_COMPARE(a.offset, b.offset);
}

static inline uint64_t ls_hash_place(struct ls_place place)
{
    return ls_hash_mix(ls_hash_mix(place.memory, 0), place.offset);
}
