/* The pass behind stacks.h: accesses counted by instruction, call chain and labels. */
#pragma once

#include "analysis/call_chains.h"
#include "analysis/stacks/stacks.h"
#include "base/align.h"

struct ls_stack_tally {
    struct ls_stack_key {
        struct ls_frame access;
        uint32_t chain;                   /* 0 for none, else its id plus 1 */
        uint32_t labels[LS_STACK_LABELS]; /* the same, for their texts */
    } key;
    uint64_t values[LS_STACK_MEASURES];
};

struct ls_stack_tallies {
    struct ls_hash table;
    unsigned label_count; /* the labels from this one on are 0 in every key */
};

struct ls_stack_worker {
    struct ls_stack_tallies tallies;
    struct ls_interner texts;
    struct ls_hash known[LS_STACK_LABELS]; /* from what decides a label to its text */
    struct ls_text scratch;
    char gap[LS_APART]; /* keeps workers off each other's cache lines */
};

struct ls_stack_pass {
    struct ls_session *session;
    struct ls_call_chains *chains; /* nullptr when the capture has none */
    struct ls_stack_worker *workers;
};

/* `pass` starts with only its session, and is freed also after a failure. */
[[nodiscard]] struct ls_error *ls_stack_pass_run(struct ls_stack_pass *pass, unsigned label_count);
void ls_stack_pass_free(struct ls_stack_pass *pass);

struct ls_stack_tallies ls_stack_tallies_of(unsigned label_count);
/* Gives up all labels but the first `label_count`. False when memory runs out. */
[[nodiscard]] bool ls_stack_tallies_keep(struct ls_stack_tallies *tallies, unsigned label_count);
/* Gives up labels as LS_MOST_LABELLED_STACKS demands. False when memory runs out. */
[[nodiscard]] bool ls_stack_tallies_add(struct ls_stack_tallies *tallies,
                                        struct ls_stack_tally more);
