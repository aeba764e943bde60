/*
 * Turns tallies of accesses into a finding's objects, parts, accessors and name. A describer is
 * for one thread, but for ls_run_namers and ls_describe.
 */
#pragma once

#include "analysis/activations.h"
#include "analysis/explain/finding.h"
#include "analysis/frames.h"
#include "analysis/session.h"
#include "base/align.h"
#include "base/hash.h"
#include "base/pool.h"

#include <pthread.h>

enum {
    LS_MOST_NAMERS = 8, /* each reads DWARF for itself */
    LS_NAMER_STRIPE_BITS = 14,
};

/* What some bytes are called. The keys are made from names, so they are the same in every run. */
struct ls_label {
    struct ls_datum datum; /* says nothing of the access but its width, and that only if named */
    bool is_named;         /* it has a variable or a type */
    bool is_lock;
    const char *object_name;
    const char *name; /* these three are as in ls_part */
    const char *full_name;
    const struct ls_type *type;
    uint64_t offset; /* of the part in its object */
    uint64_t size;   /* of the part; 0 when it has no known bounds */
    uint64_t object_key;
    uint64_t part_key; /* one for all the elements of an array */
};

/* A recorded call chain, without the access's own frame. */
struct ls_callers {
    uint64_t digest;
    size_t count;
    struct ls_frame frames[];
};

/* An instruction's names. The keys are the same in every run. */
struct ls_known_site {
    struct ls_code_site site; /* with no ip, which differs between processes */
    uint64_t key;             /* one for each line of a function, else for each instruction */
    uint64_t function_key;    /* one for each function, else for each instruction */
    bool is_common;           /* it serves unrelated data, as a library or a lock does */
};

/* Accesses by one thread, from one instruction, to one address or to like ones. */
struct ls_tally {
    struct ls_touch touch;
    const struct ls_label *label;     /* see ls_label_tally */
    const struct ls_known_site *code; /* likewise */
    const struct ls_callers *callers; /* or nullptr */
    int32_t pid;
    int32_t tid;
    uint32_t comm;
    bool atomic;
    bool is_victim;
    bool truly_shared;
    bool is_slot;
    uint64_t reads;
    uint64_t writes;
    struct ls_cost cost;
};

typedef LS_VECTOR(const struct ls_tally *) ls_tally_list;

/* The caches of one worker number, which names some stripes of the code and what they touch. */
struct ls_namer {
    alignas(LS_APART) struct ls_session *session;
    unsigned worker;
    struct ls_hash labels;
    struct ls_hash sites;
    struct ls_activations activations;
    struct ls_text text;
    struct ls_arena arena;
};

struct ls_describer {
    struct ls_namer namers[LS_MOST_NAMERS];
    unsigned namer_count;
    struct ls_session *session;
    struct ls_findings *findings;
    struct ls_text text;
    pthread_mutex_t lock; /* ls_describe holds it to use the namers, the text or the arena */
};

struct ls_describer ls_describer_of(struct ls_session *session, struct ls_findings *findings);
/* Labels and texts pass to the findings' arena. */
void ls_describer_free(struct ls_describer *describer);
/* Moves the describer's text to the arena. nullptr when memory runs out. */
const char *ls_describer_keep_text(struct ls_describer *describer);

static inline unsigned ls_namer_of(const struct ls_describer *describer, uint32_t mapping,
                                   uint64_t ip)
{
    struct ls_name_key code = ls_name_key_of(describer->session->timeline, mapping, ip);
    uint64_t hash = ls_hash_mix(code.owner, code.offset >> LS_NAMER_STRIPE_BITS);
    return (unsigned)((hash >> 32) * describer->namer_count >> 32);
}

/*
 * Runs one task for each namer, in parallel. A task may call ls_label_tally for the
 * instructions whose namer has the task's number.
 */
[[nodiscard]] static inline struct ls_error *ls_run_namers(const struct ls_describer *describer,
                                                           ls_task_fn *task, void *context)
{
    return ls_parallel_for(describer->namer_count, describer->namer_count, task, context);
}

/* Whether an access tells the type and the start of an object that is no global. */
static inline bool ls_gives_instance(const struct ls_datum *datum)
{
    return datum->type && !datum->variable && !datum->index_unknown;
}

/* Folds a string, which may be nullptr, into a hash. */
uint64_t ls_mix_string(uint64_t hash, const char *string);
/* Whether the name of a member, a type or a function, which may be nullptr, suggests a lock. */
bool ls_speaks_of_lock(const char *name);

/* By a binary's short name. */
bool ls_is_c_library(const char *file);
/* An address as addr2line takes it if the file is at hand, else its offset in the file. */
uint64_t ls_address_in_file(const struct ls_describer *describer, uint32_t mapping,
                            uint64_t address);

/* Cached. nullptr when memory runs out. */
const struct ls_label *ls_label_of(struct ls_namer *namer, const struct ls_datum *datum);
/* Names data and code, and adds what the instruction tells of width, direction and atomicity. */
[[nodiscard]] struct ls_error *ls_label_tally(struct ls_describer *describer,
                                              struct ls_tally *tally);

/* Cached. nullptr when memory runs out. */
const struct ls_known_site *ls_site_of(struct ls_describer *describer, uint32_t mapping,
                                       uint64_t ip);

/*
 * Fills in the objects, parts and name of a finding from labelled tallies, which must be in the
 * same order on any thread count. A part takes its offsets from its first tally, so those of the
 * example line go first. With a `line_size`, bytes with no name are parts by their offset in the
 * line. With none, they are one part. Several threads may each describe a finding at once.
 */
[[nodiscard]] struct ls_error *ls_describe(struct ls_describer *describer,
                                           const ls_tally_list *tallies,
                                           struct ls_finding *finding);
/* The last step of that: a name from what leads among the objects, the parts or else the code. */
[[nodiscard]] struct ls_error *ls_name_finding(struct ls_describer *describer,
                                               struct ls_finding *finding);
