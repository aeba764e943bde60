/*
 * What a capture holds, and so which questions it can answer. It goes by the samples themselves:
 * an event may ask for a field that the hardware never fills.
 */
#pragma once

#include "analysis/c2c/traits.h"
#include "analysis/concurrency.h"
#include "analysis/session.h"
#include "symbols/finder.h"

enum ls_ability {
    LS_ABILITY_ADDRESSES,
    LS_ABILITY_LATENCY,
    LS_ABILITY_LEVELS,
    LS_ABILITY_CONTENTION,
    LS_ABILITY_NUMA,
    LS_ABILITY_TLB,
    LS_ABILITY_CALL_CHAINS,
    LS_ABILITY_ABORTS,
    LS_ABILITIES,
};

struct ls_support {
    uint64_t samples; /* those that carry what the analysis needs */
    uint64_t periods; /* their sum */
    const char *lack; /* why it is not possible, and what to record; nullptr when it is */
};

struct ls_event_counts {
    uint64_t samples;
    uint64_t traced; /* those of them that are records of a hardware trace */
    uint64_t lost;
    uint64_t filtered; /* dropped on purpose, by a BPF filter */
};

struct ls_record_count {
    const char *name; /* perf's, for their type */
    uint64_t count;
};

struct ls_sampled_binary {
    uint32_t file; /* in the timeline */
    uint64_t samples;
    enum ls_verdict verdict;
};

struct ls_survey {
    const struct ls_session *session;
    const char *source; /* what made the samples, in words */
    uint64_t record_total;
    LS_VECTOR(struct ls_record_count) records;   /* of each known type that occurs */
    struct ls_event_counts *events;              /* for each of the capture's */
    uint64_t traits[LS_TRAITS];                  /* the number of samples that have each */
    uint64_t timer_samples[LS_UNRESOLVED_COUNT]; /* by enum ls_unresolved */
    uint64_t first_time;                         /* both are 0 when no sample has a time */
    uint64_t last_time;
    /* Those with more than a few samples. Each is 0 when the samples do not say. */
    size_t busy_threads;
    size_t busy_cpus;
    struct ls_concurrency concurrency;
    struct ls_losses losses;
    struct ls_support supports[LS_ABILITIES];
    LS_VECTOR(struct ls_sampled_binary) binaries; /* those with the most samples first */
    struct ls_survey_tally *tallies;              /* for each worker, until it is finished */
};

/* Fills in a zeroed survey, which must be freed even after a failure. It opens no binary. */
[[nodiscard]] struct ls_error *ls_survey_take(struct ls_session *session, struct ls_survey *survey);
/*
 * The same in two steps, for a survey that rides on another pass: it gives a pass whose visitor
 * must get every batch, of auxiliary events too, and changes none. Such a survey lists no binaries.
 */
[[nodiscard]] struct ls_error *ls_survey_start(struct ls_session *session, struct ls_survey *survey,
                                               struct ls_pass *pass);
[[nodiscard]] struct ls_error *ls_survey_finish(struct ls_survey *survey);
/* Looks for the binaries, and sets their verdicts. */
void ls_survey_judge_binaries(struct ls_survey *survey);
void ls_survey_free(struct ls_survey *survey);
/* Resolved or not. */
uint64_t ls_survey_timer_samples(const struct ls_survey *survey);
