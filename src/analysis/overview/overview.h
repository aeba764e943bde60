/*
 * A capture at a glance, beside its findings: where loads were served, what was touched when, who
 * stalls whom, and the costliest data, functions and lines. Every list has a bound. Texts are raw.
 */
#pragma once

#include "analysis/explain/explain.h"
#include "analysis/overview/scout.h"
#include "base/intern.h"

enum {
    LS_LATENCY_BUCKETS = 32,
    LS_HEAT_COLUMNS = 128,
    LS_MOST_CONTENDERS = 32,
    LS_MOST_LINKS = 12,
    LS_LINKED_FINDINGS = 64, /* a set of findings is a bit for each of the first so many */
};

enum ls_measure {
    LS_MEASURE_SAMPLES,
    LS_MEASURE_LOADS,
    LS_MEASURE_STORES,
    LS_MEASURE_HITM,
    LS_MEASURE_PEER,
    LS_MEASURE_DRAM,
    LS_MEASURES,
};

struct ls_usage {
    uint64_t counts[LS_MEASURES];
    uint64_t weight;
};

static inline struct ls_cost ls_usage_cost(const struct ls_usage *usage)
{
    return (struct ls_cost){usage->counts[LS_MEASURE_SAMPLES], usage->weight};
}

struct ls_level_row {
    const char *name;
    uint64_t loads;
    struct ls_cost timed; /* the loads that have a latency */
    uint64_t histogram[LS_LATENCY_BUCKETS];
};

/* The lowest process and address through which some memory was touched. */
struct ls_whereabouts {
    const char *mapping;
    int32_t pid; /* -1 for the kernel's memory, or when unknown */
    uint64_t address;
};

struct ls_heat_row {
    const char *name; /* of the costliest data in its costly lines, else of its mapping */
    struct ls_whereabouts where;
    uint64_t samples;
    uint32_t cells[LS_HEAT_COLUMNS];
};

struct ls_heat_map {
    uint64_t start; /* nanoseconds; this and the step are 0 when samples have no times */
    uint64_t step;
    unsigned columns;
    uint64_t region_size;
    LS_VECTOR(struct ls_heat_row) rows; /* by process and address */
    uint64_t rows_left_out;
    uint64_t samples_left_out;
};

struct ls_contention {
    enum ls_cost_unit unit;
    LS_VECTOR(const struct ls_thread_share *) threads; /* a share stands for its thread */
    size_t left_out;
    struct ls_contention_cell {
        uint64_t cost;
        uint64_t findings;
    } cells[LS_MOST_CONTENDERS][LS_MOST_CONTENDERS]; /* by writer, then victim */
};

enum ls_subject {
    LS_SUBJECT_DATA,
    LS_SUBJECT_FUNCTION,
    LS_SUBJECT_LINE,
    LS_SUBJECTS,
};

struct ls_subject_row {
    const char *name;            /* of data or a function */
    const char *detail;          /* the data's storage, or the function's binary */
    struct ls_whereabouts where; /* of a line */
    struct ls_usage usage;
    uint64_t findings;
    struct ls_links {
        uint16_t count;
        uint16_t rows[LS_MOST_LINKS]; /* costliest first */
    } links[LS_SUBJECTS];
};

struct ls_subject_table {
    LS_VECTOR(struct ls_subject_row) rows; /* costliest first */
    uint64_t left_out;
};

struct ls_excerpt {
    struct ls_source_line place;
    const char *text;
};

struct ls_overview {
    const struct ls_explanation *explanation;
    const char *command; /* that made the recording, or "" */
    uint64_t duration;   /* nanoseconds */
    size_t threads;
    uint64_t lost;
    enum ls_cost_unit unit;
    struct ls_usage total;
    LS_VECTOR(struct ls_level_row) levels; /* most loads first */
    uint64_t levels_left_out;
    struct ls_heat_map heat;
    struct ls_contention contention;
    struct ls_subject_table tables[LS_SUBJECTS];
    LS_VECTOR(struct ls_excerpt) excerpts;
    uint64_t excerpts_left_out;
    struct ls_interner names;
    struct ls_scout scout;
};

/*
 * Does ls_explain, and in its passes fills in a zeroed overview. Free it even after a failure.
 */
[[nodiscard]] struct ls_error *ls_overview_take(struct ls_session *session,
                                                struct ls_explanation *explanation,
                                                struct ls_overview *overview);
/* Adds the source text of the findings' lines. Only what is named like source code is read. */
[[nodiscard]] struct ls_error *ls_overview_read_sources(struct ls_overview *overview);
void ls_overview_free(struct ls_overview *overview);

/* The least latency of a histogram's bucket: 1, 2, 3, 4, 6, 8, 12 and so on. */
static inline uint64_t ls_latency_bound(unsigned bucket)
{
    return bucket ? (uint64_t)(3 - bucket % 2) << (bucket - 1) / 2 : 1;
}
