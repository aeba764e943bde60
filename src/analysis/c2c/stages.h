/*
 * The stages of a c2c analysis, in the order in which they run, and what they hand on. The first
 * pass over the capture finds the few lines that matter, so that the second keeps nothing of
 * others.
 */
#pragma once

#include "analysis/c2c/c2c.h"
#include "analysis/line_filter.h"
#include "base/align.h"

#define LS_C2C_NOT_SHOWN UINT32_MAX

struct ls_c2c_found_line {
    struct ls_place place;
    uint64_t contended;
    uint32_t shown; /* an index into the result's lines */
    bool shared;
};

/* The earliest access of a tally. */
struct ls_c2c_sample {
    uint64_t when;
    uint64_t order;
    uint64_t addr;
    uint64_t ip;
    int32_t pid;
    int32_t tid;
    uint32_t thread;
    uint32_t code_map;
    uint32_t data_map;
    uint8_t mode;
    bool is_store;
};

/* One worker's count of like accesses to a line that is shown. A row is a run of tallies. */
struct ls_c2c_tally {
    struct ls_c2c_tally_key {
        uint64_t ip; /* these four are 0 unless they are coalescing keys */
        int32_t pid;
        int32_t tid;
        uint32_t dso;
        uint32_t line;
        uint32_t traits; /* those below LS_LINE_TRAITS */
        uint16_t offset;
        uint16_t node; /* of the CPU; 0 unless the nodes' shares are shown */
    } key;
    uint64_t count;
    uint64_t timed;  /* the accesses whose weight is a latency */
    uint64_t weight; /* of those */
    uint64_t period;
    uint64_t physical; /* the first physical line seen, plus one; 0 for none */
    struct ls_c2c_sample first;
    uint32_t more_physical; /* the head of a list in its worker's `physical`, plus one */
    uint32_t worker;
    uint64_t row; /* the id of its row's call chains */
    uint64_t cpus[];
};

/* A further physical line of a tally. */
struct ls_c2c_physical {
    uint64_t tally;
    uint64_t line; /* plus one */
    uint64_t next; /* plus one */
};

/* A code address that one worker's rows have. Its key is that of ls_c2c_site. */
struct ls_c2c_met_site {
    uint64_t ip;
    uint32_t mapping;
    uint32_t mode;
    size_t joined; /* its index among the result's sites */
};

struct ls_c2c_worker {
    alignas(LS_APART) struct ls_hash words;
    struct ls_hash tallies;
    struct ls_hash physical;
    struct ls_hash sites; /* ls_c2c_met_site, which rows refer to until the sites are named */
    struct ls_arena arena;
    LS_VECTOR(uint64_t) physical_lines; /* scratch */
    struct ls_text text;                /* scratch */
    size_t node_list_width;
    bool named_data;
};

typedef struct ls_error *ls_c2c_item_fn(const struct ls_c2c *c2c, unsigned worker, size_t item);

/* Visits items 0 to count - 1 on all threads, in runs short enough to keep all busy. */
[[nodiscard]] struct ls_error *ls_c2c_for_each(const struct ls_c2c *c2c, size_t count,
                                               ls_c2c_item_fn *visit);

/* Fills `found` with ls_c2c_found_line, and gives the result a line for each that is shown. */
[[nodiscard]] struct ls_error *ls_c2c_find_lines(struct ls_c2c *c2c, struct ls_hash *found);
/* Counts the totals, and tallies the accesses to the lines that are shown. */
[[nodiscard]] struct ls_error *ls_c2c_gather(struct ls_c2c *c2c, const struct ls_hash *found);
/* Joins the tallies into rows, and puts each line's rows in order. */
[[nodiscard]] struct ls_error *ls_c2c_build_rows(struct ls_c2c *c2c);
[[nodiscard]] struct ls_error *ls_c2c_name_sites(struct ls_c2c *c2c);
[[nodiscard]] struct ls_error *ls_c2c_name_data(struct ls_c2c *c2c);
/* Comes last: until then, the lines are roughly in the order of their rows in memory. */
[[nodiscard]] struct ls_error *ls_c2c_sort_lines(struct ls_c2c *c2c);

/* The sum, over the given traits, of the row's accesses that have each. */
uint64_t ls_c2c_row_count(const struct ls_c2c_row *row, uint64_t traits);
/* Appends the numbers of the bits that are set, as in "0-2,5". */
void ls_c2c_put_bit_list(const uint64_t *words, size_t word_count, struct ls_text *text);
