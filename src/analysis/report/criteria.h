/* What decides the order of a table's rows. */
#pragma once

#include "analysis/report/state.h"

/* Rows go by some of their bits, or by a key's own comparison. */
struct ls_criterion {
    struct ls_bit_field bits;
    const struct ls_term *compared;
    bool descending;
};

/* Each criterion settles the ties of those before it, and the rows' first accesses the rest. */
struct ls_criteria {
    const struct ls_sheet *sheet;
    LS_VECTOR(struct ls_criterion) list;
    bool leaves_ties; /* first accesses settle nothing */
};

/* The order in which rows are shown. In a hierarchy, that of one branch's rows at `depth`. */
[[nodiscard]] struct ls_error *ls_criteria_choose(const struct ls_sheet *sheet, unsigned depth,
                                                  struct ls_criteria *criteria);
/* Some order in which rows tie if they have the same keys at `depth`. */
[[nodiscard]] struct ls_error *ls_criteria_group(const struct ls_sheet *sheet, unsigned depth,
                                                 struct ls_criteria *criteria);
void ls_criteria_free(struct ls_criteria *criteria);

/* For a criterion that is not `compared`: lower numbers come first. */
static inline uint64_t ls_criterion_number(const struct ls_criterion *criterion,
                                           const uint64_t *row)
{
    uint64_t bits = ls_row_bits(row, &criterion->bits);
    return criterion->descending ? ~bits : bits;
}

/* For one that is. Negative if `a` comes first. */
int ls_criterion_compare(const struct ls_criterion *criterion, const struct ls_key_context *context,
                         const struct ls_key_value *a, const struct ls_key_value *b);

/* Goes by the criteria from number `first` on. */
bool ls_row_precedes(const struct ls_criteria *criteria, unsigned worker, size_t first, uint64_t *a,
                     uint64_t *b);
