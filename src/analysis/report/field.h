/* Output fields: the numbers that a row sums over its accesses. */
#pragma once

#include "decode/batch.h"

enum {
    LS_MAX_CLASSES = 7,
};

/* Every row has these sums, before those that its fields add. */
enum ls_sum {
    LS_SUM_COST, /* the weight or the period: see ls_report_mode */
    LS_SUM_SAMPLES,
    LS_COMMON_SUMS,
    LS_SUM_CHILDREN = LS_COMMON_SUMS, /* only under ls_plan.children: the cost with the callees' */
};

enum ls_field_kind {
    LS_FIELD_SHARE,    /* of the table's cost */
    LS_FIELD_FRACTION, /* of the table's total of the same sum */
    LS_FIELD_COUNT,
    LS_FIELD_MEAN,
    LS_FIELD_BREAKDOWN, /* a share for each class */
};

/* An access about to be counted. */
struct ls_access {
    const struct ls_batch *batch;
    size_t row;
    uint64_t cost;
    unsigned parallelism; /* for the field that `needs_parallelism` */
};

struct ls_field {
    const char *name;
    const char *title;
    enum ls_field_kind kind;
    int width;
    uint64_t columns;
    /* Adds to the field's own sums: one, or one for each class. Without it, it shows `common`. */
    void (*add)(const struct ls_access *access, uint64_t *sums);
    const char *classes[LS_MAX_CLASSES];
    enum ls_sum common;
    bool needs_parallelism;
    bool needs_children;
};

/* In the order in which an abbreviation is tried, up to a field that has no name. */
extern const struct ls_field ls_fields[];

/* 0 if the field is no breakdown. */
unsigned ls_field_classes(const struct ls_field *field);
