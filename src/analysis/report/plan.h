/*
 * What -s and -F come to: the keys and fields in the order of sorting and of showing, and where
 * each stands in a row. A row is an array of words: its packed keys, its first access, and then the
 * sums for each event of its table.
 */
#pragma once

#include "analysis/report/field.h"
#include "analysis/report/key.h"

enum {
    LS_MAX_TERMS = 64, /* more than there are keys and fields */
    LS_MAX_KEY_WORDS = LS_MAX_TERMS * LS_KEY_PARTS,
    LS_WITNESS_WORDS = sizeof(struct ls_witness) / sizeof(uint64_t),
};

/* A key or a field. */
struct ls_term {
    const struct ls_key *key;
    const struct ls_field *field;
    const char *title;
    struct ls_bit_field parts[LS_KEY_PARTS];
    unsigned part_count;
    unsigned sum;   /* a field's first */
    unsigned level; /* a key's, in a hierarchy */
    int user_width;
    bool elided;
    bool if_parallel; /* shown only if more than one thread ran at a time */
};

struct ls_plan {
    struct ls_term terms[LS_MAX_TERMS]; /* in the order of sorting */
    uint8_t shown[LS_MAX_TERMS];        /* indices of them all, from left to right */
    unsigned count;
    unsigned levels;
    unsigned key_words;
    struct ls_bit_field groups; /* room in the key, if an access can be in many tables */
    unsigned sum_count;         /* for one event */
    uint64_t columns;
    bool needs_parallelism;
    bool children;
    unsigned rank_sum; /* what the percent limit and a row's call graph go by */
    const struct ls_term *children_latency;
};

/* Also gives the report its sort order, its elided keys, its levels and `symbol_first`. */
[[nodiscard]] struct ls_error *ls_plan_make(const struct ls_source *source,
                                            struct ls_report *report, struct ls_arena *arena,
                                            struct ls_plan *plan);

static inline struct ls_witness *ls_row_witness(const struct ls_plan *plan, uint64_t *row)
{
    return (struct ls_witness *)(row + plan->key_words);
}

/* The member of the witness that is `offset` bytes into it. */
static inline struct ls_bit_field ls_witness_bits(const struct ls_plan *plan, size_t offset,
                                                  uint64_t mask)
{
    return (struct ls_bit_field){plan->key_words + (unsigned)(offset / sizeof(uint64_t)),
                                 offset % sizeof(uint64_t) * 8, mask};
}

static inline unsigned ls_sum_word(const struct ls_plan *plan, unsigned member, unsigned sum)
{
    return plan->key_words + LS_WITNESS_WORDS + member * plan->sum_count + sum;
}

static inline struct ls_key_value ls_row_key(const struct ls_plan *plan, const struct ls_term *term,
                                             uint64_t *row)
{
    const struct ls_witness *first = ls_row_witness(plan, row);
    /* The parts that a key lacks have no bits, and read as 0. */
    return (struct ls_key_value){
        {ls_row_bits(row, &term->parts[0]), ls_row_bits(row, &term->parts[1])},
        first,
        row[ls_sum_word(plan, first->member, LS_SUM_SAMPLES)],
    };
}

static inline bool ls_witness_precedes(const struct ls_witness *a, const struct ls_witness *b)
{
    if (a->member != b->member)
        return a->member < b->member;
    if (a->when != b->when)
        return a->when < b->when;
    return a->order != b->order ? a->order < b->order : a->place < b->place;
}
