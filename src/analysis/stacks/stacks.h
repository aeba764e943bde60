/*
 * Every distinct call stack of a capture, with what its accesses cost: the matter of a pprof
 * profile and of a flame graph. They are the same on any number of threads.
 */
#pragma once

#include "analysis/activations.h"
#include "analysis/session.h"
#include "base/align.h"

enum {
    /* Labels are given up, from the last, while they make more stacks than this. */
    LS_MOST_LABELLED_STACKS = 250000,
};

enum ls_stack_label {
    LS_STACK_DATA,
    LS_STACK_LEVEL,
    LS_STACK_THREAD,
    LS_STACK_LABELS,
};

enum ls_stack_measure {
    LS_STACK_SAMPLES,
    LS_STACK_TIME,    /* nanoseconds, of timer samples */
    LS_STACK_LATENCY, /* cycles; never an abort cost */
    LS_STACK_MEASURES,
};

/* An instruction: the access itself, or a byte of a call that led to it. */
struct ls_stack_site {
    uint64_t address;
    uint32_t mapping;
    uint32_t activation_count;               /* at least 1 */
    const struct ls_activation *activations; /* from the outermost function to the innermost */
};

struct ls_stack {
    const uint32_t *sites;               /* innermost first */
    size_t depth;                        /* at least 1 */
    const char *labels[LS_STACK_LABELS]; /* raw text, or nullptr */
    uint64_t values[LS_STACK_MEASURES];
};

/* Zero it at first. It must not outlast the session. */
struct ls_stacks {
    const struct ls_timeline *timeline;
    LS_VECTOR(struct ls_stack) stacks;
    LS_VECTOR(struct ls_stack_site) sites; /* by mapping, then address */
    bool measured[LS_STACK_MEASURES];
    enum ls_stack_measure weight; /* the last that was measured */
    /* These own what the above point to. */
    struct ls_arena paths;
    struct ls_interner texts;
    struct ls_stack_namer {
        struct ls_activations finder;
        struct ls_arena arena;
        char gap[LS_APART]; /* keeps workers off each other's cache lines */
    } *namers;
    unsigned namer_count;
};

/*
 * Without `detailed`, there are no labels, the innermost activations have no source line, and the
 * stacks stand in no fixed order.
 */
[[nodiscard]] struct ls_error *ls_stacks_gather(struct ls_session *session, bool detailed,
                                                struct ls_stacks *stacks);
void ls_stacks_free(struct ls_stacks *stacks);

/* "data", "level" or "thread". */
const char *ls_stack_label_name(enum ls_stack_label label);
