/*
 * The test encoder, which writes perf.data from a scenario (docs/testing.md). It shares no parsing
 * or tables with the decoder. This is its state, which the directives in scenario.c fill in.
 */
#pragma once

#include "base/build_id.h"
#include "bytes.h"
#include "capture/format.h"

#define NO_ID UINT32_MAX /* no CPU, process or thread */
#define KERNEL_TEXT UINT64_C(0xffffffff81000000)

enum {
    MAX_CPUS = 4096,
    MAX_NODES = 64,
    PAGE_BYTES = 4096,
    TICK = 1000, /* nanoseconds between records that give no time */
};

/* Who did something, where and when. */
struct origin {
    uint32_t pid, tid, cpu;
    uint64_t time;
};

struct cpu {
    uint64_t midr, event_filter; /* 0 takes the `spe` directive's */
    uint32_t node, socket;
    uint32_t pid, tid; /* switched in last */
};

struct node {
    uint32_t id;
    uint64_t *blocks; /* a bit for each block of physical memory */
    uint64_t block_count;
};

struct machine {
    const char *arch, *cpuid, *hostname, *release;
    uint32_t cpu_count, line_size;
    bool long_is_32_bits;
    uint64_t block_size;
    uint64_t omitted; /* a bit per feature */
    struct cpu cpus[MAX_CPUS];
    LS_VECTOR(struct node) nodes;
};

struct event {
    const char *name, *pmu;
    const char *caps; /* of its PMU, as a list */
    uint32_t type, attr_size;
    uint32_t members; /* of the group that it leads, itself included; or 0 */
    uint64_t id, config, config1, period, flags;
    uint64_t sample_type, read_format, branch_type, regs_user, regs_intr;
    uint64_t count; /* the sum of its periods so far */
};

struct symbol {
    const char *name;
    uint64_t address, size;
    bool function;
};

/* The SPE bytes of one CPU or thread that wait for a buffer. */
struct stream {
    struct origin last;
    uint64_t offset;
    struct ls_text pending;
};

struct buffer_place {
    uint64_t offset, size;
};

struct spe {
    bool enabled, per_thread, timeless;
    uint64_t buffer_size;
    uint64_t time_shift, time_mult, time_zero;
    LS_VECTOR(struct stream) streams;
    LS_VECTOR(struct buffer_place) index; /* within `data` */
};

enum form {
    FORM_FILE,
    FORM_PIPE,
    FORM_ZSTD
};

struct encoder {
    enum form form;
    struct ls_arena arena;
    struct machine machine;
    LS_VECTOR(struct event) events;
    LS_VECTOR(struct symbol) symbols;
    struct spe spe;
    struct ls_text data;
    struct ls_text build_ids;
    uint64_t clock; /* the time of the last record */
};

typedef void directive_fn(struct encoder *encoder, struct line *line);

/* A copy that lasts as long as the encoder. */
static inline const char *keep(struct encoder *encoder, const char *text)
{
    const char *copy = ls_arena_string(&encoder->arena, text);
    NEED(copy);
    return copy;
}
