/* What the overview's pass counts, and the steps that turn the counts into its parts. */
#pragma once

#include "analysis/overview/grid.h"
#include "base/align.h"

/* Accesses from one instruction of one binary, which all have the same data name. */
struct ls_origin {
    struct ls_origin_key {
        uint64_t code_offset;
        uint64_t function; /* as in ls_name */
        /* From here, but for `code_file` and `has_data`, as in ls_datum. */
        const char *variable;
        const struct ls_type *type;
        uint64_t offset;
        uint32_t code_file;
        uint32_t file;
        uint32_t width;
        uint16_t storage;
        bool index_unknown;
        bool has_data;
    } key;
    struct ls_usage usage;
    const struct ls_origin *heir; /* another worker's, which took its usage and is named for it */
    /* Once it is named: */
    uint32_t rows[LS_SUBJECT_LINE]; /* of its data and its function, or LS_NO_ROW */
    uint64_t findings;              /* those that have both its instruction and its data */
};

#define LS_NO_ROW UINT32_MAX

/* One of the lines that may be costliest. */
struct ls_line_usage {
    struct ls_place place;
    struct ls_usage usage;
    struct ls_sighting lowest;
    const struct ls_line_usage *heir; /* another worker's, which took its usage and its row */
    /* Once the lines are ranked; each may be LS_NO_ROW: */
    uint32_t row;
    uint32_t heat_row;
};

/* One origin's accesses to one such line. Both are indices into the worker's tables. */
struct ls_visit {
    struct ls_visit_key {
        uint32_t line;
        uint32_t origin;
    } key;
    struct ls_cost cost;
};

/* Samples with one data source, and a latency in one bucket. */
struct ls_service {
    struct ls_service_key {
        uint64_t data_src;
        uint32_t bucket; /* LS_LATENCY_BUCKETS for no latency */
        uint32_t has_address;
    } key;
    struct ls_cost cost;
    unsigned measures; /* a bit for each that they count in */
};

/* Remembers the origin of accesses to memory that has no symbols. */
struct ls_shortcut {
    struct ls_shortcut_key {
        struct ls_name_key code;
        /* The memory's file and sharing, the width, the direction, and the alignment. */
        uint64_t manner;
    } key;
    uint32_t origin;
    bool is_known;
};

struct ls_overview_worker {
    struct ls_hash shortcuts;
    struct ls_hash origins;
    struct ls_hash lines;
    struct ls_hash visits;
    struct ls_hash services;
    struct ls_hash threads;
    struct ls_grid grid;
    char gap[LS_APART]; /* keeps workers off each other's cache lines */
};

struct ls_overview_counts {
    struct ls_session *session;
    struct ls_scout *scout;
    bool weighs_time;
    LS_VECTOR(struct ls_overview_worker) workers;
    struct ls_grid grid; /* all the workers' */
};

/*
 * After the scout's pass: gives the pass that fills in `context`, counts that have only a session
 * and a scout. They must be freed even after a failure.
 */
[[nodiscard]] struct ls_error *ls_overview_plan_count(void *context, struct ls_pass *pass);
void ls_overview_counts_free(struct ls_overview_counts *counts);

/* The tables of data and functions. Names each origin that has no heir. */
[[nodiscard]] struct ls_error *ls_overview_name_origins(struct ls_overview_counts *counts,
                                                        struct ls_overview *overview);
/* The table of lines. Sets the `row` of each line that has no heir. */
[[nodiscard]] struct ls_error *ls_overview_rank_lines(const struct ls_overview_counts *counts,
                                                      struct ls_overview *overview);
/* Of the block of `size` bytes, a power of two, that was seen. */
struct ls_whereabouts ls_whereabouts_of(const struct ls_timeline *timeline,
                                        struct ls_sighting sighting, uint64_t size);
/* After both tables and ls_grid_draw: all links, and the heat map's names. */
[[nodiscard]] struct ls_error *ls_overview_link(const struct ls_overview_counts *counts,
                                                struct ls_overview *overview);
[[nodiscard]] struct ls_error *ls_find_contention(const struct ls_findings *findings,
                                                  struct ls_contention *contention);

enum {
    LS_MOST_SUBJECT_ROWS = 500,
};

static inline void ls_usage_add(struct ls_usage *sum, const struct ls_usage *usage)
{
    for (int i = 0; i < LS_MEASURES; i++)
        sum->counts[i] += usage->counts[i];
    sum->weight += usage->weight;
}

/* For sorting the costliest first. */
static inline int ls_compare_costs(struct ls_cost a, struct ls_cost b)
{
    return a.weight != b.weight ? LS_COMPARE(b.weight, a.weight) : LS_COMPARE(b.samples, a.samples);
}
