/* What the steps of building a report share: gathering, merging, ordering and making columns. */
#pragma once

#include "analysis/report/parallelism.h"
#include "analysis/report/plan.h"

enum {
    LS_MAX_MEMBERS = 64,
    LS_LINE_WORDS = 8,
};

struct ls_row_list {
    uint64_t **rows;
    size_t count;
};

/* What one of a table's columns shows. */
struct ls_column_source {
    const struct ls_term *term;
    unsigned word;         /* of a field's sum */
    unsigned samples_word; /* of the same event */
    uint64_t whole;        /* what a share is of */
};

/* One table in the making. */
struct ls_sheet {
    struct ls_report_state *state;
    const struct ls_channel *members[LS_MAX_MEMBERS];
    unsigned member_count;
    unsigned leader;        /* the first member that has samples */
    const char *group_name; /* nullptr if it is no recorded group */
    bool is_group;
    unsigned row_words;
    struct ls_hash *gathered; /* each worker's rows */
    uint64_t *totals;         /* a row that sums every access, hidden or not */
    struct ls_row_list list;
    uint8_t *depths; /* of each listed row, in a hierarchy */
    size_t key_widths[LS_MAX_TERMS];
    struct ls_column_source *sources;
};

struct ls_report_state {
    struct ls_session *session;
    const struct ls_report_options *options;
    struct ls_plan plan;
    struct ls_labels *labels;
    struct ls_parallelism parallelism;
    struct ls_call_chains *chains; /* nullptr when neither graphs nor callers are shown */
    LS_VECTOR(struct ls_sheet) sheets;
    uint64_t accesses;        /* that the decoders gave, whatever became of them */
    uint64_t memory_accesses; /* those that touched memory */
    bool ran_in_parallel;
    struct ls_arena arena;
};

/* Fills gathered rows, and totals with what is hidden. Chains go under ls_gathered_id. */
[[nodiscard]] struct ls_error *ls_report_gather(struct ls_report_state *state);
/* Of the workers' rows that have equal keys, one takes over the others, which become `merged`. */
[[nodiscard]] struct ls_error *ls_sheet_join(const struct ls_sheet *sheet);
/* Joins them, lists what is left, and completes the totals. */
[[nodiscard]] struct ls_error *ls_sheet_merge(struct ls_sheet *sheet);
/* Adds the sums of `other` to `row`, which keeps the earlier of their first accesses. */
void ls_row_absorb(const struct ls_sheet *sheet, uint64_t *row, uint64_t *other);
/* Finds the key widths that the listed rows need. */
[[nodiscard]] struct ls_error *ls_sheet_measure(struct ls_sheet *sheet);
/* Puts the rows of a flat report in order. */
[[nodiscard]] struct ls_error *ls_sheet_order(struct ls_sheet *sheet);
/* The same for a hierarchy: each listed row comes to follow the rows that sum it up. */
[[nodiscard]] struct ls_error *ls_sheet_nest(struct ls_sheet *sheet);
/* Gives the table its columns and items. */
[[nodiscard]] struct ls_error *ls_sheet_tabulate(struct ls_sheet *sheet,
                                                 struct ls_report_table *table);

/* How call chains know a row of a worker's table. */
struct ls_gathered_id {
    uint32_t row;
    uint16_t sheet;
    uint8_t member;
    bool callers_only; /* the filter hides the sample's own code */
};

static inline uint64_t ls_gathered_pack(struct ls_gathered_id id)
{
    return id.row | (uint64_t)id.sheet << 32 | (uint64_t)id.member << 48 |
           (uint64_t)id.callers_only << 56;
}

static inline struct ls_gathered_id ls_gathered_unpack(uint64_t id)
{
    return (struct ls_gathered_id){(uint32_t)id, (uint16_t)(id >> 32), (uint8_t)(id >> 48),
                                   id >> 56};
}

static inline struct ls_hash ls_sheet_hash(const struct ls_sheet *sheet)
{
    return ls_hash_of(sheet->state->plan.key_words * sizeof(uint64_t),
                      sheet->row_words * sizeof(uint64_t));
}

/*
 * Brings many rows into the cache at once. It loads, because a CPU may drop prefetches that come
 * faster than memory answers.
 */
static inline void ls_rows_fetch(const struct ls_sheet *sheet, uint64_t *const *rows, size_t count)
{
    for (size_t i = 0, last = sheet->row_words - 1; i < count; i++) {
        const volatile uint64_t *row = rows[i];
        for (size_t word = 0; word < last; word += LS_LINE_WORDS)
            (void)row[word];
        (void)row[last];
    }
}

/* Unless these are inlined first, gcc sees functions with no effect and drops the calls. */
__attribute__((always_inline)) static inline void ls_row_prefetch(const uint64_t *row, size_t words)
{
    for (size_t word = 0; word < words - 1; word += LS_LINE_WORDS)
        __builtin_prefetch(row + word);
    __builtin_prefetch(row + words - 1);
}

/* For a loop that works on a list, whose rows lie anywhere: fetches one that is soon to come. */
__attribute__((always_inline)) static inline void
ls_sheet_prefetch(const struct ls_sheet *sheet, struct ls_row_list list, size_t index)
{
    enum {
        AHEAD = 16
    };
    if (index + AHEAD < list.count)
        ls_row_prefetch(list.rows[index + AHEAD], sheet->row_words);
}

static inline uint64_t ls_sheet_total(const struct ls_sheet *sheet, unsigned member, unsigned sum)
{
    return sheet->totals[ls_sum_word(&sheet->state->plan, member, sum)];
}

static inline struct ls_key_context ls_key_context_of(const struct ls_report_state *state,
                                                      unsigned worker)
{
    return (struct ls_key_context){state->session, state->options, state->labels, worker};
}

static inline bool ls_term_is_used(const struct ls_report_state *state, const struct ls_term *term)
{
    return !term->if_parallel || state->ran_in_parallel;
}

/* In a hierarchy, a row has only the keys of its own level. */
static inline bool ls_row_has_key(const struct ls_sheet *sheet, size_t index,
                                  const struct ls_term *term)
{
    return !sheet->depths || term->level == sheet->depths[index];
}
