/*
 * Turns frames into the steps of a call graph: its labelled lines. A frame in inlined code is
 * several steps, and frames that the -g key does not tell apart are the same step. Not thread-safe.
 */
#pragma once

#include "analysis/activations.h"
#include "analysis/call_options.h"
#include "analysis/frames.h"
#include "analysis/session.h"
#include "base/intern.h"

typedef LS_VECTOR(uint32_t) ls_call_ids;

struct ls_call_step {
    struct ls_call_step_key {
        uint64_t address; /* these two are 0 for a step that is known by its label alone */
        uint32_t file;
        uint32_t label_id;
    } key;
    const char *label;
    const char *rank_text; /* the part of the label that breaks ties */
    bool ranks_by_text;
    uint32_t branch; /* the tree builder's scratch */
};

/* The ids of a frame's steps, in the graph's order: a part of `ids`. */
struct ls_call_run {
    uint32_t first;
    uint32_t end;
};

struct ls_call_steps {
    struct ls_session *session;
    const struct ls_call_options *options;
    unsigned worker;
    struct ls_hash steps;
    struct ls_call_run *runs; /* for each site; `first` is 0 until it is named */
    ls_call_ids ids;
    struct ls_interner labels;
    struct ls_activations activations;
    struct ls_text scratch;
};

/* The session and the options must outlast the result. */
struct ls_call_steps ls_call_steps_of(struct ls_session *session,
                                      const struct ls_call_options *options, unsigned worker);
void ls_call_steps_free(struct ls_call_steps *steps);

/* `sites` holds struct ls_frame, and must always be the same. False when memory runs out. */
[[nodiscard]] bool ls_call_steps_find(struct ls_call_steps *steps, const struct ls_hash *sites,
                                      uint32_t site, struct ls_call_run *run);

/* The result lasts until the next search. */
static inline struct ls_call_step *ls_call_step_at(const struct ls_call_steps *steps, uint32_t id)
{
    return ls_hash_at(&steps->steps, id);
}
