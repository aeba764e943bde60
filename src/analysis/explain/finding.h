/* One thing that slows the program: which data, who touches it, what it costs, and what to change.
 */
#pragma once

#include "analysis/data/data_names.h"
#include "base/arena.h"
#include "base/vector.h"

enum ls_finding_kind {
    LS_FALSE_SHARING,
    LS_TRUE_SHARING,
    LS_MIXED_SHARING,
    LS_ADJACENT_LINE_SHARING,
    LS_DRAM_STALLS,
    LS_NUMA_STALLS,
    LS_TLB_STALLS,
    LS_SPLIT_ACCESSES,
    LS_TSX_ABORTS,
};

enum ls_cost_unit {
    LS_COST_CYCLES,
    LS_COST_NANOSECONDS,
    LS_COST_ABORT_CYCLES,
    LS_COST_SAMPLES, /* the capture has no weights */
};

/* Sampled accesses, and the sum of their weights. */
struct ls_cost {
    uint64_t samples;
    uint64_t weight;
};

static inline void ls_cost_add(struct ls_cost *sum, struct ls_cost cost)
{
    sum->samples += cost.samples;
    sum->weight += cost.weight;
}

struct ls_code_site {
    uint64_t ip;
    uint64_t offset;      /* in the file */
    uint64_t in_file;     /* see ls_address_in_file; 0 for the kernel and for code with no file */
    const char *file;     /* the binary's short name */
    const char *function; /* nullptr when unknown */
    struct ls_source_line line;
};

/* What one of an accessor's threads did. */
struct ls_thread_share {
    int32_t pid;
    int32_t tid;
    const char *name; /* or nullptr */
    uint64_t writes;
    struct ls_cost suffered; /* as a victim */
};

/* One thread's accesses to one part from one place in the code. */
struct ls_accessor {
    int32_t pid;
    int32_t tid;
    const char *thread;    /* its name, or nullptr */
    uint32_t thread_count; /* above 1 when like threads are summed; the ids are then the first's */
    const struct ls_thread_share *shares; /* one for each thread */
    struct ls_code_site site;
    const struct ls_code_site *callers; /* the commonest recorded chain, innermost first */
    size_t caller_count;
    uint64_t reads; /* samples; a read-modify-write counts in both */
    uint64_t writes;
    bool atomic;
    bool is_victim; /* it stalls on a line that another thread writes */
    struct ls_cost cost;
};

/* A member, an element, a whole global, or else a run of bytes that has no name. */
struct ls_part {
    const char
        *name; /* within its object, as "stats.hits" or "[].hits"; nullptr when it has none */
    const char *full_name; /* as "shards[].stats.hits" or "struct queue.head"; or nullptr */
    const struct ls_type *type;
    size_t object;   /* an index into the finding's objects */
    uint64_t offset; /* in its object, or in its line if the object has no name */
    uint64_t size;
    int64_t line_offset; /* from the start of the finding's example line */
    bool truly_shared;   /* one thread writes these very bytes while another uses them */
    bool is_slot; /* one of several that the same code writes, each for one thread, beside a lock */
    struct ls_cost cost;
    LS_VECTOR(struct ls_accessor) accessors; /* costliest first */
};

/* A global, or all instances of a type, or else a mapping. */
struct ls_object {
    const char *name; /* "shards", "struct queue" or "[heap]" */
    bool is_named;    /* false for a mapping */
    enum ls_storage storage;
    const char *file; /* a global's binary */
    const char *reached_by;
    const struct ls_type *type;
    struct ls_source_line declared;
    uint64_t size;
    uint64_t instances;
};

/* How the parts of a sharing finding come to lie together. It decides the fix. */
enum ls_neighbours {
    LS_NEIGHBOURS_UNKNOWN,
    LS_NEIGHBOURS_MEMBERS,  /* of one struct */
    LS_NEIGHBOURS_ELEMENTS, /* of one array */
    LS_NEIGHBOURS_GLOBALS,
    LS_NEIGHBOURS_OBJECTS, /* separate objects that are no globals, such as two allocations */
};

/* A member of a suggested layout. */
struct ls_placement {
    const char *name;
    uint64_t offset;
    uint64_t size;
    bool starts_line; /* it is to be aligned */
};

enum ls_remedy {
    LS_REMEDY_NONE, /* the text alone says what to do */
    LS_REMEDY_ALIGN_MEMBERS,
    LS_REMEDY_REORDER_MEMBERS,
    LS_REMEDY_PAD_ELEMENTS,
    LS_REMEDY_ALIGN_GLOBALS,
    LS_REMEDY_ALIGN_OBJECTS,
};

struct ls_advice {
    const char *text; /* whole sentences */
    enum ls_remedy remedy;
    const char *subject; /* the type or the variable to change, or nullptr */
    unsigned alignment;
    uint64_t old_size;
    uint64_t new_size;
    LS_VECTOR(struct ls_placement) layout;
    /* A further change that the text asks for, or nullptr. It has no text, and is all in the arena.
     */
    const struct ls_advice *also;
};

enum ls_abort_cause {
    LS_ABORT_CONFLICT,
    LS_ABORT_CAPACITY,
    LS_ABORT_EXPLICIT,
    LS_ABORT_INSTRUCTION,
    LS_ABORT_OTHER,
    LS_ABORT_CAUSES,
};

/* Its texts are raw, and last as long as the explanation that holds it. */
struct ls_finding {
    enum ls_finding_kind kind;
    enum ls_cost_unit unit;
    struct ls_cost cost;
    struct ls_cost total; /* of the capture, in the same unit */
    /*
     * The samples in which the hardware itself reported the trouble, as a HITM or a peer snoop does
     * for sharing. With none, the finding is inferred.
     */
    struct ls_cost measured;
    const char *name; /* of the data: the same in another run or build wherever it can be */
    LS_VECTOR(struct ls_object) objects;
    LS_VECTOR(struct ls_part) parts; /* by object, then offset */

    /* For sharing. The example is the costliest of the lines. */
    enum ls_neighbours neighbours;
    uint64_t lines;
    uint64_t example_line;
    unsigned line_size;

    struct ls_cost aborts[LS_ABORT_CAUSES]; /* for aborted transactions */

    struct ls_advice advice;
};

struct ls_findings {
    LS_VECTOR(struct ls_finding) list;
    struct ls_arena arena; /* for their texts and callers */
};

/* Frees a finding's vectors. Fits LS_AUTO, for one that is not yet in a list. */
void ls_finding_free(struct ls_finding *finding);
void ls_findings_free(struct ls_findings *findings);

/* As in JSON: "false-sharing". */
const char *ls_finding_kind_name(enum ls_finding_kind kind);
/* To start a sentence: "False sharing". */
const char *ls_finding_kind_title(enum ls_finding_kind kind);

static inline bool ls_is_sharing(enum ls_finding_kind kind)
{
    return kind <= LS_ADJACENT_LINE_SHARING;
}

/* A cost in `unit`: its weight, or its samples where the capture has no weights. */
static inline uint64_t ls_cost_amount(struct ls_cost cost, enum ls_cost_unit unit)
{
    return unit == LS_COST_SAMPLES ? cost.samples : cost.weight;
}

/* Of the capture's total, from 0 to 1. */
double ls_finding_share(const struct ls_finding *finding);
