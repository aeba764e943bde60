/*
 * Finds the cache lines that cores take from each other, and who touches which bytes of them: what
 * `c2c report` shows. A result never changes, so any thread may read it. tables.h presents it.
 */
#pragma once

#include "analysis/c2c/traits.h"
#include "analysis/call_tree.h"

/* What counts as contention. */
enum ls_c2c_display {
    LS_C2C_BY_ARCHITECTURE, /* peer on Arm, which reports no HITM, and otherwise total */
    LS_C2C_TOTAL,
    LS_C2C_LOCAL,
    LS_C2C_REMOTE,
    LS_C2C_PEER,
};

/* What tells a line's rows apart, besides the offset. */
enum ls_c2c_key {
    LS_C2C_BY_PID = 1 << 0,
    LS_C2C_BY_TID = 1 << 1,
    LS_C2C_BY_IP = 1 << 2,
    LS_C2C_BY_DSO = 1 << 3,
};

enum ls_c2c_node_detail {
    LS_C2C_NODE_IDS,
    LS_C2C_NODE_SHARES,
    LS_C2C_NODE_CPUS,
};

enum {
    LS_C2C_MAX_LINE_SIZE = 4096,
};

struct ls_c2c_options {
    enum ls_c2c_display display;
    const char *coalesce; /* perf's -c list, or nullptr for "iaddr" */
    unsigned node_detail; /* enum ls_c2c_node_detail; more is the same as the most */
    unsigned line_size;   /* a power of two up to the limit, or 0 for the capture's */
    bool any_node_detail; /* the tables may be asked for another node_detail later */
    bool double_lines;
    bool show_all; /* every line, contended or not */
    bool totals_only;
    bool no_source;
    bool names_data;
    struct ls_call_options calls;
};

/* Where some accesses fell in physical memory. */
struct ls_c2c_spread {
    size_t physical_lines;
    const char *nodes; /* such as "0-1", or "N/A" */
};

/* The accesses to one offset of a line that agree in the coalescing keys. */
struct ls_c2c_row {
    struct ls_c2c_tally *const *tallies;
    const struct ls_c2c_sample *first;
    uint32_t tally_count;
    uint32_t site;
    uint64_t rank[2]; /* the counts that order it among rows of the same offset */
    const char *data; /* what its earliest access touched; nullptr if that has no name */
    struct ls_c2c_spread spread;
};

struct ls_c2c_line {
    struct ls_place place;
    uint64_t address;   /* as its first access saw it */
    uint64_t contended; /* loads of the displayed kind */
    uint64_t period;
    uint64_t counts[LS_LINE_TRAITS];
    struct ls_c2c_spread spread;
    struct ls_c2c_row *rows;
    uint32_t row_count;   /* those with a store or a contended load, which stand first */
    uint32_t quiet_count; /* the rest, which are not shown */
    uint32_t builder;     /* the worker that made the rows */
};

/* A code address, named. */
struct ls_c2c_site {
    uint64_t ip;
    uint32_t mapping;
    uint32_t mode;      /* enum ls_cpu_mode */
    const char *symbol; /* nullptr when it has none */
    uint64_t address;   /* what is shown for want of a symbol */
    const char *source; /* nullptr when source lines are not shown */
};

struct ls_c2c {
    struct ls_session *session;
    struct ls_c2c_options options; /* with every default filled in */
    unsigned keys;                 /* enum ls_c2c_key */
    unsigned line_bits;
    uint64_t contention; /* the traits that the display counts */

    uint64_t totals[LS_TRAITS];
    uint64_t unmapped;          /* loads and stores whose code or data has no mapping */
    uint64_t shared[LS_TRAITS]; /* over the lines that have any HITM or peer load */
    size_t shared_lines;

    LS_VECTOR(struct ls_c2c_line) lines; /* those shown, the most contended first */
    struct ls_hash sites;
    bool has_data_names;           /* some row does */
    struct ls_call_chains *chains; /* nullptr when no call graphs are shown */
    size_t node_list_width;        /* the longest `nodes` of any spread */

    size_t cpu_words;              /* in each tally's set of CPUs */
    struct ls_c2c_worker *workers; /* these hold the tallies */
    struct ls_c2c_tally **by_row;
    size_t *tally_ends; /* of each line's part of by_row, until the lines are sorted */
};

/* The text of -d. */
[[nodiscard]] struct ls_error *ls_c2c_parse_display(const char *text, enum ls_c2c_display *display);
/* The text of -c. */
[[nodiscard]] struct ls_error *ls_c2c_parse_keys(const char *text, unsigned *keys);

/* The session and the text in the options must outlast the result. */
[[nodiscard]] struct ls_error *ls_c2c_analyse(struct ls_session *session,
                                              const struct ls_c2c_options *options,
                                              struct ls_c2c **c2c);
void ls_c2c_destroy(struct ls_c2c *c2c);
LS_DEFINE_CLEANUP(ls_c2c)

/* Needs `chains`. Any thread may call, passing its worker number. */
[[nodiscard]] struct ls_error *ls_c2c_call_tree(const struct ls_c2c *c2c, unsigned worker,
                                                size_t line, size_t row, struct ls_call_tree *tree);

/*
 * Appends one line, with no newline, that says why no contention is shown and what to do about it.
 * Appends nothing when there is some to show.
 */
void ls_c2c_explain_absence(const struct ls_c2c *c2c, struct ls_text *text);
/* Why samples with these counts of traits cannot show contention, and what to do; else nullptr. */
const char *ls_c2c_lack(const uint64_t *totals, const struct ls_session *session);
